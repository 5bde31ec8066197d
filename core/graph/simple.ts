import { InputError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { counted, listed, sortNames } from '../text.js';
import { strongRoots, unreachablePair } from './directed.js';
import type { Graph } from './types.js';

/** Edges as a flat list of agents' places: from, to, from, to, … Repeats and loops may occur. */
export type Ends = number[];

/** A graph before it is made simple and checked. */
export interface Sketch {
  agents: string[];
  ends: Ends;
  directed?: boolean;
  positions?: number[][];
}

export function checkSize(agents: number, edges: number): void {
  for (const [size, most, noun] of [
    [agents, LIMITS.agents, 'agent'],
    [edges, LIMITS.edges, 'edge'],
  ] as const) {
    if (size > most) {
      const detail = `the graph has more than the limit of ${counted(most, noun)}.`;
      throw new InputError(`${detail} Use a smaller or sparser one.`, 'topology');
    }
  }
}

/** The agents are the names in `pairs` and in `others`, sorted, so the listing's order is lost. */
export function sketchOfPairs(pairs: [string, string][], others: string[] = []): Sketch {
  const names = new Set(others);
  for (const [from, to] of pairs) names.add(from).add(to);
  checkSize(names.size, 0);
  const agents = sortNames(names);
  const place = new Map(agents.map((name, k) => [name, k]));
  const ends: Ends = [];
  for (const [from, to] of pairs) ends.push(place.get(from)!, place.get(to)!);
  return { agents, ends };
}

/** Each pair once, in ascending order, and how many were loops. */
function distinctPairs(size: number, ends: Ends, directed: boolean) {
  const keys = new Float64Array(ends.length / 2).map((_, i) => {
    const [from, to] = [ends[2 * i], ends[2 * i + 1]];
    return directed || from < to ? from * size + to : to * size + from;
  });
  const pairs: [number, number][] = [];
  let loops = 0;
  keys.sort().forEach((key, i) => {
    const from = Math.floor(key / size);
    const to = key - from * size;
    if (from === to) loops++;
    else if (key !== keys[i - 1]) pairs.push([from, to]);
  });
  return { pairs, loops };
}

/** Merges repeated edges and drops self-loops, and says so in `notes`. */
export function simpleGraph({ agents, ends, directed, positions }: Sketch, notes: string[]): Graph {
  const size = agents.length;
  const { pairs: edges, loops } = distinctPairs(size, ends, false);
  const arcs = directed ? distinctPairs(size, ends, true).pairs : undefined;
  const { length } = arcs ?? edges;
  checkSize(size, length);
  const neighbours = agents.map((): number[] => []);
  for (const [low, high] of edges) {
    neighbours[low].push(high);
    neighbours[high].push(low);
  }
  const repeats = ends.length / 2 - loops - length;
  if (repeats > 0) notes.push(`Merged ${counted(repeats, 'repeated edge')}.`);
  if (loops > 0) notes.push(`Dropped ${counted(loops, 'self-loop')}.`);
  return { agents, edges, neighbours, ...(arcs && { arcs }), ...(positions && { positions }) };
}

/** For each agent, the first agent of its connected component. */
function roots(size: number, ends: Ends): Int32Array {
  const parent = new Int32Array(size);
  for (let k = 0; k < size; k++) parent[k] = k;
  const find = (k: number) => {
    while (parent[k] !== k) k = parent[k] = parent[parent[k]];
    return k;
  };
  for (let i = 0; i < ends.length; i += 2) {
    const a = find(ends[i]);
    const b = find(ends[i + 1]);
    parent[Math.max(a, b)] = Math.min(a, b);
  }
  for (let k = 0; k < size; k++) parent[k] = parent[parent[k]];
  return parent;
}

export function isConnected({ agents: { length: size }, ends, directed }: Sketch): boolean {
  if (ends.length < 2 * (size - 1)) return false;
  return directed ? !unreachablePair(size, ends) : roots(size, ends).every((root) => root === 0);
}

/** The largest component (of equals, the one with the first agent) and what lies outside it. */
function split({ agents, ends, directed }: Sketch) {
  const root = (directed ? strongRoots : roots)(agents.length, ends);
  const sizes = new Int32Array(agents.length);
  for (const first of root) sizes[first]++;
  const largest = sizes.indexOf(sizes.reduce((a, b) => Math.max(a, b)));
  return {
    components: sizes.filter((size) => size > 0).length,
    inside: [...agents.keys()].filter((k) => root[k] === largest),
    outside: agents.filter((_, k) => root[k] !== largest),
  };
}

/** Why the graph is not connected, or undefined if it is. */
export function disconnection(sketch: Sketch): string | undefined {
  if (sketch.directed) {
    const pair = unreachablePair(sketch.agents.length, sketch.ends);
    const [from, to] = pair?.map((k) => sketch.agents[k]) ?? [];
    return (
      pair && `the graph is not strongly connected: no path leads from agent ${from} to agent ${to}`
    );
  }
  const { components, inside, outside } = split(sketch);
  if (components === 1) return undefined;
  return (
    `the graph is disconnected: it has ${components} components, and the largest, of ` +
    `${counted(inside.length, 'agent')}, leaves out ${listed(outside)}`
  );
}

export const KEEP_LARGEST = 'Set topology.largestComponent: true to keep only the largest.';

export function largestComponent(sketch: Sketch, notes: string[]): Sketch {
  const { inside, outside } = split(sketch);
  if (outside.length === 0) return sketch;
  notes.push(
    `Kept the largest ${sketch.directed ? 'strongly connected ' : ''}component, of ${counted(inside.length, 'agent')}, ` +
      `and left out ${listed(outside)}.`,
  );
  const { agents, ends, directed, positions } = sketch;
  const place = new Map(inside.map((k, i) => [k, i]));
  return {
    agents: inside.map((k) => agents[k]),
    ends: ends.filter((k, i) => place.has(k) && place.has(ends[i ^ 1])).map((k) => place.get(k)!),
    directed,
    positions: positions && inside.map((k) => positions[k]),
  };
}
