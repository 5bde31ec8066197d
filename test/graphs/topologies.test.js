import fc from 'fast-check';
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../core/errors.js';
import { denseWeights } from '../../core/graph/directed.js';
import { topologySize } from '../../core/graph/index.js';
import { build, seeded } from './helpers.js';

const RULES = ['metropolis', 'max-degree', 'best-constant'];
const SIZES = Array.from({ length: 12 }, (_, k) => k + 1);
const degrees = (graph) => graph.neighbours.map((neighbours) => neighbours.length);
const eigenvalues = (rows) =>
  new EigenvalueDecomposition(new Matrix(rows)).realEigenvalues.sort((a, b) => b - a);

function expectSound(graph) {
  const size = graph.agents.length;
  const keys = graph.edges.map(String);
  expect(new Set(keys).size).toBe(keys.length);
  expect(graph.edges.every(([k, l]) => k < l)).toBe(true);
  const reached = new Set([0]);
  for (const k of reached) for (const l of graph.neighbours[k]) reached.add(l);
  expect(reached.size).toBe(size);

  const matrix = denseWeights(graph);
  expect(new Matrix(matrix).isSymmetric()).toBe(true);
  matrix.forEach((row, k) => {
    expect(row.reduce((sum, a) => sum + a)).toBeCloseTo(1, 12);
    const others = [...row.keys()].filter((l) => l !== k && row[l] !== 0);
    expect(others).toEqual(graph.neighbours[k]);
  });
  expect(graph.mixingRate).toBeLessThan(1 - 1e-6);
  if (size === 1) return;
  const values = eigenvalues(matrix);
  expect(graph.lambda2).toBeCloseTo(values[1], 10);
  expect(graph.lambdaMin).toBeCloseTo(values.at(-1), 10);
  expect(graph.mixingRate).toBeCloseTo(Math.max(values[1], -values.at(-1)), 10);
}

describe.each(RULES)('%s weights at 1 to 12 agents', (rule) => {
  test.each([
    ['ring', (size) => (size > 2 ? size : size - 1)],
    ['path', (size) => size - 1],
    ['star', (size) => size - 1],
    ['complete', (size) => (size * (size - 1)) / 2],
  ])('%s', async (kind, edges) => {
    for (const agents of SIZES) {
      const graph = await build({ kind, agents }, rule);
      expectSound(graph);
      expect(graph.edges.length).toBe(edges(agents));
      expect(topologySize({ kind, agents })).toEqual({ agents, edges: edges(agents) });
    }
  });

  test.each(['grid', 'torus'])('%s, with no doubled edge', async (kind) => {
    const along = (side) => (kind === 'torus' && side > 2 ? side : side - 1);
    for (const rows of SIZES) {
      for (let columns = 1; rows * columns <= 12; columns++) {
        const graph = await build({ kind, rows, columns }, rule);
        expectSound(graph);
        expect(graph.edges.length).toBe(rows * along(columns) + columns * along(rows));
        expect(graph.notes).toEqual([]);
      }
    }
  });

  const between = (min) => fc.double({ min, max: 1, noNaN: true });
  test.each([
    ['erdos-renyi', { p: between(0.2) }],
    ['geometric', { radius: between(0.35) }],
    ['small-world', { degree: fc.constantFrom(2, 4, 6), p: between(0) }],
    ['regular', { degree: fc.nat(11) }],
  ])('%s', async (kind, fields) => {
    for (const agents of SIZES) {
      const check = async (settings, seed) => {
        const topology = { kind, agents, ...settings };
        const { degree } = settings;
        const impossible =
          degree >= agents || (agents * degree) % 2 === 1 || (degree < 2 && agents > degree + 1);
        if (impossible) return void (await expect(build(topology)).rejects.toThrow(InputError));
        const graph = await build(topology, rule, seed);
        expectSound(graph);
        expect(await build(topology, rule, seed)).toEqual(graph);
        if (degree !== undefined) expect(graph.edges.length).toBe((agents * degree) / 2);
        if (kind === 'regular') expect(new Set(degrees(graph))).toEqual(new Set([degree]));
      };
      await fc.assert(fc.asyncProperty(fc.record(fields), fc.integer(), check), {
        seed: agents,
        numRuns: 8,
      });
    }
  });
});

test('each rule gives its formula on a star', async () => {
  const hub = async (rule) => denseWeights(await build({ kind: 'star', agents: 5 }, rule))[0][1];
  expect(await hub('metropolis')).toBe(1 / 5);
  expect(await hub('max-degree')).toBe(1 / 5);
  expect(await hub('best-constant')).toBeCloseTo(2 / (1 + 5), 12);
});

test('metropolis follows the local degrees, and max-degree the largest', async () => {
  const broom = { kind: 'edges', edges: ['01', '02', '03', '34'].map((edge) => [...edge]) };
  expect(denseWeights(await build(broom, 'metropolis'))[3][4]).toBe(1 / 3);
  expect(denseWeights(await build(broom, 'max-degree'))[3][4]).toBe(1 / 4);
});

test('an Erdős–Rényi graph has about p of the pairs, and changes with the seed', async () => {
  const topology = { kind: 'erdos-renyi', agents: 300, p: 0.1 };
  const [one, two] = [await build(topology), await build(topology, 'metropolis', 2)];
  expect(Math.abs(one.edges.length - 4485)).toBeLessThan(4 * Math.sqrt(4485 * 0.9));
  expect(two.edges).not.toEqual(one.edges);
});

test('a geometric graph joins exactly the pairs within its radius', async () => {
  const check = async (seed) => {
    const graph = await build({ kind: 'geometric', agents: 30, radius: 0.4 }, 'metropolis', seed);
    const near = graph.positions.flatMap(([x, y], k) =>
      graph.positions.flatMap(([u, v], l) =>
        k < l && Math.hypot(x - u, y - v) <= 0.4 ? [[k, l]] : [],
      ),
    );
    expect(graph.edges).toEqual(near);
  };
  await fc.assert(fc.asyncProperty(fc.integer(), check), seeded(20));
});

test('great-circle distance crosses the date line, where a degree is 111.2 km', async () => {
  const positions = { east: [179.5, 0], west: [-179.5, 0] };
  const within = (radius) =>
    build({ kind: 'geometric', distance: 'great-circle', positions, radius });
  expect((await within(111.3)).edges).toEqual([[0, 1]]);
  await expect(within(111.1)).rejects.toThrow(/disconnected/);
});

test('an edge list sorts integer names by value, and says what it merged', async () => {
  const edges = [
    [10, 2],
    [2, 10],
    [9, 9],
    [9, 2],
  ];
  const graph = await build({ kind: 'edges', edges });
  expect(graph.agents).toEqual(['2', '9', '10']);
  expect(graph.notes).toEqual(['Merged 1 repeated edge.', 'Dropped 1 self-loop.']);
});

test.each([
  [{ kind: 'edges', edges: ['ab', 'bc', 'xy'].map((it) => [...it]) }, /x, y.*largestComponent/],
  [{ kind: 'erdos-renyi', agents: 30, p: 0 }, /topology\.p: .*Raise it to about 0\.11/],
  [{ kind: 'ring', agents: ['a', 'b', 'a'] }, /lists a more than once/],
  [{ kind: 'complete', agents: 20_000 }, /limit of 500,000 edges/],
  [{ kind: 'grid', rows: 20_000, columns: 20_000 }, /limit of 20,000 agents/],
  [{ kind: 'grid', rows: 2, columns: 2, agents: ['a'] }, /needs 4/],
  [{ kind: 'file', path: 'graph.gml' }, /never reads a path/],
  [{ kind: 'geometric', radius: 1, positions: 'sites.csv' }, /never reads a path/],
])('refuses %j', async (topology, message) => {
  await expect(build(topology)).rejects.toThrow(message);
});
