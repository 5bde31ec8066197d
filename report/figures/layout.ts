/** Where to draw a graph's agents. The same graph always gets the same places. */
import { Random } from '../../core/random.js';
import type { GraphSummary } from '../../core/result.js';

export type DrawnGraph = Pick<GraphSummary, 'agents' | 'edges' | 'directed' | 'positions'>;

const PASSES = 40;

export function edgeIndices({ agents, edges }: DrawnGraph): [number, number][] {
  const place = new Map(agents.map((name, i) => [name, i]));
  return edges.map(([a, b]) => [place.get(a) as number, place.get(b) as number]);
}

/** Every pair of agents with the hops between them, by breadth-first search. */
function pairsOf(graph: DrawnGraph): [number, number, number][] {
  const neighbours = graph.agents.map((): number[] => []);
  for (const [a, b] of edgeIndices(graph)) {
    neighbours[a].push(b);
    neighbours[b].push(a);
  }
  return neighbours.flatMap((_, from) => {
    const hops = new Map([[from, 0]]);
    for (const [agent, count] of hops) {
      for (const next of neighbours[agent]) if (!hops.has(next)) hops.set(next, count + 1);
    }
    return [...hops]
      .filter(([to]) => to > from)
      .map(([to, count]): [number, number, number] => [from, to, count]);
  });
}

/** Turns the drawing so that its long side lies across the page. */
function levelled(points: number[][]): number[][] {
  const mean = (of: (point: number[]) => number) =>
    points.reduce((sum, point) => sum + of(point), 0) / points.length;
  const [cx, cy] = [mean(([x]) => x), mean(([, y]) => y)];
  const spread = mean(([x, y]) => (x - cx) ** 2 - (y - cy) ** 2);
  const angle = Math.atan2(2 * mean(([x, y]) => (x - cx) * (y - cy)), spread) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return points.map(([x, y]) => [x * cos + y * sin, y * cos - x * sin]);
}

/**
 * The graph's own positions, or else places whose distances match the hop counts, by stochastic
 * gradient descent on the stress. Time and memory grow as the square of the agents.
 */
export function layoutOf(graph: DrawnGraph): number[][] {
  if (graph.positions) return graph.positions.map(([x, y = 0]) => [x, y]);
  const count = graph.agents.length;
  const points = graph.agents.map((_, i) => {
    const angle = (2 * Math.PI * i) / count;
    return [Math.sin(angle), Math.cos(angle)];
  });
  const pairs = pairsOf(graph);
  const diameter = pairs.reduce((most, [, , hops]) => Math.max(most, hops), 1);
  // Where nearly all are neighbours, only a circle keeps agents off the edges of others.
  if (graph.edges.length > 0.7 * pairs.length && count > 3) return points;
  const around = edgeIndices(graph).filter(([a, b]) => [1, count - 1].includes(Math.abs(a - b)));
  // Arcs are easiest to follow around a circle, also where there are chords.
  if (around.length >= count && (graph.directed || graph.edges.length === count)) return points;
  const random = new Random(['layout']);
  for (let pass = 0; pass < PASSES; pass++) {
    const step = diameter ** 2 * (0.01 / diameter ** 2) ** (pass / (PASSES - 1));
    for (let i = 0; i < pairs.length; i++) {
      const drawn = i + random.integer(pairs.length - i);
      const pair = pairs[drawn];
      pairs[drawn] = pairs[i];
      pairs[i] = pair;
      const [a, b, hops] = [points[pair[0]], points[pair[1]], pair[2]];
      const [dx, dy] = [a[0] - b[0], a[1] - b[1]];
      const distance = Math.sqrt(dx * dx + dy * dy) || 1;
      const move = (Math.min(1, step / (hops * hops)) * (distance - hops)) / (2 * distance);
      a[0] -= move * dx;
      a[1] -= move * dy;
      b[0] += move * dx;
      b[1] += move * dy;
    }
  }
  return levelled(points);
}
