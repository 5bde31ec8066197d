// neighbourTimeoutMs in the simulator, where cuts set it off in virtual time.
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { replayLocally } from '../../dist/runner/library/replay.js';
import { simulateLocally } from '../../dist/runner/library/run.js';
import { reportFiles } from '../../dist/report/index.js';
import { bitsOf, decibels, small } from '../support/experiments.js';
import { cleanUp, scratch, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';
import { exact, sum } from './helpers.js';

afterAll(cleanUp);

const tolerant = (name, stepSize = 0.05) => [{ name, stepSize, neighbourTimeoutMs: 50 }];
const cutOff = (agents, atMs, forMs, more) => ({
  computeMs: 1,
  partitions: [{ agents, atMs, forMs }],
  ...more,
});
const runOf = async (experiment, options) => (await simulate(experiment, options)).runs[0];

function replayed(record) {
  const folder = scratch();
  written('replay.json', record, folder);
  return replayLocally(folder, {});
}

test('with no fault, or a cut shorter than the timeout, it is the lock-step run', async () => {
  const network = cutOff([1], 20, 49, {
    delay: { kind: 'exponential', meanMs: 80 },
    bandwidthMbps: 0.1,
  });
  for (const name of ['dgd', 'diffusion']) {
    const plain = await runOf(
      small({ network, trials: 3, algorithms: [{ name, stepSize: 0.05 }] }),
    );
    const run = await runOf(small({ network, trials: 3, algorithms: tolerant(name) }));
    for (const key of [
      'msd',
      'finalIterates',
      'bytesSent',
      'wireBytes',
      'elapsedSeconds',
      'predictedMsd',
    ])
      expect(run[key], key).toEqual(plain[key]);
    expect([run.absences, new Set(run.curves.agentsPresent.mean)]).toEqual([[], new Set([4])]);
  }
});

test('the others learn on without an agent that is cut off, and it sleeps to their round', async () => {
  const experiment = exact({
    ...{
      iterations: 500,
      algorithms: tolerant('diffusion', 0.1),
      network: cutOff([2], 100.5, 250),
    },
    topology: { kind: 'complete', agents: 4 },
    data: { kind: 'linear-model', models: [[1], [2], [13], [0]] },
  });
  const result = await simulate(experiment);
  const [{ absences, centroidError, curves, events, messages, noPrediction }] = result.runs;
  // Round 100 is sent at 101 ms, and ends at 150.5 ms. By 350.5 ms the others have sent round 300.
  expect(absences).toEqual([{ agent: '2', from: 102, to: 301 }]);
  expect(curves.agentsPresent.mean.filter((count) => count === 3)).toHaveLength(200);
  expect(messages).toBe(12 * 500 - 6 * 200);
  // Without it they settle at 1, where w° is 4.
  expect([centroidError[301], centroidError[500]]).toEqual([
    expect.closeTo(9, 6),
    expect.closeTo(0, 6),
  ]);
  expect(events.map(({ kind }) => kind).join(' ')).toMatch(
    /^cut( link-down){3} heal( link-up){3}$/,
  );
  expect(noPrediction).toMatch(/some were given up/);
  const files = reportFiles(result);
  expect(files['report.html']).toContain('agent 2, at iterations 102 to 301');
  expect(files['absences.csv']).toContain('2,102,301');
  expect(files['absences.svg']).toContain('Absent agent');
});

test('a link that stays cut fails nothing, but an agent that stays alone does, and the run keeps its curves', async () => {
  const experiment = (...links) =>
    small({
      ...{ iterations: 3000, algorithms: tolerant('diffusion') },
      network: {
        computeMs: 1,
        stallTimeoutMs: 1000,
        links: links.map((between) => ({ between, cut: true })),
      },
    });
  expect(await runOf(experiment([0, 1]))).toMatchObject({ status: 'completed', absences: [] });
  const { result, record } = await simulateLocally(experiment([0, 1], [1, 2]), {});
  const [{ status, reason, iterations }] = result.runs;
  expect([status, iterations.at(-1)]).toEqual(['failed', 1000]);
  expect(reason).toMatch(/agent 1 has had no link for longer than network.stallTimeoutMs/);
  expect(bitsOf((await replayed(record)).result)).toEqual(bitsOf(result));
});

test('the loss and test curves are over the agents that are present', async () => {
  const data = { kind: 'file', path: written('rows.csv', csvOf(rowsOf(200))), holdout: 0.2 };
  const network = cutOff([0], 20, 150);
  const run = await runOf(
    small({ data, network, iterations: 300, trials: 2, algorithms: tolerant('dgd') }),
  );
  expect(run.absences).toHaveLength(1);
  for (const name of ['loss', 'testRmse'])
    expect(run.curves[name].mean.filter(Number.isFinite)).toHaveLength(20);
});

test('the model and its score leave out an agent that is absent at the end', async () => {
  const data = { kind: 'file', path: written('rows.csv', csvOf(rowsOf(200))), holdout: 0.2 };
  const { model, curves, notes } = await runOf(
    small({ data, network: cutOff([0], 1, 5000), iterations: 300, algorithms: tolerant('dgd') }),
  );
  expect(model.holdout.rmse).toBeCloseTo(curves.testRmse.mean.at(-1), 12);
  expect(notes.join()).toMatch(/ended in parts.* leaves out 0/);
});

test('a note says if the network ends in parts, though nobody is absent', async () => {
  const cut = async (...links) => {
    const network = { computeMs: 1, links: links.map((between) => ({ between, cut: true })) };
    return (await runOf(small({ network, algorithms: tolerant('dgd') }))).notes.join();
  };
  expect(await cut([0, 1])).not.toMatch(/in parts/);
  expect(await cut([0, 1], [2, 3])).toMatch(/in parts.* 2 components/);
});

test.each([
  [60_000, 5200, 1000, 'completed', expect.any(Number)],
  [60_000, 2000, 1000, 'failed', expect.closeTo(2)],
  [1000, 4000, 60_000, 'failed', expect.closeTo(1.15)],
])(
  'an absence meets the stall timeout in force: %i ms, and from %i ms on %i',
  async (stallTimeoutMs, atMs, later, status, seconds) => {
    const changes = [{ atMs, stallTimeoutMs: later }];
    const network = cutOff([1], 100, 5000, { stallTimeoutMs, changes });
    const run = await runOf(small({ network, iterations: 2500, algorithms: tolerant('dgd') }));
    expect(run).toMatchObject({ status, seconds });
  },
);

test('through any cuts no run hangs, push-pull reaches w°, and threads and the record give the same bits', async () => {
  const agent = fc.nat(4);
  const partition = fc.record({
    agents: fc.uniqueArray(agent, { minLength: 1, maxLength: 3 }),
    atMs: fc.nat(400),
    forMs: fc.integer({ min: 1, max: 300 }),
  });
  const kinds = fc.constantFrom('ring', 'path', 'star', 'complete');
  let disturbed = 0;
  const property = fc.asyncProperty(
    kinds,
    fc.array(partition, { maxLength: 6 }),
    agent,
    async (kind, partitions, slow) => {
      const network = { partitions, delay: { kind: 'uniform', minMs: 0, maxMs: 1 } };
      network.computeMs = { default: 0.2, agents: { [slow]: 3 } };
      const topology = { kind, agents: 5 };
      const algorithms = tolerant('push-pull', 0.04);
      const experiment = exact({ topology, network, algorithms, iterations: 2000, trials: 2 });
      const { result, record } = await simulateLocally(experiment, {
        threads: disturbed === 3 ? 2 : 1,
      });
      const [run] = result.runs;
      disturbed += Number(run.absences.length > 0);
      expect(decibels(run.msd.at(-1))).toBeLessThan(-150);
      expect(sum(run.links.map(({ messages }) => messages))).toBe(run.messages);
      expect(bitsOf((await replayed(record)).result)).toEqual(bitsOf(result));
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 12 });
  expect(disturbed).toBeGreaterThan(5);
});

test('a record that does not hold together is refused', async () => {
  const experiment = small({
    iterations: 300,
    algorithms: tolerant('dgd'),
    network: cutOff([2], 20, 150),
  });
  const { record } = await simulateLocally(experiment, {});
  const damaged = structuredClone(record);
  damaged.runs[0].absence.lives[1][0].spells[0].life = 3;
  expect((await replayed(damaged)).result.runs[0].reason).toMatch(/lives is damaged/);
  delete record.runs[0].absence;
  await expect(replayed(record)).rejects.toThrow(/absent when is damaged/);
});
