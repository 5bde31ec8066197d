/** The graphs that a run goes through in turn, before a random schedule takes any of their arcs away. */
import { InputError } from '../errors.js';
import { LIMITS, within } from '../limits.js';
import type { Topology, WeightRule } from '../graph/schema.js';
import type { Schedule } from './schema.js';
import { arcTest, pullWeights } from '../graph/directed.js';
import { arcsOfHop, hopsOf } from '../graph/fixed.js';
import { Names } from '../graph/names.js';
import { disconnection, simpleGraph, type Ends } from '../graph/simple.js';
import type { Graph, Weights } from '../graph/types.js';
import { symmetricWeights, weightsByDegree } from '../graph/weights.js';
import type { Arcs } from './types.js';

export type Phase = Graph & { weights: Weights };

/** The experiment's schedule, unless it always has every link. */
export function scheduleIn({ schedule }: { schedule?: Schedule | null }): Schedule | undefined {
  if (!schedule || ('p' in schedule && schedule.p === 1)) return undefined;
  return schedule.kind === 'drops' && schedule.rate === 0 ? undefined : schedule;
}

export const isPairwise = (schedule?: Schedule) =>
  schedule?.kind === 'gossip' || schedule?.kind === 'matching';

export const isRandom = (schedule?: Schedule) =>
  schedule !== undefined && schedule.kind !== 'sequence' && schedule.kind !== 'one-peer';

function listedEnds(lists: string[][][], graph: Graph): Ends[] {
  const { agents, arcs } = graph;
  const field = 'schedule.edges';
  within(lists.length * agents.length, LIMITS.scheduled, 'lists × agents', field);
  const names = new Names(graph);
  const all = lists.map((list, i) => list.flatMap((it, n) => names.arc(it, `${field}.${i}.${n}`)));
  const fault = disconnection({ agents, ends: all.flat(), directed: arcs !== undefined });
  if (fault) throw new InputError(`with all these lists together, ${fault}.`, field);
  return all;
}

/** Throws an InputError where the schedule does not suit the topology. */
export function phasesOf(
  experiment: { topology: Topology; weights: WeightRule; schedule?: Schedule | null },
  graph: Phase,
): Phase[] {
  const { topology, weights: rule } = experiment;
  const { agents } = graph;
  const schedule = scheduleIn(experiment);
  const directed = graph.arcs !== undefined;
  const weighed = (ends: Ends): Phase => {
    const phase = simpleGraph({ agents, ends, directed }, []);
    if (directed) return { ...phase, weights: pullWeights(phase) };
    if (rule === 'metropolis' || rule === 'max-degree')
      return { ...phase, weights: symmetricWeights(phase, weightsByDegree(phase, rule)) };
    throw new InputError(
      'a sequence weighs each of its graphs alone, so it needs metropolis or max-degree.',
      'weights',
    );
  };
  if (schedule?.kind === 'sequence') return listedEnds(schedule.edges, graph).map(weighed);
  if (schedule?.kind === 'one-peer') {
    if (topology.kind !== 'exponential')
      throw new InputError('one-peer needs topology.kind: exponential.', 'schedule.kind');
    const hops = hopsOf(agents.length);
    return hops.length > 0 ? hops.map((hop) => weighed(arcsOfHop(agents.length, hop))) : [graph];
  }
  if (!isPairwise(schedule)) return [graph];
  if (directed)
    throw new InputError(
      `${schedule.kind} pairs agents off, so it needs an undirected graph. On this one, use random-links.`,
      'schedule.kind',
    );
  // An agent has one of its edges at most, and the halves of the others stay with it.
  const halves = graph.edges.map(() => 0.5);
  return [{ ...graph, weights: symmetricWeights(graph, halves) }];
}

/** By agent. `topology` has the neighbours that the agents know by their places. */
export function arcsIn(phase: Phase, topology: Graph): Arcs[] {
  const { neighbours, weights, arcs } = phase;
  const leads = arcTest(phase);
  const shares =
    arcs && neighbours.map((all, k) => 1 / (1 + all.filter((l) => leads(k, l)).length));
  return neighbours.map((all, k) => {
    const pull = weights.self[k];
    const own: Arcs = { pull, push: shares?.[k] ?? pull, inbound: [], outbound: [] };
    let j = 0;
    all.forEach((l, i) => {
      j = topology.neighbours[k].indexOf(l, j);
      const pull = weights.neighbours[k][i];
      if (leads(l, k)) own.inbound.push({ j, pull, push: shares?.[l] ?? pull });
      if (!leads(k, l)) return;
      const theirs = arcs ? weights.neighbours[l][neighbours[l].indexOf(k)] : pull;
      own.outbound.push({ j, pull: theirs, push: shares?.[k] ?? pull });
    });
    return own;
  });
}
