import { InputError } from '../errors.js';
import type { WeightRule } from './schema.js';
import type { MaybeYield } from '../maybe-yield.js';
import { directedMixingRate, pullWeights } from './directed.js';
import type { Extremes } from './lanczos.js';
import { checkMixing, ownEdgeWeights } from './own-weights.js';
import { extremes, laplacianOf } from './spectrum.js';
import type { Graph, Spectrum, WeightedGraph, Weights } from './types.js';

/** In the order of the edges. */
export function weightsByDegree({ edges, neighbours }: Graph, rule: string) {
  const degrees = neighbours.map(({ length }) => length);
  const most = Math.max(...degrees);
  return edges.map(
    ([k, l]) => 1 / (1 + (rule === 'metropolis' ? Math.max(degrees[k], degrees[l]) : most)),
  );
}

/** The matrix with these weights on the edges, and the rest of each row on its diagonal. */
export function symmetricWeights({ agents, edges }: Graph, edgeWeights: number[]): Weights {
  const neighbours = agents.map((): number[] => []);
  edges.forEach(([k, l], i) => {
    neighbours[k].push(edgeWeights[i]);
    neighbours[l].push(edgeWeights[i]);
  });
  return { self: neighbours.map((row) => 1 - row.reduce((sum, a) => sum + a, 0)), neighbours };
}

/** Each edge's weight, and the extreme eigenvalues of I − A. */
async function weighEdges(
  graph: Graph,
  rule: WeightRule,
  maybeYield: MaybeYield,
): Promise<[number[], Extremes]> {
  const all = (weight: number) => graph.edges.map(() => weight);
  const weights =
    typeof rule !== 'string'
      ? ownEdgeWeights(graph, rule)
      : rule === 'best-constant'
        ? all(1)
        : weightsByDegree(graph, rule);
  // One agent has nothing to disagree with: it reports the zeros of exact averaging.
  if (graph.agents.length === 1) return [weights, { least: 1, most: 1, settled: true }];
  const found = await extremes(laplacianOf(graph, weights), maybeYield);
  if (rule !== 'best-constant') return [weights, found];
  const best = 2 / (found.least + found.most);
  return [all(best), { ...found, least: best * found.least, most: best * found.most }];
}

/** The mixing matrix of a connected graph, and its spectrum. */
export async function weigh(
  graph: Graph,
  rule: WeightRule,
  maybeYield: MaybeYield,
  notes: string[],
): Promise<Pick<WeightedGraph, 'weights' | keyof Spectrum>> {
  if (graph.arcs) {
    if (rule !== 'metropolis')
      throw new InputError(
        "is for undirected graphs. A directed graph's weights follow from its degrees, so leave it out.",
        'weights',
      );
    const weights = pullWeights(graph);
    const mixingRate = await directedMixingRate({ ...graph, weights }, maybeYield);
    return { weights, lambda2: null, lambdaMin: null, mixingRate };
  }
  const [edgeWeights, { least, most, settled }] = await weighEdges(graph, rule, maybeYield);
  const [lambda2, lambdaMin] = [1 - least, 1 - most];
  const spectrum = { lambda2, lambdaMin, mixingRate: Math.max(lambda2, most - 1) };
  if (typeof rule !== 'string') checkMixing(spectrum);
  if (!settled) notes.push('The eigenvalues had not settled: the mixing rate is a lower bound.');
  return { weights: symmetricWeights(graph, edgeWeights), ...spectrum };
}
