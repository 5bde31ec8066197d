// Each figure of a result against what its name promises.
import { afterAll, describe, expect, test } from 'vitest';
import { migrateCounters } from '../../dist/core/measurement/measurement.js';
import { wireBytes } from '../../dist/core/network/framing.js';
import { Random } from '../../dist/core/random.js';
import { run, simulate, validate } from '../../dist/index.js';
import { bitsOf, named, small } from '../support/experiments.js';
import { cleanUp, scratch, written } from '../support/processes.js';

afterAll(cleanUp);

const pair = { kind: 'path', agents: 2 };
const table = (header, count, row) =>
  `${header}\n${Array.from({ length: count }, (_, i) => row(i).join(',')).join('\n')}\n`;

/** The simulator's result, once real nodes have given the same. */
async function onBoth(experiment, options) {
  const result = await simulate(experiment, options);
  expect(bitsOf(await run(experiment, options))).toEqual(bitsOf(result));
  return result;
}

describe('traffic', () => {
  const experiment = (trials) =>
    small({
      iterations: 9,
      trials,
      algorithms: named(['diffusion', 'diging'], 0.05),
      network: { bandwidthMbps: 0.1 },
    });
  const ofOneTrial = ({ runs }) =>
    runs.map(({ bytes, bytesSent, elapsedSeconds, links }) => ({
      bytes,
      bytesSent,
      elapsedSeconds,
      links,
    }));

  test("bytes, and the time under a bandwidth, are one trial's; wireBytes is all trials'", async () => {
    const [one, fifty] = [await simulate(experiment(1)), await onBoth(experiment(50))];
    expect(ofOneTrial(fifty)).toEqual(ofOneTrial(one));
    expect(ofOneTrial(await simulate(experiment(50), { threads: 2 }))).toEqual(ofOneTrial(one));
    // 8 directions × 9 rounds × (a header, the length, and 2 doubles for each trial)
    expect(one.runs[0]).toMatchObject({ bytes: 72 * (41 + 16), wireBytes: 72 * (41 + 16) });
    expect(fifty.runs[0].wireBytes).toBe(72 * (42 + 800));
    expect(fifty.runs[0].seconds).toBeCloseTo((9 * 57 * 8) / 1e5, 12);
  });

  test.each([
    [1, 2],
    [3, 50],
    [2048, 8],
    [131_072, 2],
    [70_001, 7],
  ])('counters stored at version 1 give one trial of %i numbers out of %i', (numbers, trials) => {
    const stored = new Float64Array(14);
    stored.set([0.5, 30, 30 * wireBytes(8 * numbers * trials)]);
    const counters = migrateCounters(stored, trials);
    expect([counters[2], counters[14]]).toEqual([30 * wireBytes(8 * numbers), stored[2]]);
  });
});

describe('the held-out score', () => {
  test("is that of each agent's own model, on everyone's held-out rows", async () => {
    // Agent 0 has y = x and agent 1 y = −x, at x = ±1. Each is exact at home and 2 off abroad.
    const folder = scratch();
    for (const [k, slope] of [1, -1].entries())
      written(
        `${k}.csv`,
        table('x,y', 40, (i) => [(-1) ** i, slope * (-1) ** i]),
        folder,
      );
    const data = { kind: 'file', path: '{agent}.csv', features: ['x'], holdout: 0.25 };
    const experiment = small({
      topology: pair,
      data,
      batch: 'full',
      algorithms: named(['non-cooperative'], 0.5),
    });
    const [{ model }] = (await onBoth(experiment, { folder })).runs;
    expect(model.holdout).toEqual({ rows: 20, rmse: expect.closeTo(Math.SQRT2, 9) });
  });

  test('is a coin toss for two lone agents with one class each', async () => {
    const folder = scratch();
    const random = new Random(['classes']);
    for (const k of [0, 1])
      written(
        `${k}.csv`,
        table('x,y', 200, () => [4 * k + random.normal(), k]),
        folder,
      );
    const data = { kind: 'file', path: '{agent}.csv', holdout: 0.25 };
    const algorithms = named(['non-cooperative', 'diffusion'], 0.2);
    const cost = { kind: 'logistic', l2: 0.001 };
    const { runs } = await simulate(
      small({ topology: pair, iterations: 2000, cost, data, algorithms }),
      { folder },
    );
    expect(runs[0].model.holdout.accuracy).toBeLessThan(0.75);
    expect(runs[1].model.holdout.accuracy).toBeGreaterThan(0.9);
  });

  test.each(['all.csv', '{agent}.csv'])(
    'cannot be learnt from noise that all agents read as %s',
    async (path) => {
      const folder = scratch();
      const random = new Random(['noise']);
      const header = [...Array.from({ length: 150 }, (_, i) => `x${i}`), 'y'];
      const rows = table(header, 100, (i) => [
        ...header.slice(1).map(() => random.normal()),
        i % 2,
      ]);
      for (const name of ['all', 0, 1, 2, 3])
        written(`${name}.csv`, `# site ${name}\n${rows}`, folder);
      const data = { kind: 'file', path, split: 'none', holdout: 0.4 };
      const experiment = small({ cost: { kind: 'logistic', l2: 0.01 }, data, batch: 'full' });
      const [{ model }] = (await onBoth(experiment, { folder })).runs;
      expect(model.holdout.rows).toBe(40);
      expect(model.holdout.accuracy).toBeLessThan(0.7);
      expect((await validate(experiment, { folder })).data).toContain('Held out: 40 more rows');
    },
  );
});

test("truth is in the file's units, and so is the distance to it", async () => {
  const folder = scratch();
  const row = (i, a = 50 + 9 * Math.sin(i), b = Math.cos(3 * i) / 20) => [a, b, 2 * a - 30 * b + 7];
  written('rows.csv', table('a,b,y', 60, row), folder);
  const experiment = small({
    ...{ data: { kind: 'file', path: 'rows.csv' }, truth: [2, -30, 7], batch: 'full', trials: 2 },
    algorithms: named(['exact-diffusion'], 0.5),
  });
  const [{ distanceToTruth }] = (await onBoth(experiment, { folder })).runs;
  expect(distanceToTruth[0]).toBeCloseTo(Math.hypot(2, 30, 7), 12);
  expect(distanceToTruth.at(-1)).toBeLessThan(1e-6);
});

test('the intercept that centre: true implies counts towards the distance to truth', async () => {
  const folder = scratch();
  written(
    'rows.csv',
    table('a,y', 60, (i) => [5 + (-1) ** i, 2 * (5 + (-1) ** i)]),
    folder,
  );
  const data = {
    kind: 'file',
    path: 'rows.csv',
    intercept: false,
    centre: true,
    split: 'contiguous',
  };
  const algorithms = named(['exact-diffusion'], 0.5);
  const experiment = small({ topology: pair, data, truth: [2], batch: 'full', algorithms });
  const [{ model, distanceToTruth }] = (await simulate(experiment, { folder })).runs;
  expect([model.intercept, distanceToTruth.at(-1)]).toEqual(
    [-10, 10].map((x) => expect.closeTo(x, 6)),
  );
});

describe("a plugin's source", () => {
  const source = (slope, more = '') => ({
    plugins: [
      written(
        'source.js',
        `export default { sources: [{ name: 'mine', description: '', ${more}
          shape: () => ({ dimension: 1, width: 2 }),
          open: (_, { index }) => ({ sample(rows, at, round, random) {
            rows[at] = random.normal();
            rows[at + 1] = rows[at] * (${slope});
          } }) }] };`,
      ),
    ],
  });
  const experiment = (iterations) => small({ iterations, topology: pair, data: { kind: 'mine' } });

  test.each([
    ['round / 1000', 100],
    ['index === 1 && round > 70 ? 2 : 1', 100],
    ['round < 25_000 ? 1 : 2', 30_000],
  ])('has no w° where its model is %s', async (slope, iterations) => {
    const engine = iterations > 100 ? simulate : onBoth;
    const { optimum, notes, runs } = await engine(experiment(iterations), source(slope));
    expect([optimum, runs[0].msd, runs[0].status]).toEqual([null, null, 'completed']);
    expect(notes.join()).toMatch(/no MSD and no loss: the rows of mine depend on the round/);
  });

  test.each([
    ['3', ''],
    ['round % 2 ? 2 : 4', 'periodic: true,'],
  ])('has its w° where its model is %s', async (slope, more) => {
    const { optimum } = await simulate(experiment(100), source(slope, more));
    expect(optimum[0]).toBeCloseTo(3, 1);
  });
});

describe('a result that could not be written is refused', () => {
  const seeds = (count) => ({ seed: Array.from({ length: count }, (_, i) => i + 1) });
  const lone = { iterations: 2, topology: { kind: 'path', agents: 1 } };
  const wide = { ...lone, data: { kind: 'linear-model', dimension: 1_000_000 } };

  test.each([
    ['each w° of a sweep', { ...wide, sweep: seeds(15) }, 'result.json'],
    [
      'the estimates from above',
      {
        iterations: 500,
        topology: { kind: 'ring', agents: 2000 },
        cost: { kind: 'bearing' },
        data: { kind: 'uav' },
        sweep: seeds(15),
      },
      'result.json',
    ],
    [
      'the ages of stale messages',
      {
        iterations: 6e6,
        algorithms: [{ name: 'dgd', stepSize: 0.1, maxStaleness: 100 }],
        sweep: seeds(20),
      },
      'replay.json',
    ],
    [
      'a swept value that every row of a table repeats',
      {
        topology: { kind: 'complete', agents: 200 },
        data: { kind: 'linear-model', dimension: 4000 },
        sweep: { start: [new Array(4000).fill(0.125)] },
      },
      'links.csv',
    ],
  ])('for %s', async (_, fields, file) => {
    await expect(validate(small(fields))).rejects.toThrow(
      `too large to write: the size in bytes that ${file}`,
    );
  });

  test("for a file's dimension", async () => {
    const folder = scratch();
    written('wide.svm', '1 1:1 90000:2\n2 1:3 5:1\n', folder);
    const fields = {
      ...lone,
      cost: { kind: 'least-squares', l2: 1 },
      data: { kind: 'file', path: 'wide.svm' },
    };
    await expect(validate(small({ ...fields, sweep: seeds(100) }), { folder })).rejects.toThrow(
      'too large to write',
    );
  });
});
