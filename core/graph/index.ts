import type { Topology, WeightRule } from './schema.js';
import type { MaybeYield } from '../maybe-yield.js';
import { buildGraph } from './topology.js';
import type { WeightedGraph } from './types.js';
import { weigh } from './weights.js';

export { topologySize } from './size.js';

/** Whether the seed has a part in it. */
export const isDrawn = ({ kind }: Topology) =>
  ['erdos-renyi', 'small-world', 'regular', 'geometric'].includes(kind);

/** Builds the graph, its mixing weights and their spectrum, or throws an InputError. */
export async function weightedGraph(
  topology: Topology,
  weights: WeightRule,
  seed: number,
  maybeYield: MaybeYield,
): Promise<WeightedGraph> {
  const notes: string[] = [];
  const graph = await buildGraph(topology, seed, maybeYield, notes);
  await maybeYield();
  return { ...graph, ...(await weigh(graph, weights, maybeYield, notes)), notes };
}
