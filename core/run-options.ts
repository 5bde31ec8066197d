/** What an algorithm's settings say about rounds and messages. */
import type { Catalogue } from './catalogue.js';
import type { AlgorithmSpec, Experiment, RoundsDelay } from './experiment/types.js';
import { valuesOf } from './experiment/types.js';
import type { WeightedGraph } from './graph/types.js';
import type { Random } from './random.js';

/** One run, with its sweep values applied. */
export interface RunInput {
  experiment: Experiment;
  algorithm: AlgorithmSpec;
  catalogue: Catalogue;
  graph: WeightedGraph;
}

export const mostRounds = (delay?: RoundsDelay) =>
  delay ? (delay.kind === 'constant' ? delay.rounds : delay.max) : 0;

/** The oldest that a neighbour's message can be, in rounds. */
export const largestAge = (spec: AlgorithmSpec) => spec.maxStaleness + mostRounds(spec.linkDelay);

/** The latest that any agent's feedback can be, in rounds. */
export const largestLag = ({ feedbackDelay }: AlgorithmSpec) =>
  Object.values(feedbackDelay?.agents ?? {})
    .map(mostRounds)
    .reduce((a, b) => Math.max(a, b), mostRounds(feedbackDelay));

export function feedbackOf({ feedbackDelay }: AlgorithmSpec, agent: string) {
  const own = feedbackDelay?.agents ?? {};
  return Object.hasOwn(own, agent) ? own[agent] : feedbackDelay;
}

/** d(t) = max(d(t − 1), t − τ(t), 0): never back to an older round. */
export function lateRound(delay: RoundsDelay, round: number, last: number, random: Random): number {
  const rounds = delay.kind === 'constant' ? delay.rounds : random.integer(delay.max + 1);
  return Math.max(last, round - rounds);
}

function declaredExchanges(experiment: Experiment, spec: AlgorithmSpec, catalogue: Catalogue) {
  const { exchanges, on = {} } = catalogue.algorithm(spec.name);
  const context = { proximity: experiment.proximity !== undefined };
  const yields = typeof exchanges === 'number' ? exchanges : exchanges(valuesOf(spec), context);
  return yields + Object.keys(on).length;
}

/** Whether the algorithm sends nothing, and its agents exchange their iterates only for the discrepancy. */
export const measuresOnly = (experiment: Experiment, spec: AlgorithmSpec, catalogue: Catalogue) =>
  hasRegret(experiment, spec, catalogue) && declaredExchanges(experiment, spec, catalogue) === 0;

export const exchangesOf = (experiment: Experiment, spec: AlgorithmSpec, catalogue: Catalogue) =>
  measuresOnly(experiment, spec, catalogue) ? 1 : declaredExchanges(experiment, spec, catalogue);

/** Whether its agents talk over the graph's links. */
export const isLinked = (experiment: Experiment, spec: AlgorithmSpec, catalogue: Catalogue) =>
  !catalogue.algorithm(spec.name).hub && exchangesOf(experiment, spec, catalogue) > 0;

/** The set that a run keeps to, and in which its w° lies. */
export const domainOf = (experiment: Experiment, spec: AlgorithmSpec, catalogue: Catalogue) =>
  catalogue.algorithm(spec.name).accepts?.domain && !spec.ignoreDomain
    ? experiment.domain
    : undefined;

/** Whether it is an online algorithm under proximity constraints. */
export const isOnline = (experiment: Experiment, spec: AlgorithmSpec, catalogue: Catalogue) =>
  experiment.proximity !== undefined &&
  Boolean(catalogue.algorithm(spec.name).accepts?.feedbackDelay);

/** Such a run reports regret and discrepancy, unless its agents may miss rounds or have none in common. */
export const hasRegret = (experiment: Experiment, spec: AlgorithmSpec, catalogue: Catalogue) =>
  isOnline(experiment, spec, catalogue) && !spec.neighbourTimeoutMs && !spec.asynchronous;
