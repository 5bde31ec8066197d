// Runs in rounds, by the clock.
import { describe, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { columnMeans, sum } from '../schedules/helpers.js';
import { bitsOf, farthest, online, small } from '../support/experiments.js';
import { countsOf, MODELS, runOf, timed } from './helpers.js';

describe('computeMs', () => {
  test.each([2, 4, 8])(
    'a round of %i exponential paces takes their harmonic number',
    async (agents) => {
      const { seconds } = await runOf(
        small({
          iterations: 20_000,
          topology: { kind: 'complete', agents },
          network: { computeMs: { kind: 'exponential', meanMs: 1 } },
        }),
      );
      const harmonic = sum(Array.from({ length: agents }, (_, i) => 1 / (i + 1)));
      expect(seconds / 20 / harmonic).toBeCloseTo(1, 1.5);
    },
  );

  test('is drawn by the seed, alike in one block and in many', async () => {
    const computeMs = {
      default: { kind: 'uniform', minMs: 1, maxMs: 3 },
      agents: { 1: { kind: 'pareto', minMs: 1, shape: 2 }, 2: 2 },
    };
    const timeOf = async (seed, more) =>
      (
        await runOf(
          small({
            seed,
            network: { computeMs },
            algorithms: [{ name: 'dgd', stepSize: 0.1, ...more }],
          }),
        )
      ).elapsedSeconds;
    expect(await timeOf(1, { neighbourTimeoutMs: 100 })).toEqual(await timeOf(1));
    expect(await timeOf(2)).not.toEqual(await timeOf(1));
  });

  test('a change of its law is an event', async () => {
    const changes = [{ atMs: 10, computeMs: { kind: 'exponential', meanMs: 3 } }];
    const { events } = await runOf(small({ network: { computeMs: 1, changes } }));
    expect(events.map(({ detail }) => detail)).toEqual(['iterations take exponential, mean 3 ms']);
  });

  test.each([
    [{ kind: 'exponential', mean: 2 }, /computeMs.mean: unknown key. Did you mean "meanMs"/],
    [{ kind: 'exponentiel', meanMs: 2 }, /computeMs.kind: .* Did you mean "exponential"/],
    [{ defualt: 2 }, /computeMs.defualt: unknown key. Did you mean "default"/],
    [{ agents: { 1: { kind: 'constant', ms: -1 } } }, /computeMs.agents.1.ms: must be at least 0/],
  ])('%j is refused', async (computeMs, message) => {
    await expect(simulate(small({ network: { computeMs } }))).rejects.toThrow(message);
  });
});

describe('seconds', () => {
  test.each([
    ['diffusion', {}, 1234],
    ['extra', { trials: 3, evaluate: { points: 10 } }, 1234],
    ['aug-dgm', {}, 740],
    ['centralized', {}, 740],
    ['non-cooperative', {}, 3702],
    ['diffusion', { iterations: 50 }, 50],
  ])('%s %j is the run of the %i iterations that fit', async (name, fields, iterations) => {
    const network = { computeMs: 1, delay: { kind: 'constant', ms: 2 } };
    const experiment = small({
      network,
      algorithms: [{ name, stepSize: 0.05 }],
      iterations: null,
      ...fields,
    });
    const budgeted = await simulate({ ...experiment, seconds: 3.7025 });
    const counted = await simulate({ ...experiment, iterations });
    expect(bitsOf(budgeted)).toEqual(bitsOf(counted));
    expect(budgeted.runs[0].predictedMsd).toEqual(counted.runs[0].predictedMsd);
    expect([countsOf(budgeted.runs[0]), budgeted.runs[0].events]).toEqual([
      Array(4).fill(iterations),
      [],
    ]);
  });

  test('regret is against the rounds that were played', async () => {
    const experiment = online({
      network: { computeMs: 1 },
      algorithms: [{ name: 'saddle-point', stepSize: 0.05 }],
    });
    const budgeted = await simulate({ ...experiment, iterations: null, seconds: 0.1 });
    expect(bitsOf(budgeted)).toEqual(bitsOf(await simulate(experiment)));
  });

  test.each([{}, { maxStaleness: 3 }, { neighbourTimeoutMs: 50 }])(
    '%j ends although a cut holds it',
    async (options) => {
      const network = { computeMs: 1, partitions: [{ atMs: 20.5, forMs: 30_000, agents: [0] }] };
      const run = await runOf(
        timed({ seconds: 0.1, network, algorithms: [{ name: 'dgd', stepSize: 0.1, ...options }] }),
      );
      expect(run.status).toBe('completed');
      expect(run.iterations.at(-1)).toBe(
        options.neighbourTimeoutMs ? 50 : options.maxStaleness ? 23 : 20,
      );
      expect(run.finalIterates).toHaveLength(4);
      expect(run.events[0].kind).toBe('cut');
      expect(/no later round was finished/.test(run.notes)).toBe(!options.neighbourTimeoutMs);
    },
  );

  test('that no round fits into fails with the remedy', async () => {
    expect((await runOf(timed({ seconds: 0.01 }))).reason).toMatch(
      /not one round .* Raise seconds/,
    );
  });

  test.each([
    [{ seconds: null }, /^iterations: is missing/],
    [{ seconds: 0 }, /^seconds: must be at least/],
    [{ network: {} }, /nothing in diffusion takes time.* computeMs: 1, or set network.delay/],
    [
      {
        network: { delay: { kind: 'constant', ms: 1 } },
        algorithms: [{ name: 'non-cooperative', stepSize: 1 }],
      },
      /nothing in non-cooperative/,
    ],
    [
      { algorithms: [{ name: 'dgd', stepSize: { kind: 'horizon' } }] },
      /stepSize: is scale \/ √iterations/,
    ],
  ])('%j is refused', async (fields, message) => {
    await expect(simulate(timed(fields))).rejects.toThrow(message);
  });
});

describe('under maxStaleness', () => {
  const PACES = [20.3, 1.013, 1.137, 1.291];
  const stale = (fields) =>
    timed({
      topology: { kind: 'complete', agents: 4 },
      network: { computeMs: { agents: { ...PACES } } },
      algorithms: [{ name: 'diffusion', stepSize: 0.1, maxStaleness: 1000 }],
      evaluate: { points: 500 },
      ...fields,
    });

  /** Nobody waits, and each takes a neighbour's newest message of a round up to its own. */
  function standingAt(ms, most) {
    const ends = PACES.flatMap((pace, k) =>
      Array.from({ length: most }, (_, i) => ({ k, i, at: (i + 1) * pace })),
    );
    const w = PACES.map(() => [0, 0]);
    const sent = PACES.map(() => []);
    for (const { k, i } of ends.filter(({ at }) => at <= ms + 1e-6).sort((a, b) => a.at - b.at)) {
      sent[k].push(w[k].map((x, c) => x - 0.1 * (x - MODELS[k][c])));
      w[k] = columnMeans(sent.map((own) => own[Math.min(i, own.length - 1)] ?? [0, 0]));
    }
    return w;
  }
  const errorOf = ([x, y]) => (x - 1) ** 2 + y ** 2;
  const msdOf = (iterates) => sum(iterates.map(errorOf)) / 4;

  test('curves against seconds are of all agents as they stood', async () => {
    const run = await runOf(
      stale({ seconds: null, iterations: 100, target: { curve: 'msd', below: 1.12 } }),
    );
    const stood = run.elapsedSeconds.map((it) => standingAt(1000 * it, 100));
    expect(farthest(run.standing.msd, stood.map(msdOf))).toBeLessThan(1e-12);
    const gaps = stood.map((it) => errorOf(columnMeans(it)) / 2);
    expect(farthest(run.standing.curves.suboptimality.mean, gaps)).toBeLessThan(1e-12);
    expect(farthest(run.msd, run.standing.msd)).toBeGreaterThan(0.05);
  });

  test('the seconds to a target are too', async () => {
    const experiment = stale({ seconds: null, iterations: 100, start: [9, 9] });
    const { reached, msd, standing, elapsedSeconds } = await runOf({
      ...experiment,
      target: { curve: 'msd', below: 60 },
    });
    const [byRound, byTime] = [msd, standing.msd].map((curve) => curve.findIndex((it) => it <= 60));
    expect(byTime).toBeLessThan(byRound);
    expect([reached.iteration, reached.seconds]).toEqual([byRound, elapsedSeconds[byTime]]);
  });

  test('under a budget, so are its own curves and its last iterates', async () => {
    const run = await runOf(stale({ seconds: 0.13 }));
    const stood = run.elapsedSeconds.map((it) => standingAt(1000 * it, 200));
    expect(farthest(run.msd, stood.map(msdOf))).toBeLessThan(1e-12);
    expect(farthest(run.finalIterates, stood.at(-1))).toBeLessThan(1e-12);
    expect(countsOf(run)).toEqual(PACES.map((pace) => Math.floor((6 * 20.3) / pace)));
  });
});
