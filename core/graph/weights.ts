import type { WeightRule } from '../experiment/topology-schema.js';
import type { MaybeYield } from '../maybe-yield.js';
import type { Extremes } from './lanczos.js';
import { checkMixing, ownEdgeWeights } from './own-weights.js';
import { extremes, laplacianOf } from './spectrum.js';
import type { Graph, Spectrum, Weights } from './types.js';

/** Each edge's weight, and the extreme eigenvalues of I − A. */
async function weighEdges(
  graph: Graph,
  rule: WeightRule,
  maybeYield: MaybeYield,
): Promise<[number[], Extremes]> {
  const degrees = graph.neighbours.map((neighbours) => neighbours.length);
  const all = (weight: number) => graph.edges.map(() => weight);
  const weights = Array.isArray(rule)
    ? ownEdgeWeights(graph, rule)
    : rule === 'metropolis'
      ? graph.edges.map(([k, l]) => 1 / (1 + Math.max(degrees[k], degrees[l])))
      : all(rule === 'max-degree' ? 1 / (1 + Math.max(...degrees)) : 1);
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
): Promise<Spectrum & { weights: Weights }> {
  const [edgeWeights, { least, most, settled }] = await weighEdges(graph, rule, maybeYield);
  const [lambda2, lambdaMin] = [1 - least, 1 - most];
  const spectrum = { lambda2, lambdaMin, mixingRate: Math.max(lambda2, most - 1) };
  if (Array.isArray(rule)) checkMixing(spectrum);
  if (!settled) notes.push('The eigenvalues had not settled: the mixing rate is a lower bound.');
  const neighbours = graph.agents.map((): number[] => []);
  graph.edges.forEach(([k, l], i) => {
    neighbours[k].push(edgeWeights[i]);
    neighbours[l].push(edgeWeights[i]);
  });
  const self = neighbours.map((row) => 1 - row.reduce((sum, a) => sum + a, 0));
  return { weights: { self, neighbours }, ...spectrum };
}
