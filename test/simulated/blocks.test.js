// One block of all agents against blocks of one, which is what nodes run.
import fc from 'fast-check';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { WholeNetwork } from '../../dist/core/delivery/whole-network.js';
import { Workspace } from '../../dist/core/kernels/workspace.js';
import { Random } from '../../dist/core/random.js';
import { simulate } from '../../dist/index.js';
import { CONSENSUS, named, small } from '../support/experiments.js';
import { cleanUp, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);
afterEach(() => vi.restoreAllMocks());

/** Single agents count a message once it is let go, so their sums over a link come in another order. */
const withoutLinks = (runs) => runs.map((run) => ({ ...run, links: undefined }));

/** Its runs, once they have been found the same both ways. */
async function bothWays(experiment) {
  const asOneBlock = vi.spyOn(WholeNetwork.prototype, 'totals');
  const { runs } = await simulate(experiment);
  // A block needs WebAssembly.
  vi.spyOn(Workspace, 'hasRoom').mockReturnValue(false);
  const single = (await simulate(experiment)).runs;
  expect(withoutLinks(single)).toEqual(withoutLinks(runs));
  runs.forEach(({ links, status }, i) => {
    const close = (link) => ({ ...link, measuredMs: expect.closeTo(link.measuredMs, 9) });
    if (status === 'completed') expect(single[i].links).toEqual(links.map(close));
  });
  expect(asOneBlock).toHaveBeenCalledTimes(runs.length);
  vi.restoreAllMocks();
  return runs;
}

const pick = (...values) => fc.constantFrom(...values);
const ALL = [
  ...named([...CONSENSUS, 'non-cooperative', 'nids', 'pg-extra'], 0.05),
  ...named(['gradient-push', 'push-diging', 'push-pull'], 0.05),
  { name: 'uda', stepSize: 0.05, combine: [0, 0.5, 0.5], dual: [0.5, -0.5], penalty: [0] },
];

test('every algorithm gives the same result, with its times and counts', async () => {
  const fields = fc.record({
    seed: fc.nat(99),
    iterations: fc.integer({ min: 1, max: 40 }),
    trials: pick(1, 3),
    batch: pick(1, 3, 'full'),
    topology: pick(
      { kind: 'path', agents: 2 },
      { kind: 'star', agents: 5 },
      { kind: 'erdos-renyi', agents: 7, p: 0.5 },
    ),
    cost: pick(
      { kind: 'least-squares' },
      { kind: 'least-squares', l2: 0.1 },
      { kind: 'logistic', l2: 0.1 },
    ),
    data: fc.record({
      kind: pick('linear-model'),
      dimension: pick(1, 2, 3, 8, 11, 19),
      regressorVariance: pick(1, 0.3),
      noiseVariance: pick(0, 0.7),
    }),
    start: pick(0, -1.5, 'local'),
    evaluate: pick({ points: 0 }, { points: 3 }),
    network: pick(
      {},
      { delay: { kind: 'uniform', minMs: 1, maxMs: 9 }, loss: 0.2, bandwidthMbps: 0.1 },
      {
        computeMs: { default: 1, agents: { 1: 4 } },
        partitions: [{ atMs: 9, forMs: 50, agents: [0] }],
      },
    ),
  });
  await fc.assert(
    fc.asyncProperty(
      fields,
      async (it) => void (await bothWays(small({ ...it, algorithms: ALL }))),
    ),
    { seed: 1, numRuns: 20 },
  );
});

test("so do l1, a step that decays, and each agent's own noise and start", async () => {
  const stepSize = { kind: 'decaying', initial: 0.1 };
  const [run] = await bothWays(
    small({
      cost: { kind: 'least-squares', l1: 2 },
      data: { kind: 'linear-model', dimension: 2, noiseVariance: [0, 1, 2, 3] },
      start: [
        [1, 2],
        [3, 4],
        [5, 6],
        [7, 8],
      ],
      truth: [1, 1],
      algorithms: named(['diffusion', 'nids', 'pg-extra'], stepSize),
    }),
  );
  expect(run.status).toBe('completed');
});

test('so do transforms, on generated data that drifts and on a table', async () => {
  const table = { kind: 'file', path: written('rows.csv', csvOf(rowsOf(40))) };
  const drifting = { kind: 'linear-model', dimension: 2, drift: 0.01 };
  const options = { momentum: 0.5, localSteps: 3 };
  for (const [data, more] of [[drifting], [table], [table, { estimator: 'saga' }]]) {
    const algorithms = named(['diffusion', 'aug-dgm'], 0.02).map((it) => ({
      ...it,
      ...options,
      ...more,
    }));
    const runs = await bothWays(small({ data, algorithms, trials: 3, batch: 2 }));
    expect(runs.map(({ status }) => status)).toEqual(['completed', 'completed']);
  }
});

test('a run that blows up or stalls ends at the same place, for the same reason', async () => {
  const algorithms = named(['diffusion', 'dgd', 'non-cooperative'], 30);
  const blown = await bothWays(small({ iterations: 2000, trials: 3, algorithms }));
  expect(blown.map(({ status }) => status)).toEqual(Array(3).fill('diverged'));
  const changes = [{ atMs: 50, links: [{ between: [1, 2], cut: true }] }];
  const [cut] = await bothWays(small({ network: { computeMs: 2, stallTimeoutMs: 1000, changes } }));
  expect(cut.status).toBe('failed');
});

test('a run that has no room for WebAssembly gives the same result', async () => {
  const { runs } = await simulate(small());
  const refused = vi.spyOn(WebAssembly, 'Instance').mockImplementation(function () {
    throw new RangeError('WebAssembly.Instance(): Out of memory');
  });
  expect((await simulate(small())).runs).toEqual(runs);
  expect(refused).toHaveBeenCalled();
});

test('the kernel draws the normals of Random, in the tails too', () => {
  const count = 200_000;
  const expected = new Float64Array(count + 1);
  new Random([7]).normals(expected, 0, count + 1, 1.5);
  const [laws, streams] = [count + 1, 2 * count + 2];
  const workspace = new Workspace().reserve(streams + 2);
  workspace.seed(streams, new Random([7]));
  workspace.drawRows(0, streams, laws, [1, 1, 1, count], { regressor: 1.5, signed: false });
  expect(expected.filter((x) => Math.abs(x) > 1.5 * 3.66).length).toBeGreaterThan(20);
  expect(workspace.numbers.subarray(0, count).every((x, i) => Object.is(x, expected[i]))).toBe(
    true,
  );
});
