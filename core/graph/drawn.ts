import { InputError } from '../errors.js';
import { log, log1p } from '../math.js';
import type { MaybeYield } from '../maybe-yield.js';
import type { Random } from '../random.js';
import { counted } from '../text.js';
import { circulant } from './fixed.js';
import type { Ends } from './simple.js';

const YIELD_EVERY = 4096;

/** Jumps from one chosen pair to the next, so that the cost grows with edges and not with pairs. */
export function erdosRenyi(size: number, p: number, random: Random): Ends {
  const ends: Ends = [];
  if (p === 0) return ends;
  const logMiss = log1p(-p);
  for (let high = 1, low = -1; ;) {
    low += 1 + Math.floor(log(1 - random.uniform()) / logMiss);
    while (low >= high && high < size) low -= high++;
    if (high >= size) return ends;
    ends.push(low, high);
  }
}

function checkDegree(size: number, degree: number): void {
  if (degree >= size) {
    const detail = `is ${degree}, but among ${counted(size, 'agent')} it can be ${size - 1} at most.`;
    throw new InputError(detail, 'topology.degree');
  }
}

function adjacency(size: number, ends: Ends) {
  const sets = Array.from({ length: size }, () => new Set<number>());
  const join = (a: number, b: number) => {
    sets[a].add(b);
    sets[b].add(a);
  };
  for (let i = 0; i < ends.length; i += 2) join(ends[i], ends[i + 1]);
  return {
    degree: (a: number) => sets[a].size,
    canJoin: (a: number, b: number) => a !== b && !sets[a].has(b),
    /** Moves the end stored at `ends[at]` to another agent. */
    move(at: number, to: number) {
      const [stays, leaves] = [ends[at ^ 1], ends[at]];
      sets[stays].delete(leaves);
      sets[leaves].delete(stays);
      join(stays, (ends[at] = to));
    },
  };
}

/** Watts and Strogatz: a ring lattice, each edge's far end moved with probability p. */
export async function smallWorld(
  size: number,
  { degree, p }: { degree: number; p: number },
  random: Random,
  maybeYield: MaybeYield,
): Promise<Ends> {
  if (degree % 2 === 1) {
    const detail = 'must be even: each agent starts with half of it on either side.';
    throw new InputError(detail, 'topology.degree');
  }
  checkDegree(size, degree);
  const ends = circulant(size, degree / 2);
  const graph = adjacency(size, ends);
  for (let i = 0; i < ends.length; i += 2) {
    if (i % YIELD_EVERY === 0) await maybeYield();
    if (random.uniform() >= p || graph.degree(ends[i]) === size - 1) continue;
    let to = random.integer(size);
    while (!graph.canJoin(ends[i], to)) to = random.integer(size);
    graph.move(i + 1, to);
  }
  return ends;
}

function checkRegular(size: number, degree: number): void {
  checkDegree(size, degree);
  const fault =
    (size * degree) % 2 === 1
      ? `no graph gives ${size} agents a degree of ${degree} each: one of the two must be even.`
      : degree < 2 && size > degree + 1
        ? `a degree of ${degree} cannot connect ${size} agents: use 2 or more.`
        : undefined;
  if (fault) throw new InputError(fault, 'topology.degree');
}

/** Shuffles a lattice by switching pairs of edges, which unlike pairing stubs never gets stuck. */
export async function regular(
  size: number,
  degree: number,
  random: Random,
  maybeYield: MaybeYield,
): Promise<Ends> {
  checkRegular(size, degree);
  const order = Array.from({ length: size }, (_, k) => k);
  for (let k = size - 1; k > 0; k--) {
    const l = random.integer(k + 1);
    [order[k], order[l]] = [order[l], order[k]];
  }
  const start = circulant(size, Math.floor(degree / 2));
  if (degree % 2 === 1) for (let k = 0; k < size / 2; k++) start.push(k, k + size / 2);
  const ends = start.map((k) => order[k]);
  // The only connected graph of degree 2 is a ring, and switches would break it up.
  if (degree <= 2 || degree === size - 1) return ends;
  const graph = adjacency(size, ends);
  for (let tries = 0; tries < 3 * ends.length; tries++) {
    if (tries % YIELD_EVERY === 0) await maybeYield();
    const [i, j] = [random.integer(ends.length), random.integer(ends.length)];
    const [a, b] = [ends[i], ends[j]];
    if (!graph.canJoin(ends[i ^ 1], b) || !graph.canJoin(ends[j ^ 1], a)) continue;
    graph.move(i, b);
    graph.move(j, a);
  }
  return ends;
}
