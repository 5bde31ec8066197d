import { isDirected, type Topology } from './schema.js';

const sizeOf = (agents: number | string[] = 0) =>
  typeof agents === 'number' ? agents : agents.length;

/** The chance that two random points of the unit square lie within r; an upper bound past 1. */
const chanceWithin = (r: number) => (r > 1 ? 1 : r * r * (Math.PI - (8 * r) / 3 + (r * r) / 2));

/**
 * A topology's size without building it: an upper bound, or the expected size of a random kind.
 * Given positions count the fewest edges that could connect them, and an unread file counts 0.
 */
export function topologySize(topology: Topology): { agents: number; edges: number } {
  if (topology.kind === 'file') return { agents: 0, edges: 0 };
  if (topology.kind === 'edges') {
    const names = new Set<string>();
    for (const [from, to] of topology.edges) names.add(from).add(to);
    return { agents: names.size, edges: topology.edges.length };
  }
  if ('rows' in topology) {
    const { rows, columns } = topology;
    const open = topology.kind === 'grid' ? rows + columns : 0;
    return { agents: rows * columns, edges: 2 * rows * columns - open };
  }
  if (topology.kind === 'geometric' && typeof topology.positions === 'object') {
    const agents = sizeOf(topology.agents ?? Object.keys(topology.positions));
    return { agents, edges: Math.max(0, agents - 1) };
  }
  const agents = sizeOf(topology.agents);
  const pairs = (agents * (agents - 1)) / (isDirected(topology) ? 1 : 2);
  const sized = (edges: number) => ({ agents, edges: Math.ceil(Math.min(edges, pairs)) });
  switch (topology.kind) {
    case 'ring':
      return sized(agents);
    case 'exponential':
      return sized(agents * (32 - Math.clz32(agents - 1)));
    case 'path':
    case 'star':
      return sized(agents - 1);
    case 'complete':
      return sized(pairs);
    case 'erdos-renyi':
      return sized(pairs * topology.p);
    case 'geometric':
      return sized(pairs * chanceWithin(topology.radius));
    case 'small-world':
    case 'regular':
      return sized((agents * topology.degree) / 2);
  }
}
