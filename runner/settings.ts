/** What a run's agents are told: its settings, what is measured in it, and who their neighbours are. */
import { expectedIterations, horizonOf } from '../core/experiment/length.js';
import { domainOf, exchangesOf, hasRegret, measuresOnly } from '../core/run-options.js';
import type { Neighbourhood, RunSettings } from '../core/agent/settings.js';
import { hasClosedForm, nonSmoothTerm, referenceRows } from '../core/data/problem.js';
import { hasClasses } from '../core/data/table-types.js';
import { testRowsOf, type Purpose } from '../core/data/test-rows.js';
import { pointsOf } from '../core/experiment/check-curves.js';
import { isLinearModel, isStream } from '../core/experiment/types.js';
import {
  evaluatedIterations,
  openIterations,
  openlyEvaluated,
  sampledIterations,
  sampledTimes,
  type Spacing,
} from '../core/measurement/sampling.js';
import type { MetricNeed } from '../core/metrics/types.js';
import { LIMITS } from '../core/limits.js';
import { traitsOf } from '../core/objectives/traits.js';
import { arcsIn, isPairwise, isRandom, phasesOf, scheduleIn } from '../core/schedule/phases.js';
import { resolvedTransforms, roundLengthOf } from '../core/transforms/active.js';
import { closingOf } from './period.js';
import type { RunPlan } from './plan.js';
import type { Prepared } from './prepared.js';

/** Numbers that a run's measurements may spend on iterates. Past it the centroid split is null. */
export const VECTOR_BUDGET = 16_000_000;
/** Numbers in the iterates that are kept until the run is evaluated. */
export const EVALUATION_MEMORY = 64_000_000;
/** Multiplications that evaluating may take where the user has not asked for it: a few seconds, or twice the run's own. */
const EVALUATION_WORK = 5e9;

function offered(
  { experiment, algorithm, catalogue }: RunPlan,
  prepared: Prepared,
): Record<MetricNeed, boolean> {
  const { data, truth } = experiment;
  const { setup, summaries, optimum, drifts } = prepared;
  const regret = hasRegret(experiment, algorithm, catalogue);
  const tested = testRowsOf(summaries, setup.holdoutDraws) !== undefined;
  const validated = testRowsOf(summaries, setup.holdoutDraws, 'validation') !== undefined;
  const classes = hasClasses(setup.table);
  const l1 = Boolean(setup.cost.l1);
  return {
    optimum: optimum !== undefined,
    // A local model is the goal only of an agent that need not agree with the others.
    truth: truth !== undefined || (!setup.table && (regret || !isLinearModel(data))),
    regret,
    cost: !isStream(data) && !drifts,
    smooth: !nonSmoothTerm(setup.cost, catalogue),
    l1,
    timeout: Boolean(algorithm.neighbourTimeoutMs),
    testClasses: tested && classes,
    testNumbers: tested && !classes,
    validationClasses: validated && classes,
    validationNumbers: validated && !classes,
  };
}

const applicable = ({ catalogue }: RunPlan, has: Record<MetricNeed, boolean>) =>
  [...catalogue.metrics.values()].filter(({ needs = [] }) => needs.every((need) => has[need]));

/** None where the run has nothing that could be evaluated. */
export function wantedPoints(plan: RunPlan, prepared: Prepared): number {
  const { experiment, catalogue } = plan;
  const has = offered(plan, prepared);
  const applies = applicable(plan, has).some(({ evaluate }) => evaluate);
  // A run that comes too near a fitted w° has no MSD, and is then judged by its loss.
  const exact = has.optimum && !prepared.fit?.error;
  return applies ? pointsOf(experiment, catalogue, exact) : 0;
}

/** Of one weight on one row, where a multiplication in JavaScript is 1. */
function priceOf(
  { catalogue }: RunPlan,
  { setup: { table, cost }, summaries }: Prepared,
  rows: number,
): number {
  const { price: dense, skipsZeros } = traitsOf(catalogue.cost(cost.kind));
  if (!skipsZeros || summaries?.[0].nonzeros === undefined) return dense;
  const entries = summaries.reduce((sum, it) => sum + (it.nonzeros ?? 0), rows);
  return Math.min(dense, (2 * entries) / (rows * table!.dimension));
}

const fittingPoints = ({ experiment }: RunPlan, { setup, dimension }: Prepared) =>
  Math.floor(EVALUATION_MEMORY / (setup.agents.length * experiment.trials * dimension));

/** As many of the points that are wanted as the budgets allow. */
export function affordablePoints(plan: RunPlan, prepared: Prepared): number {
  const { experiment } = plan;
  const { setup, summaries, dimension } = prepared;
  const agents = setup.agents.length;
  const perTrial = experiment.trials * dimension;
  const fitting = fittingPoints(plan, prepared);
  const wanted = Math.min(wantedPoints(plan, prepared), fitting < 2 ? 0 : fitting);
  if (experiment.evaluate) return wanted;
  const generated = hasClosedForm(setup, plan.catalogue) ? 1 : referenceRows(agents, dimension + 1);
  const rows = summaries?.reduce((sum, it) => sum + (it.rows ?? 0), 0) ?? agents * generated;
  const scored = (purpose: Purpose) =>
    testRowsOf(summaries, setup.holdoutDraws, purpose)?.count ?? 0;
  // Both in rows that a model meets. A gradient counts as three.
  const work = 3 * rows + agents * (scored('test') + scored('validation'));
  const { batch } = experiment;
  const training = 3 * expectedIterations(experiment) * (batch === 'full' ? rows : agents * batch);
  const budget = Math.max(
    EVALUATION_WORK / (perTrial * priceOf(plan, prepared, rows)),
    2 * training,
  );
  return Math.min(wanted, Math.max(2, Math.floor(budget / work)));
}

/** Where a run of so many iterations is sampled, and where it is evaluated. */
export function samplingOf(
  {
    plan,
    prepared,
    points,
    spacing,
  }: { plan: RunPlan; prepared: Prepared; points: number; spacing?: Spacing },
  iterations: number,
): Pick<RunSettings, 'samples' | 'evaluated' | 'times'> {
  const { seconds } = plan.experiment;
  if (plan.algorithm.asynchronous) {
    const times = sampledTimes(seconds, plan.samples);
    const samples = [...times.keys()];
    const evaluated = seconds
      ? evaluatedIterations(times, points).map((it) => times.indexOf(it))
      : openlyEvaluated(times, points);
    return { times, samples, evaluated };
  }
  if (spacing === 'open') {
    const samples = openIterations(iterations, plan.samples);
    return { samples, evaluated: openlyEvaluated(samples, points).map((i) => samples[i]) };
  }
  const samples = sampledIterations(iterations, plan.samples, spacing);
  const closing =
    points > 0 && spacing !== 'even'
      ? closingOf(plan, points, fittingPoints(plan, prepared))
      : undefined;
  return { samples, evaluated: evaluatedIterations(samples, points, closing) };
}

/** Whether it runs in rounds until the clock ends it. */
export const hasBudget = ({ experiment, algorithm }: RunPlan) =>
  Boolean(experiment.seconds) && !algorithm.asynchronous;

/** Under a budget, a stale run also ends once its record is full. */
function mostIterations({ experiment, algorithm, catalogue, graph }: RunPlan): number {
  const ages =
    algorithm.maxStaleness &&
    2 * graph.edges.length * exchangesOf(experiment, algorithm, catalogue);
  return Math.min(horizonOf(experiment), Math.floor(LIMITS.record / ages));
}

export function settingsOf(plan: RunPlan, prepared: Prepared, points: number): RunSettings {
  const { experiment, algorithm, catalogue, graph } = plan;
  const { seed, seconds, trials, batch, truth } = experiment;
  const horizon = horizonOf(experiment);
  const spacing = hasBudget(plan) ? 'open' : undefined;
  const { samples, evaluated, times } = samplingOf(
    { plan, prepared, points, spacing },
    mostIterations(plan),
  );
  const vectors =
    (spacing ? plan.samples : samples.length) * graph.agents.length * trials * prepared.dimension <=
    VECTOR_BUDGET;
  const has = offered(plan, prepared);
  const metrics = applicable(plan, has).filter(
    ({ compare, evaluate }) => (vectors || !compare) && (points > 0 || !evaluate),
  );
  const schedule = scheduleIn(experiment);
  const { dimension } = prepared;
  return {
    seed,
    horizon,
    samples,
    times,
    logLimit: times && Math.floor(LIMITS.eventLog / graph.agents.length),
    budgetMs: spacing && 1000 * seconds!,
    trials,
    dimension,
    batch,
    truth,
    algorithm,
    vectors,
    transforms: resolvedTransforms(plan, dimension).map(({ name, parameters }) => ({
      name,
      parameters,
    })),
    roundLength: roundLengthOf(plan),
    directed: graph.arcs && true,
    schedule: isRandom(schedule) ? schedule : undefined,
    edges: isPairwise(schedule) ? graph.edges : undefined,
    evaluated,
    metrics: metrics.map(({ name }) => name),
    exchanges: exchangesOf(experiment, algorithm, catalogue),
    measuresOnly: measuresOnly(experiment, algorithm, catalogue),
    domain: domainOf(experiment, algorithm, catalogue),
    regret: has.regret,
  };
}

/** Each edge's γ, in either direction. */
export function gammasOf({ experiment: { proximity }, graph }: RunPlan) {
  const key = (ends: string[]) => JSON.stringify(ends.toSorted());
  const own = new Map(proximity?.edges.map(({ between, gamma }) => [key(between), gamma]));
  return (k: number, l: number) =>
    (own.size > 0 ? own.get(key([graph.agents[k], graph.agents[l]])) : undefined) ??
    proximity?.gamma ??
    null;
}

/** A hub comes after the agents, and has them all for neighbours. */
export function hubOf({ graph: { agents } }: RunPlan): Neighbourhood {
  const neighbours = agents.map((name, index) => ({
    index,
    name,
    weight: 1 / agents.length,
    gamma: null,
  }));
  return { index: agents.length, name: 'hub', role: 'hub', weight: 0, neighbours };
}

export function neighbourhoodsOf(
  plan: RunPlan,
  hub: Neighbourhood | undefined,
  linked: boolean,
): Neighbourhood[] {
  const { agents, neighbours, weights } = plan.graph;
  const gamma = gammasOf(plan);
  const toHub = hub && [{ index: hub.index, name: hub.name, weight: 1, gamma: null }];
  const { experiment, algorithm, graph } = plan;
  const schedule = scheduleIn(experiment);
  const changing = schedule ?? graph.arcs ?? algorithm.neighbourTimeoutMs;
  const arcs =
    linked && changing ? phasesOf(experiment, graph).map((it) => arcsIn(it, graph)) : undefined;
  // An agent with no links can still sleep.
  const alone =
    schedule?.kind === 'random-agents'
      ? [{ pull: 1, push: 1, inbound: [], outbound: [] }]
      : undefined;
  return agents.map((name, index): Neighbourhood => {
    if (toHub) return { index, name, role: 'client', weight: 0, neighbours: toHub };
    if (!linked) return { index, name, role: 'peer', weight: 1, neighbours: [], phases: alone };
    const around = neighbours[index].map((l, j) => ({
      index: l,
      name: agents[l],
      weight: weights.neighbours[index][j],
      gamma: gamma(index, l),
    }));
    const phases = arcs?.map((byAgent) => byAgent[index]);
    return { index, name, role: 'peer', weight: weights.self[index], neighbours: around, phases };
  });
}
