import { topologySchema } from '../../core/graph/schema.js';
import { weightedGraph } from '../../core/graph/index.js';
import { parseGraph } from '../../formats/graphs/index.js';

export const seeded = (numRuns) => ({ seed: 20, numRuns });

export const build = (topology, weights = 'metropolis', seed = 1) =>
  weightedGraph(topologySchema.parse(topology), weights, seed, () => {});

/** A graph file's edges as "a-b b-c", with its notes as one text. */
export async function read(text, settings = {}) {
  const notes = [];
  const { edges } = await parseGraph(text, { kind: 'file', path: 'g', ...settings }, notes);
  return { edges, shown: edges.map((edge) => edge.join('-')).join(' '), notes: notes.join(' ') };
}
