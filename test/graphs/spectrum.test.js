import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { denseWeights } from '../../core/graph/directed.js';
import { weightedGraph } from '../../core/graph/index.js';
import { lanczos } from '../../core/graph/lanczos.js';
import { denseExtremes, laplacianOf } from '../../core/graph/spectrum.js';
import { build, seeded } from './helpers.js';

describe('large graphs agree with their closed forms', () => {
  const wave = (size) => Math.cos((2 * Math.PI) / size);
  test.each([
    [{ kind: 'ring', agents: 10_000 }, (1 + 2 * wave(10_000)) / 3, -1 / 3],
    [{ kind: 'torus', rows: 100, columns: 100 }, (3 + 2 * wave(100)) / 5, -3 / 5],
    [{ kind: 'star', agents: 10_000 }, 1 - 1 / 10_000, 0],
    [{ kind: 'path', agents: 1000 }, (1 + 2 * wave(2000)) / 3, (1 - 2 * wave(2000)) / 3],
    [{ kind: 'complete', agents: 300 }, 0, 0],
  ])('%j', async (topology, lambda2, lambdaMin) => {
    const graph = await build(topology);
    expect(graph.lambda2).toBeCloseTo(lambda2, 11);
    expect(graph.lambdaMin).toBeCloseTo(lambdaMin, 11);
    expect(graph.notes).toEqual([]);
  });

  test('a random 4-regular graph is near the Ramanujan bound, and pauses as it is built', async () => {
    let yields = 0;
    const topology = { kind: 'regular', agents: 10_000, degree: 4 };
    const graph = await weightedGraph(topology, 'metropolis', 1, () => void yields++);
    expect(graph.lambda2).toBeCloseTo((1 + 2 * Math.sqrt(3)) / 5, 2);
    expect(yields).toBeGreaterThan(50);
  });
});

test('Lanczos agrees with the dense decomposition, negative weights included', async () => {
  const check = async (agents, p, seed, lowest) => {
    const graph = await build({ kind: 'erdos-renyi', agents, p }, 'metropolis', seed);
    const weights = graph.edges.map((_, i) => lowest + Math.abs(Math.sin(seed + i)));
    const laplacian = laplacianOf(graph, weights);
    const [found, exact] = [await lanczos(laplacian, () => {}), denseExtremes(laplacian)];
    expect(found.least).toBeCloseTo(exact.least, 9);
    expect(found.most).toBeCloseTo(exact.most, 9);
  };
  const inputs = [fc.integer({ min: 2, max: 70 }), fc.constantFrom(0.1, 0.3, 1), fc.nat(1000)];
  await fc.assert(fc.asyncProperty(...inputs, fc.constantFrom(0.01, -0.3), check), seeded(60));
});

describe("the user's own matrix", () => {
  const path = { kind: 'path', agents: 3 };
  const rows = (text) => text.split(';').map((row) => row.trim().split(' ').map(Number));

  test('may have negative entries', async () => {
    const matrix = rows('0.4 0.6 0; 0.6 -0.2 0.6; 0 0.6 0.4');
    const graph = await build(path, matrix);
    expect(denseWeights(graph)[1][1]).toBeCloseTo(-0.2, 14);
    expect(graph.lambda2).toBeCloseTo(0.4, 12);
    expect(graph.mixingRate).toBeCloseTo(0.8, 12);
  });

  test.each([
    ['1 0; 0 1', /2 rows, but the graph has 3 agents/],
    ['1 0 0; 0 1; 0 0 1', /weights\.1: has 2 numbers/],
    ['0.5 0.25 0.25; 0.25 0.5 0.25; 0.25 0.25 0.5', /no edge joins agents 0 and 2/],
    ['0.5 0.5 0; 0.25 0.5 0.25; 0 0.25 0.75', /must be symmetric/],
    ['0.67 0.33 0; 0.33 0.33 0.33; 0 0.33 0.67', /row sums to 0\.99/],
    ['0.5 0.5 0; 0.5 0.5 0; 0 0 1', /do not mix.*leaves out 2/],
    ['1.1 -0.1 0; -0.1 1.2 -0.1; 0 -0.1 1.1', /λ₂ is 1\.3/],
  ])('is refused as %s', async (matrix, message) => {
    await expect(build(path, rows(matrix))).rejects.toThrow(message);
  });

  test('is refused where it swings for ever on a bipartite graph', async () => {
    const matrix = rows('0 .5 0 .5; .5 0 .5 0; 0 .5 0 .5; .5 0 .5 0');
    await expect(build({ kind: 'ring', agents: 4 }, matrix)).rejects.toThrow(/bipartite/);
  });
});
