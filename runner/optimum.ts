/** Finds w°, and the agents' own minimizers, or says why there are none. */
import { expectedIterations } from '../core/experiment/length.js';
import type { Delayed, Setup } from '../formats/agent-data/queries.js';
import { domainOf, hasRegret } from '../core/run-options.js';
import type { Catalogue } from '../core/catalogue.js';
import { pointOf, projectionOn } from '../core/agent/domain.js';
import { localModel, modelStream } from '../core/data/linear-model.js';
import {
  biasesIn,
  costOf,
  hasClosedForm,
  l1Of,
  referenceRows,
  shapeOf,
  shiftableIn,
  sparedByL2,
} from '../core/data/problem.js';
import { InputError } from '../core/errors.js';
import { isOutside } from '../core/experiment/check-points.js';
import {
  driftOf,
  isLinearModel,
  isPerAgent,
  isStream,
  type Experiment,
} from '../core/experiment/types.js';
import type { MaybeYield } from '../core/maybe-yield.js';
import { traitsOf } from '../core/objectives/traits.js';
import { norm } from '../core/solvers/line-search.js';
import { findOptimum, meanCost, type SolverOptions } from '../core/solvers/optimum.js';
import { NoOptimum, OutOfBudget, type Oracle, type Work } from '../core/solvers/types.js';
import { counted } from '../core/text.js';
import { mean } from '../core/vector.js';
import { targetsOf } from '../formats/shares/labels.js';
import { quoted } from '../formats/tables/names.js';
import { askJson, type Backend } from './backend.js';
import { fitsOtherRows, judgeFit } from './fit.js';
import type { RunPlan } from './plan.js';
import type { Prepared } from './prepared.js';
import type { RunRecord } from './record.js';
import { classesOf } from './table-model.js';

/**
 * The multiplications that a solver may hold a start up for: about ten seconds of one core. They are
 * counted and not timed, so that every machine and both engines come to the same verdict.
 */
const SOLVER_BUDGET = 1.2e10;

const shiftsOf = (kind: string) =>
  `${kind} is the same if one vector is added to every class; set cost.l2, say to 0.001`;
const OWN_PENALTY = "the solver takes l1, but not a cost's own penalty";

export function oracleOf(backend: Backend, setup: Setup, delayed?: Delayed): Oracle {
  return async (points, hessian) => {
    const answers = await backend.ask(setup, { kind: 'evaluate', hessian, delayed }, points);
    return answers.map(({ vectors: [[value], gradient, hessian] }) => ({
      value,
      gradient,
      hessian,
    }));
  };
}

/** What decides a run's w°, beside its cost and its data. */
export function optimumKey({ experiment, algorithm, catalogue }: RunPlan) {
  const { start, optimum, truth } = experiment;
  return {
    optimum,
    domain: domainOf(experiment, algorithm, catalogue),
    start: (costOf(experiment, catalogue).shiftInvariant ?? false) && start,
    truth: fitsOtherRows(experiment, catalogue) && [truth],
  };
}

/** Of some coordinates of the agents' mean start. Local minimizers are sought with a sum of 0. */
function startSum(start: Experiment['start'], places: number[], dimension: number): number {
  if (typeof start === 'string') return 0;
  const points = (isPerAgent(start) ? start : [start]).map((it) => pointOf(it, dimension));
  return mean(Float64Array.from(points, (w) => places.reduce((sum, i) => sum + w[i], 0)));
}

/** Why a cost that needs every class has no minimizer on the rows of some agents, though it has `l2`. */
function lackingClass(
  { setup, summaries }: Prepared,
  agents: number[],
  catalogue: Catalogue,
): string | undefined {
  const { cost, table } = setup;
  const classes = classesOf(summaries);
  const applies = costOf(setup, catalogue).needsEveryClass;
  if (!classes || !applies || sparedByL2(setup, catalogue).length === 0) return undefined;
  const present = classes.labels.map((_, c) => agents.some((k) => classes.rows[k][c] > 0));
  const lacking = (what: string) =>
    `no training row is of ${what}, so an intercept falls without end; set cost.l2${cost.l2 > 0 ? '' : ' and cost.l2'}Intercept: true`;
  if (table!.classes) {
    const absent = classes.labels.find((_, c) => !present[c]);
    return absent === undefined ? undefined : lacking(`the class ${quoted(absent)}`);
  }
  const signs = targetsOf(table!, classes.labels)!.filter((_, c) => present[c]);
  if (!signs.includes(1)) return lacking('the positive class');
  return signs.includes(-1) ? undefined : lacking('the negative class');
}

/** Whether a w° that drifts can come near the domain's boundary: within six deviations of its walk. */
function driftsToBoundary(optimum: Float64Array, plans: RunPlan[]): boolean {
  const [{ experiment, algorithm, catalogue }] = plans;
  const domain = domainOf(experiment, algorithm, catalogue);
  const rounds = Math.max(...plans.map(({ experiment }) => expectedIterations(experiment)));
  const deviation = Math.sqrt(driftOf(experiment.data) * rounds);
  if (!domain || deviation === 0) return false;
  const n = optimum.length;
  if (domain.kind === 'ball') return norm(optimum) + deviation * (Math.sqrt(n) + 5) > domain.radius;
  const { project } = projectionOn(domain, n);
  return [-6, 6].some((reach) =>
    project(
      optimum.map((x) => x + reach * deviation),
      0,
    ),
  );
}

/** For the cost of `agents` agents, of all that the problem has. */
function solverOptions(
  { setup, dimension }: Prepared,
  plan: RunPlan,
  agents: number,
): SolverOptions {
  const bounded = plan.experiment.optimum !== 'always';
  const { catalogue } = plan;
  const cost = costOf(setup, catalogue);
  const lambda = setup.cost.l1 ?? 0;
  const places = shiftableIn(setup, catalogue);
  // These curve along an intercept, once it is known that no class is lacking.
  const curves = cost.squaredError ?? cost.needsEveryClass;
  const sum = startSum(plan.experiment.start, places, dimension);
  return {
    agents,
    dimension,
    quadratic: cost.quadratic ?? false,
    l2: setup.cost.l2,
    unheld: curves ? [] : sparedByL2(setup, catalogue),
    gauge: places.length > 0 ? { places, sum } : undefined,
    l1: lambda > 0 ? { lambda, biases: biasesIn(setup, catalogue) } : undefined,
    coordinates: traitsOf(cost).comparable ? setup.table?.coordinates : undefined,
    budget: bounded ? (SOLVER_BUDGET * agents) / setup.agents.length : undefined,
  };
}

/** What generated rows stand for, where a cost has no closed form on them. */
async function referenceOf({ setup }: Prepared, plans: RunPlan[], backend: Backend) {
  const { data, agents } = setup;
  const [{ catalogue }] = plans;
  if (setup.table || hasClosedForm(setup, catalogue)) return { drifts: false, notes: [] };
  const count = referenceRows(agents.length, shapeOf(setup, catalogue).width);
  const rounds = Math.max(...plans.map(({ experiment }) => expectedIterations(experiment)));
  const drifts =
    !isLinearModel(data) &&
    !catalogue.source(data.kind).periodic &&
    (await askJson<boolean>(backend, setup, { kind: 'drifts', rounds })).includes(true);
  const notes = [
    drifts
      ? `There is no MSD and no loss: the rows of ${data.kind} depend on the round, so no one cost or w° holds for a whole run.`
      : `This cost has no closed form on this data, so the loss, batch: full and a fitted w° rest on ${counted(count, 'generated row')} for each agent.`,
  ];
  if (drifts && plans.some(({ experiment }) => experiment.batch === 'full'))
    notes.push(
      `batch: full does not follow the rounds: it pools the rows of the first ${counted(count, 'round')}.`,
    );
  return { drifts, notes };
}

/** As the cost declares, or else as it looks around a point. */
async function isConvex(
  { setup }: Prepared,
  { catalogue }: RunPlan,
  backend: Backend,
  near: Float64Array,
) {
  const ask = () =>
    backend.ask(
      setup,
      { kind: 'check-convex' },
      setup.agents.map(() => near),
    );
  return catalogue.cost(setup.cost.kind).convex ?? (await ask()).every(({ json }) => json);
}

async function localStarts(prepared: Prepared, plans: RunPlan[], backend: Backend) {
  const { setup, dimension } = prepared;
  const { data, cost, seed, agents } = setup;
  const refusal = (why: string) =>
    new InputError(`local needs one minimizer for each agent. ${why}`, 'start');
  const [{ catalogue }] = plans;
  let starts: number[][];
  if (isLinearModel(data) && costOf(setup, catalogue).squaredError && cost.l2 === 0 && !cost.l1) {
    starts = agents.map((_, k) => localModel(data, k, modelStream(seed, k)));
  } else {
    for (const [k, agent] of agents.entries()) {
      const lacking = lackingClass(prepared, [k], catalogue);
      if (lacking) throw refusal(`For agent ${agent}, ${lacking}.`);
    }
    const options = solverOptions(prepared, plans[0], 1);
    const answers = await backend.ask(setup, { kind: 'minimizer', options });
    const k = answers.findIndex(({ json }) => json);
    if (k >= 0) throw refusal(`For agent ${agents[k]}, ${answers[k].json}.`);
    starts = answers.map(({ vectors: [w] }) => [...w]);
  }
  for (const { experiment } of plans) {
    const k = starts.findIndex((start) => isOutside(experiment.domain, start, dimension));
    if (k >= 0) throw refusal(`That of agent ${agents[k]} lies outside the domain.`);
  }
  // JSON, which takes them to the nodes, has no −0.
  return starts.map((start) => start.map((x) => x + 0));
}

/** `plans` are the runs on this problem, and `record` is that of one which is replayed. */
export async function solved(
  agreed: Prepared,
  plans: RunPlan[],
  backend: Backend,
  maybeYield: MaybeYield,
  record?: RunRecord,
): Promise<Prepared> {
  const { setup } = agreed;
  const [first] = plans;
  const prepared = { ...agreed, notes: [...agreed.notes] };
  const without = (why: string) => {
    prepared.notes.push(`There is no w°, and so no MSD: ${why}.`);
    return { ...prepared, noOptimum: why };
  };
  const { kind } = setup.cost;
  const definition = first.catalogue.cost(kind);
  const { convex: declared, quadratic, shiftInvariant } = definition;
  const plugged = first.catalogue.isPlugged('cost', kind);
  const notConvex = `the cost ${kind} is not convex${declared === false ? '' : '. If you know that it is, declare convex: true in it'}`;
  // A replay repeats the run as it was, and does not try a plugin's cost again.
  if (plugged && !record) await backend.ask(setup, { kind: 'check-gradient' });
  const convex =
    record !== undefined ||
    (await isConvex(agreed, first, backend, new Float64Array(agreed.dimension)));
  if (!convex && plans.some((it) => hasRegret(it.experiment, it.algorithm, it.catalogue)))
    throw new InputError(`regret needs a convex cost, and ${notConvex}.`, 'proximity');
  if (isStream(setup.data)) return prepared;

  const { drifts, notes } = await referenceOf(agreed, plans, backend);
  const stale = `The rows of ${setup.data.kind} depend on the round, so the recorded w° and this MSD hold only if they repeat.`;
  prepared.notes.push(...(drifts && record?.optimum ? [stale] : notes));
  prepared.drifts = drifts;
  const local = plans.filter(({ experiment }) => experiment.start === 'local');
  if (local.length > 0 && (drifts || !convex))
    throw new InputError('local needs a convex cost that does not change with the round.', 'start');
  const unsolvable =
    (traitsOf(definition).proximal && OWN_PENALTY) ||
    (shiftInvariant && setup.cost.l2 === 0 && shiftsOf(kind));
  if (local.length > 0 && unsolvable)
    throw new InputError(`local needs one minimizer for each agent, but ${unsolvable}.`, 'start');
  if (local.length > 0) prepared.localStarts = await localStarts(agreed, local, backend);

  const domain = domainOf(first.experiment, first.algorithm, first.catalogue);
  if (record?.optimum) {
    if (isOutside(domain, record.optimum, agreed.dimension))
      prepared.notes.push('The recorded w° lies outside the domain, so the MSD cannot fall to 0.');
    return { ...prepared, optimum: Float64Array.from(record.optimum), fit: record.fit };
  }
  if (drifts || first.experiment.optimum === 'never') return prepared;
  if (record) return without('the recorded run had none');
  if (!convex) return without(notConvex);
  if (unsolvable) return without(unsolvable);
  const lacking = lackingClass(agreed, [...setup.agents.keys()], first.catalogue);
  if (lacking) return without(lacking);
  const works = await askJson<Work>(backend, setup, { kind: 'work' });
  const total = (part: keyof Work) => works.reduce((sum, work) => sum + work[part], 0);
  const options = {
    ...solverOptions(agreed, first, setup.agents.length),
    domain,
    work: { gradient: total('gradient'), hessian: total('hessian') },
  };
  try {
    const oracle = oracleOf(backend, setup);
    const optimum = await findOptimum(oracle, options, maybeYield);
    if (driftsToBoundary(optimum, plans))
      return without("the drift may take it to the domain's boundary. Widen the domain");
    if (!(await isConvex(agreed, first, backend, optimum))) return without(notConvex);
    if (!fitsOtherRows(first.experiment, first.catalogue)) return { ...prepared, optimum };
    const cost = meanCost(oracle, { ...options, budget: undefined }, maybeYield);
    return { ...prepared, ...(await judgeFit(agreed, optimum, cost, first, backend, maybeYield)) };
  } catch (error) {
    if (!(error instanceof NoOptimum)) throw error;
    // A hinge has no curvature, which looks to the solver like columns with no effect.
    const mayHaveKinks = plugged && !quadratic && !(error instanceof OutOfBudget);
    return without(
      mayHaveKinks
        ? `the solver found none for the cost ${kind}. It cannot if the cost has kinks. If it is smooth, then ${error.detail}`
        : error.detail,
    );
  }
}

export function noteOnZeros(
  { setup, optimum, dimension }: Prepared,
  { catalogue }: RunPlan,
): string[] {
  const l1 = l1Of(setup, catalogue);
  if (!l1 || !optimum) return [];
  const all = counted(dimension - biasesIn(setup, catalogue).length, 'coefficient');
  return [
    `With l1 = ${setup.cost.l1}, w° is zero in ${l1.zeros(optimum).toLocaleString('en-US')} of its ${all}.`,
  ];
}
