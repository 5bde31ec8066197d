import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Random } from '../../core/random.ts';
import { comparatorRefusal, findComparator } from '../../core/solvers/comparator.ts';
import {
  maybeYield,
  distance,
  huber,
  inner,
  leastSquares,
  logistic,
  oracleOf,
  times,
} from './helpers.js';

const reference = (name) => readFileSync(`test/reference/${name}`, 'utf8');

async function comparator(cost, shares, edges, gamma, domain) {
  const oracle = oracleOf(cost, shares);
  const size = { agents: shares.length, dimension: shares[0][0].length - 1 };
  const problem = { ...size, quadratic: !!cost.quadratic, edges, gammas: edges.map(() => gamma) };
  const found = await findComparator(oracle, { ...problem, domain }, maybeYield);
  return { ...found, oracle };
}

/** Rows that make an agent's loss a multiple of its squared distance from `point`. */
const pulledTo = (...point) => point.map((it, i) => [...point.map((_, j) => +(i === j)), it]);

test.each([
  ['lock-step', 0],
  ['late', 3],
])('matches the reference for %s, with one question to the agents', async (label, lag) => {
  const { topology, proximity, domain, iterations } = parse(reference('saddle.yaml'));
  const lines = reference('rows.csv').trim().split('\n').slice(1);
  const shares = times(6, (k) => {
    const own = lines.filter((_, r) => r % 6 === k).map((line) => line.split(',').map(Number));
    return times(iterations, (t) => own[Math.max(0, t - lag) % own.length]);
  });
  const found = await comparator(leastSquares, shares, topology.edges, proximity.gamma, domain);
  parse(reference('saddle.expected.json')).runs[label].comparator.forEach((expected, k) => {
    expect(distance(found.points[k], expected)).toBeLessThan(1e-6);
  });
  expect(found.residual).toBeLessThan(1e-9);
  expect(found.oracle.calls).toBe(1);
});

const box = (min, max) => ({ kind: 'box', min, max });
// prettier-ignore
test.each([
  ['a slack edge', 100, undefined, [0, 4], [6, 4]],
  ['a tight edge', 4, undefined, [2, 4], [4, 4]],
  ['a very tight edge', 1e-12, undefined, [3 - 5e-7, 4], [3 + 5e-7, 4]],
  ['a ball', 100, { kind: 'ball', radius: 1 }, [0, 1], [3 / Math.sqrt(13), 2 / Math.sqrt(13)]],
  ['a box and an edge', 1, box(-3, 3), [2, 3], [3, 3]],
  ['a box open on one side', 100, box([1, -1e50], 1e50), [1, 4], [6, 4]],
  ['a box with no width', 4, box([-9, 2], [9, 2]), [2, 2], [4, 2]],
])('two agents under %s', async (_, gamma, domain, ...expected) => {
  const shares = [pulledTo(0, 4), pulledTo(6, 4)];
  const { points } = await comparator(leastSquares, shares, [[1, 0]], gamma, domain);
  points.forEach((point, k) => expect(distance(point, expected[k])).toBeLessThan(1e-7));
});

test('one agent with no constraint, and losses that are zero everywhere', async () => {
  const alone = await comparator(leastSquares, [pulledTo(2, -3)], [], 1);
  expect(distance(alone.points[0], [2, -3])).toBeLessThan(1e-12);
  const idle = await comparator(leastSquares, [[[0, 0]], [[0, 0]]], [[0, 1]], 1);
  expect(idle.residual).toBeLessThan(1e-9);
});

test('random problems, singular ones too, end feasible with no better point in sight', async () => {
  const problems = fc.record({
    seed: fc.nat(),
    cost: fc.constantFrom(leastSquares, logistic, huber),
    agents: fc.integer({ min: 1, max: 8 }),
    m: fc.integer({ min: 1, max: 4 }),
    rows: fc.constantFrom(1, 2, 12),
    unit: fc.constantFrom(1e-3, 1, 100),
    far: fc.constantFrom(0, 1, 300),
    gamma: fc.constantFrom(1e-8, 1e-3, 0.2, 1e4),
    domain: fc.constantFrom(
      undefined,
      box(-1, 2),
      box(5, 1e3),
      box(0, 1e50),
      ...[0.1, 3, 1e4].map((radius) => ({ kind: 'ball', radius })),
    ),
  });
  const property = fc.asyncProperty(problems, async (it) => {
    const { cost, agents, m, gamma, domain } = it;
    const random = new Random([it.seed]);
    const row = () => {
      const h = times(m, () => it.unit * random.normal());
      const y = it.far * h[0] + random.normal();
      return [...h, cost === logistic ? Math.sign(y) : y];
    };
    const shares = times(agents, () => times(it.rows, row));
    const edges = times(agents - 1, (k) => [random.integer(k + 1), k + 1]);
    const { points, residual, oracle } = await comparator(cost, shares, edges, gamma, domain);
    expect(residual).toBeLessThan(1e-6);

    const inDomain = (x) =>
      domain?.kind === 'ball'
        ? inner(x, x) <= domain.radius ** 2
        : !domain || x.every((c) => c >= domain.min && c <= domain.max);
    const feasible = (xs) =>
      xs.every(inDomain) &&
      edges.every(([i, j]) => distance(xs[i], xs[j]) ** 2 <= gamma * (1 + 1e-14));
    const loss = async (xs) => (await oracle(xs, false)).reduce((sum, { value }) => sum + value, 0);
    expect(feasible(points)).toBe(true);
    const best = await loss(points);
    const slack = 1e-8 * (await loss(points.map((x) => x.map(() => 0)))) + 1e-8 * best;
    for (let i = 0; i < 20; i++) {
      const shift = times(m, () => random.normal() * 10 ** -random.integer(4));
      const only = random.integer(2 * agents);
      const other = points.map((x, k) =>
        only >= agents || only === k ? x.map((c, j) => c + shift[j]) : x,
      );
      if (feasible(other)) expect(await loss(other)).toBeGreaterThanOrEqual(best - slack);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('is an error, never a number, when it cannot converge', async () => {
  const lying = { ...huber, slope: (p, y) => huber.slope(p, y) + 0.5 };
  await expect(comparator(lying, [pulledTo(0.2)], [], 1)).rejects.toThrow(/did not converge/);
  await expect(comparator(leastSquares, [[[NaN, 1]]], [], 1)).rejects.toThrow(/comparator/);
});

test('states the size past which it is refused', () => {
  expect(comparatorRefusal({ agents: 200, dimension: 10, edges: 19_900 })).toBeUndefined();
  expect(comparatorRefusal({ agents: 201, dimension: 10, edges: 201 })).toMatch(/2,000 unknowns/);
  expect(comparatorRefusal({ agents: 400, dimension: 1, edges: 79_800 })).toMatch(/50,000 edges/);
});
