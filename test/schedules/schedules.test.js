import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { reportFiles } from '../../dist/report/index.js';
import { bitsOf, decibels, farthest, named, small } from '../support/experiments.js';
import { cleanUp, root, written } from '../support/processes.js';
import { CHORDS, columnMeans, exact, NETWORKS, PUSHING, sum } from './helpers.js';

afterAll(cleanUp);

const averaging = (name) => ({ start: 'local', algorithms: [{ name, stepSize: 0 }] });
const runOf = async (experiment, options) => (await simulate(experiment, options)).runs[0];

test.each(['directed', 'switching', 'compressed-switching'])(
  '%s.yaml holds to 1e-10',
  async (name) => {
    const file = join(root, 'test/reference', name);
    const { runs } = await simulate(`${file}.yaml`);
    const wanted = JSON.parse(readFileSync(`${file}.expected.json`, 'utf8')).runs;
    expect(runs.map(({ label }) => label)).toEqual(Object.keys(wanted));
    for (const { label, finalIterates } of runs)
      expect(farthest(finalIterates, wanted[label].finalIterates), label).toBeLessThan(1e-10);
  },
);

describe.each(NETWORKS)('under $kind', ({ network }) => {
  test('push-sum reaches the mean, and both tracking methods reach w°', async () => {
    const algorithms = PUSHING.map((name, i) => ({ name, stepSize: i === 0 ? 0 : 0.02 }));
    const { runs } = await simulate(
      exact({ ...network, start: 'local', iterations: 3000, algorithms }),
    );
    for (const { label, msd } of runs) expect(decibels(msd.at(-1)), label).toBeLessThan(-150);
  });

  test('a trial is the same however many others there are, and on any thread', async () => {
    const experiment = small({ ...network, trials: 5, algorithms: named(PUSHING, 0.02) });
    experiment.network = { delay: { kind: 'exponential', meanMs: 2 }, computeMs: 1 };
    const [one, two] = [await simulate(experiment), await simulate(experiment, { threads: 2 })];
    expect(two.runs).toEqual(one.runs);
    const alone = await simulate({ ...experiment, trials: 1 });
    expect(alone.runs.map((it) => it.finalIterates)).toEqual(
      one.runs.map((it) => it.finalIterates),
    );
  });
});

test('push-pull ends under −150 dB at 30% drops on a directed ring with chords', async () => {
  const run = await runOf(
    exact({
      ...{ topology: CHORDS, schedule: { kind: 'drops', rate: 0.3 }, iterations: 3000, trials: 4 },
      algorithms: [{ name: 'push-pull', stepSize: 0.03 }],
    }),
  );
  expect(decibels(run.msd.at(-1))).toBeLessThan(-150);
});

test('one-peer averages 32 agents in exactly 5 iterations, with one message from each', async () => {
  const topology = { kind: 'exponential', agents: 32 };
  const schedule = { kind: 'one-peer' };
  const run = await runOf(small({ topology, schedule, iterations: 5, ...averaging('diffusion') }));
  expect(run.msd[4]).toBeGreaterThan(1e-3);
  expect(run.msd[5]).toBeLessThan(1e-28);
  expect(run.messages).toBe(5 * 32);
  expect(run.links.map(({ inUse }) => inUse)).toEqual(new Array(160).fill(0.2));
});

test.each([1, 2, 7])('one-peer runs with %i agents', async (agents) => {
  const network = { topology: { kind: 'exponential', agents }, schedule: { kind: 'one-peer' } };
  const run = await runOf(small({ ...network, ...averaging('diffusion') }));
  expect([run.status, run.msd.at(-1) < 1e-25]).toEqual(['completed', true]);
});

test('plain averaging on a directed graph agrees on the mean by the Perron vector', async () => {
  // With r = 1/2 for agents 0 and 1, and 1/3 for agent 2, that vector is (4, 2, 3) / 9.
  const edges = [
    [0, 1],
    [1, 2],
    [2, 0],
    [0, 2],
  ];
  const { finalIterates, notes } = await runOf(
    small({
      topology: { kind: 'edges', directed: true, edges },
      start: [[9], [90], [900]],
      data: { kind: 'linear-model', dimension: 1 },
      algorithms: [{ name: 'diffusion', stepSize: 0, force: true }],
    }),
  );
  expect(farthest(finalIterates, [324, 324, 324])).toBeLessThan(1e-10);
  expect(notes.join()).toMatch(/forced to run/);
});

describe('the share of iterations in which a link is in use', () => {
  const ring = { kind: 'ring', agents: 6 };
  const shares = async (topology, schedule, fields) => {
    const run = await runOf(small({ topology, schedule, iterations: 400, trials: 50, ...fields }));
    return { ...run, shares: run.links.map(({ inUse }) => inUse) };
  };

  test.each([
    { schedule: { kind: 'gossip' } },
    { network: { loss: 0.2 } },
    { algorithms: [{ name: 'diffusion', stepSize: 0.05, neighbourTimeoutMs: 50 }] },
  ])('is left out, with the other counts, of a cancelled simulation under %j', async (fields) => {
    const controller = new AbortController();
    const onProgress = ({ progress }) => progress > 0 && controller.abort();
    const experiment = small({ iterations: 200_000, trials: 200, ...fields });
    const run = await runOf(experiment, { onProgress, signal: controller.signal });
    expect(run).toMatchObject({ status: 'cancelled', links: [] });
    expect(run.messages).toBeGreaterThan(0);
  });

  // A greedy matching on a ring of 6 is perfect in 2 of 3 draws, and otherwise has two edges.
  test.each([
    [{ kind: 'gossip' }, 1 / 6],
    [{ kind: 'matching' }, 8 / 3 / 6],
    [{ kind: 'random-links', p: 0.3 }, 0.3],
    [{ kind: 'random-agents', p: 0.6 }, 0.36],
  ])('under %j is %f, and an absent link costs nothing', async (schedule, share) => {
    const run = await shares(ring, schedule);
    expect(farthest(run.shares, new Array(12).fill(share))).toBeLessThan(0.012);
    expect(run.messages).toBeCloseTo(400 * sum(run.shares), -0.5);
    expect(Math.abs(run.bytes / run.messages - 57)).toBeLessThan(0.1);
    // Every message has a header, and 16 bytes for each trial that has the link.
    const headers = (run.wireBytes - 16 * 50 * 400 * sum(run.shares)) / (400 * 12);
    expect(Math.abs(headers - 41.5)).toBeLessThan(0.6);
  });

  test.each([undefined, 5])(
    'under drops in bursts of %s is the rest, and all are paid for',
    async (meanLength) => {
      const run = await shares(ring, { kind: 'drops', rate: 0.25, meanLength });
      expect(farthest(run.shares, new Array(12).fill(0.75))).toBeLessThan(0.03);
      expect([run.messages, run.bytes]).toEqual([4800, 4800 * 57]);
    },
  );

  test('is drawn in the report, with arrows on arcs', async () => {
    const schedule = { kind: 'random-links', p: 0.5 };
    const algorithms = named(['push-pull'], 0.02);
    const files = reportFiles(await simulate(small({ topology: CHORDS, schedule, algorithms })));
    const arrows = (svg) => /aria-label="arrow".*?<\/g>/.exec(svg)[0].match(/<path/g).length;
    expect([arrows(files['graph.svg']), arrows(files['links.svg'])]).toEqual([10, 10]);
    expect(files['links.svg'].match(/>\d\d%</g)).toHaveLength(10);
    expect(files['links.csv'].trim().split('\n')).toHaveLength(11);
    expect(files['report.html']).toMatch(
      /directed edges graph: 7 agents, 10 arcs.*random-links \(p = 0.5\)/,
    );
  });
});

test('a schedule that always has every link changes no bit', async () => {
  const experiment = small({ algorithms: named(['extra', 'diffusion', 'push-pull'], 0.05) });
  const whole = bitsOf(await simulate(experiment));
  const ring = [0, 1, 2, 3].map((k) => [k, (k + 1) % 4]);
  for (const schedule of [
    { kind: 'random-links', p: 1 },
    { kind: 'drops', rate: 0 },
    { kind: 'sequence', edges: [ring, ring] },
  ])
    expect(bitsOf(await simulate({ ...experiment, schedule })), schedule.kind).toEqual(whole);
});

test('an agent waits for no link that is absent, and for no message that is dropped', async () => {
  const network = { delay: { kind: 'constant', ms: 10 } };
  const secondsUnder = async (schedule) => (await runOf(small({ network, schedule }))).seconds;
  const ring = [0, 1, 2, 3].map((k) => [k, (k + 1) % 4]);
  expect(await secondsUnder({ kind: 'sequence', edges: [ring, [], [], []] })).toBeCloseTo(0.25, 9);
  expect(await secondsUnder({ kind: 'drops', rate: 0.9 })).toBeLessThan(0.5);
});

test('an agent that sleeps changes nothing and draws no data, so alone it only takes longer', async () => {
  const rows = Array.from({ length: 50 }, (_, i) => `${1 + (i % 7)},${i + 5}`).join('\n');
  const path = written('rows.csv', `x,y\n${rows}\n`);
  for (const order of ['file', 'random']) {
    const lone = (fields) =>
      runOf(
        small({
          topology: { kind: 'path', agents: 1 },
          data: { kind: 'file', path, order },
          algorithms: named(['push-diging'], 0.05),
          ...fields,
        }),
      );
    const [awake, drowsy] = [
      await lone(),
      await lone({ schedule: { kind: 'random-agents', p: 0.5 } }),
    ];
    const distinct = [...new Set(drowsy.msd)];
    expect(Math.abs(distinct.length - 50)).toBeLessThan(15);
    expect(distinct).toEqual(awake.msd.slice(0, distinct.length));
  }
});

test.each([
  [0.9, undefined],
  [0.2, 20],
  [0.5, 1000],
])('push-sum never moves off under drops of %s in bursts of %s', async (rate, meanLength) => {
  const { msd, status } = await runOf(
    small({
      ...averaging('gradient-push'),
      ...{ topology: { kind: 'ring', agents: 7, directed: true }, iterations: 4000, trials: 4 },
      schedule: { kind: 'drops', rate, meanLength },
    }),
  );
  // Each x / s is a convex combination of the starts.
  expect(status).toBe('completed');
  expect(Math.max(...msd)).toBeLessThan(7 * msd[0]);
  if (meanLength !== 1000) expect(decibels(msd.at(-1))).toBeLessThan(-250);
});

describe('a plugin', () => {
  const plugin = (body, init = '{}', network = "network: 'any',") => ({
    plugins: [
      written(
        'mine.js',
        `export default { algorithms: [{ name: 'mine', description: '', exchanges: 1, ${network}
          init: (agent) => (${init}), *iterate(agent, state) { ${body} } }] };`,
      ),
    ],
  });
  const drops = { kind: 'drops', rate: 0.4 };
  const mine = (fields) => small({ ...averaging('mine'), iterations: 400, trials: 3, ...fields });

  test('loses no mass by push, without saying which fields it pushes', async () => {
    const body = `const { x, s } = state;
      const received = yield [x, s];
      received.push(x);
      received.push(s, 1);
      agent.w.forEach((_, i) => (agent.w[i] = x[i] / s[i]));`;
    const options = plugin(body, '{ x: agent.w.slice(), s: agent.vector().fill(1) }');
    const { msd } = await runOf(mine({ topology: CHORDS, schedule: drops }), options);
    expect(decibels(msd.at(-1))).toBeLessThan(-200);
  });

  test.each([
    [{ topology: CHORDS }, {}],
    [{ schedule: drops }, {}],
    [{}, { localSteps: 2 }],
  ])('that declares no network needs force under %o and %o', async (fields, option) => {
    const options = plugin('(yield [agent.w]).mix(agent.w);', '{}', '');
    const run = (force) =>
      runOf(
        mine({ ...fields, algorithms: [{ name: 'mine', stepSize: 0, force, ...option }] }),
        options,
      );
    await expect(run(false)).rejects.toThrow(/declares no network.*undirected.*force: true/);
    expect((await run(true)).notes.join()).toMatch(/mine is forced to run/);
  });

  test('that asks `has` reads just the messages of each trial', async () => {
    const body = `const received = yield [agent.w];
      agent.neighbours.forEach((_, j) => {
        const theirs = received.from(j);
        for (let trial = 0; trial < agent.trials; trial++)
          for (let i = 2 * trial; received.has(j, trial) && i < 2 * trial + 2; i++)
            agent.w[i] = (agent.w[i] + theirs[i]) / 2;
      });`;
    const schedule = { kind: 'matching' };
    const own = await runOf(mine({ schedule, iterations: 10 }), plugin(body));
    const builtIn = await runOf(mine({ schedule, iterations: 10, ...averaging('diffusion') }));
    expect([own.msd, own.finalIterates]).toEqual([builtIn.msd, builtIn.finalIterates]);
  });

  test.each([{ kind: 'gossip' }, { kind: 'random-links', p: 0.5 }, drops, undefined])(
    'gets the weights that mix uses under %j',
    async (schedule) => {
      const body = `const received = yield [agent.w];
        const own = agent.w.slice();
        agent.neighbours.forEach((_, j) => received.from(j).forEach((theirs, i) => {
          agent.w[i] += received.weight(j, i >> 1) * (theirs - own[i]);
        }));`;
      const own = await runOf(mine({ schedule, iterations: 10 }), plugin(body));
      const builtIn = await runOf(mine({ schedule, iterations: 10, ...averaging('diffusion') }));
      expect(own.msd.at(-1) / builtIn.msd.at(-1)).toBeCloseTo(1, 10);
    },
  );

  test('sees how long bursts of drops are', async () => {
    const body = `const received = yield [agent.w];
      const lost = +!received.has(0);
      state.counts[0] += lost;
      state.counts[1] += lost && !state.counts[2];
      state.counts[2] = lost;
      agent.w.fill(state.counts[0] / (state.counts[1] || 1));`;
    const schedule = { kind: 'drops', rate: 0.2, meanLength: 5 };
    const options = plugin(body, '{ counts: agent.vector(3) }');
    const { finalIterates } = await runOf(
      mine({ schedule, trials: 1, iterations: 20_000 }),
      options,
    );
    expect(columnMeans(finalIterates)[0]).toBeCloseTo(5, 0);
  });

  test.each([
    ['reads a message that is not there', '(yield [agent.w]).from(0);', /Ask received.has/],
    ['asks for no trial', '(yield [agent.w]).has(0);', /each trial has its own links/],
    [
      'mixes a running sum',
      'const received = yield [agent.w]; received.push(agent.w); received.mix(agent.w);',
      /travels as a running sum/,
    ],
    [
      'stops pushing one',
      'const received = yield [agent.w]; if (agent.iteration < 3) received.push(agent.w);',
      /iteration 3: .*Push it in every iteration/,
    ],
  ])('that %s fails with the reason', async (_, body, reason) => {
    expect((await runOf(mine({ schedule: drops }), plugin(body))).reason).toMatch(reason);
  });
});
