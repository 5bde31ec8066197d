/** Whether an algorithm reaches the right point on a network. */
import type { Schedule } from './schema.js';
import type { Topology } from '../graph/schema.js';
import type { NetworkNeed } from '../plugin.js';
import { isRandom, type Phase } from './phases.js';

/** Agents and arcs visited in finding a sequence's long-run weights. */
const WORK = 5e7;

/** The weight that the agents' values had before a mix, from those that they have after it. */
function before(after: Float64Array, { neighbours, weights }: Phase): Float64Array {
  const sums = after.map((share, k) => share * weights.self[k]);
  neighbours.forEach((all, k) =>
    all.forEach((l, j) => (sums[l] += after[k] * weights.neighbours[k][j])),
  );
  return sums;
}

const farthestFromOne = (sums: Float64Array) =>
  sums.reduce((worst, sum, k) => (Math.abs(sum - 1) > Math.abs(sums[worst] - 1) ? k : worst), 0);

/** K times each agent's share in the agents' common value, as a mean over the cycle. */
function longRunWeights(phases: Phase[]): Float64Array {
  const size = phases[0].agents.length;
  const cost = phases.reduce((sum, { edges }) => sum + 100 + size + 2 * edges.length, 0);
  let shares: Float64Array = new Float64Array(size).fill(1);
  for (let work = cost; ; work += cost) {
    const [last, mean] = [shares, new Float64Array(size)];
    for (const phase of phases.toReversed()) {
      shares = before(shares, phase);
      shares.forEach((share, k) => (mean[k] += share / phases.length));
    }
    if (work > WORK || shares.every((share, k) => Math.abs(share - last[k]) < 1e-13)) return mean;
  }
}

/** Whether a rotation of the agents' numbers maps the graph and its weights on to themselves. */
function isCirculant({ neighbours, weights }: Phase): boolean {
  const size = neighbours.length;
  const seenFrom = (k: number) =>
    String(
      neighbours[k]
        .map((l, j) => `${(l - k + size) % size} ${weights.neighbours[k][j].toPrecision(9)}`)
        .sort(),
    );
  const first = seenFrom(0);
  return neighbours.every((_, k) => seenFrom(k) === first);
}

/** How the network falls short of a need, as the end of a sentence. Undefined if it meets it. */
export function shortfall(
  need: NetworkNeed,
  phases: Phase[],
  schedule: Schedule | undefined,
  kind: Topology['kind'],
): string | undefined {
  if (need === 'any') return undefined;
  const [{ agents, arcs, edges }] = phases;
  if (agents.length === 1) return undefined;
  const random = isRandom(schedule);
  if (need === 'undirected') {
    if (arcs) return 'this graph is directed';
    const same = !random && phases.every((it) => String(it.edges) === String(edges));
    return same ? undefined : `the links change under ${schedule!.kind}`;
  }
  if (need === 'balanced' && random && (arcs || schedule!.kind === 'drops'))
    return `under ${schedule!.kind} an arc can be absent without its opposite`;
  // Averages of the columns tell only of independent draws. Symmetry makes agents count alike in any case.
  if (
    schedule?.kind === 'drops' &&
    schedule.meanLength &&
    schedule.rate > 0 &&
    kind !== 'torus' &&
    !isCirculant(phases[0])
  )
    return "under bursts of drops an agent's place in this graph sets how much it counts";

  const ones = new Float64Array(agents.length).fill(1);
  const columns = phases.map((phase) => before(ones, phase));
  const isOff = (sums: Float64Array, by: number) => Math.abs(sums[farthestFromOne(sums)] - 1) > by;
  const i = columns.findIndex((sums) => isOff(sums, 1e-9));
  if (i < 0) return undefined;
  const worst = (sums: Float64Array) => {
    const k = farthestFromOne(sums);
    return [`agent ${agents[k]}`, Number(sums[k].toPrecision(4))];
  };
  if (need === 'balanced' || phases.length === 1) {
    const [agent, sum] = worst(columns[i]);
    return `the column of ${agent} sums to ${sum}${phases.length > 1 ? ` in iteration ${i}` : ''}`;
  }
  // Columns that sum to 1 on average are not enough here: the order of the graphs matters.
  const shares = longRunWeights(phases);
  const [agent, share] = worst(shares);
  return isOff(shares, 1e-6) ? `over this sequence ${agent} counts ${share} times` : undefined;
}
