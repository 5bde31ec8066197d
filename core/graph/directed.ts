/** What a graph needs beyond an undirected one, where its edges go one way. */
import { Matrix } from 'ml-matrix';
import { exp, log } from '../math.js';
import type { MaybeYield } from '../maybe-yield.js';
import type { Graph, Weights } from './types.js';

/** Past this, squaring a dense matrix takes more than a moment. */
const DENSE_AGENTS = 100;
const SQUARINGS = 40;

/** For each agent, those that its arcs lead to, or else come from. `ends` is from, to, from, to, … */
function adjacency(size: number, ends: number[], reversed: boolean): number[][] {
  const next = Array.from({ length: size }, (): number[] => []);
  const from = Number(reversed);
  for (let i = 0; i < ends.length; i += 2) next[ends[i + from]].push(ends[i + 1 - from]);
  return next;
}

function reachedFrom(start: number, next: number[][], open: (k: number) => unknown = () => true) {
  const reached = new Set([start]);
  for (const k of reached) for (const l of next[k]) if (open(l)) reached.add(l);
  return reached;
}

/** Two agents with no path from the first to the second, if there are any. */
export function unreachablePair(size: number, ends: number[]): [number, number] | undefined {
  for (const reversed of [false, true]) {
    const reached = reachedFrom(0, adjacency(size, ends, reversed));
    if (reached.size === size) continue;
    let k = 0;
    while (reached.has(k)) k++;
    return reversed ? [k, 0] : [0, k];
  }
  return undefined;
}

/** For each agent, the first agent of its strongly connected component, by Kosaraju's two searches. */
export function strongRoots(size: number, ends: number[]): Int32Array {
  const unexplored = adjacency(size, ends, false);
  const seen = new Uint8Array(size);
  const finished: number[] = [];
  for (let start = 0; start < size; start++) {
    const path = seen[start] ? [] : [start];
    while (path.length > 0) {
      const k = path.at(-1)!;
      seen[k] = 1;
      const l = unexplored[k].pop();
      if (l === undefined) finished.push(path.pop()!);
      else if (!seen[l]) path.push(l);
    }
  }
  const backward = adjacency(size, ends, true);
  const roots = new Int32Array(size).fill(-1);
  for (const k of finished.reverse()) {
    if (roots[k] >= 0) continue;
    const component = [...reachedFrom(k, backward, (l) => roots[l] < 0)];
    const first = component.reduce((a, b) => Math.min(a, b));
    for (const l of component) roots[l] = first;
  }
  return roots;
}

/** Whether an arc leads from one agent to another. An undirected edge is two. */
export function arcTest({ agents: { length }, edges, arcs }: Graph) {
  const all = arcs ?? edges.flatMap((edge) => [edge, edge.toReversed()]);
  const keys = new Set(all.map(([from, to]) => from * length + to));
  return (from: number, to: number) => keys.has(from * length + to);
}

/** Each agent gives itself and those that it hears from the same weight. */
export function pullWeights(graph: Graph): Weights {
  const leads = arcTest(graph);
  const self = graph.neighbours.map((all, k) => 1 / (1 + all.filter((l) => leads(l, k)).length));
  const neighbours = graph.neighbours.map((all, k) => all.map((l) => (leads(l, k) ? self[k] : 0)));
  return { self, neighbours };
}

/** The K × K matrix whose row k has the weights that agent k gives. */
export function denseWeights({ neighbours, weights }: Graph & { weights: Weights }): number[][] {
  return neighbours.map((around, k) => {
    const row = new Array<number>(neighbours.length).fill(0);
    row[k] = weights.self[k];
    around.forEach((l, i) => (row[l] = weights.neighbours[k][i]));
    return row;
  });
}

/**
 * The second largest modulus of an eigenvalue, as the limit of ‖Bⁿ‖^(1/n), where B is the matrix less
 * the mean of its rows. Null for a large graph.
 */
export async function directedMixingRate(
  graph: Graph & { weights: Weights },
  maybeYield: MaybeYield,
): Promise<number | null> {
  if (graph.agents.length > DENSE_AGENTS) return null;
  let power = new Matrix(denseWeights(graph)).center('column');
  let logRate = 0;
  for (let i = 0, exponent = 1; i < SQUARINGS; i++, exponent *= 2) {
    const norm = power.norm('frobenius');
    if (norm < 1e-14) return 0;
    logRate += log(norm) / exponent;
    power = power.div(norm).mmul(power);
    await maybeYield();
  }
  return exp(logRate);
}
