/** Finds w°, and the agents' own minimizers, or says why there are none. */
import type { Delayed, Setup } from '../agent-data/queries.js';
import { hasRegret } from '../core/agent/lateness.js';
import { localModel, modelStream } from '../core/data/linear-model.js';
import {
  biasesIn,
  hasClosedForm,
  l1Of,
  lambdaOf,
  referenceRows,
  shapeOf,
} from '../core/data/problem.js';
import { InputError } from '../core/errors.js';
import { isOutside } from '../core/experiment/check-points.js';
import { isLinearModel, isStream } from '../core/experiment/types.js';
import type { MaybeYield } from '../core/maybe-yield.js';
import { findOptimum, type SolverOptions } from '../core/solvers/optimum.js';
import { NoOptimum, OutOfBudget, type Oracle, type Work } from '../core/solvers/types.js';
import { counted } from '../core/text.js';
import { askJson, type Backend } from './backend.js';
import type { RunPlan } from './plan.js';
import type { Prepared } from './prepared.js';
import type { RunRecord } from './record.js';

/**
 * The multiplications that a solver may hold a start up for: about ten seconds of one core. They are
 * counted and not timed, so that every machine and both engines come to the same verdict.
 */
const SOLVER_BUDGET = 1.2e10;

const SHIFTS =
  'softmax is the same if one vector is added to every class; set cost.l2, say to 0.001';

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

/** For the cost of `agents` agents, of all that the problem has. */
function solverOptions(
  { setup, dimension }: Prepared,
  plan: RunPlan,
  agents: number,
): SolverOptions {
  const bounded = plan.experiment.optimum !== 'always';
  const lambda = lambdaOf(setup.cost, plan.catalogue);
  return {
    agents,
    dimension,
    quadratic: plan.catalogue.cost(setup.cost.kind).quadratic ?? false,
    l2: setup.cost.l2,
    l1: lambda > 0 ? { lambda, biases: biasesIn(setup) } : undefined,
    coordinates: setup.table?.classes ? undefined : setup.table?.coordinates,
    budget: bounded ? (SOLVER_BUDGET * agents) / setup.agents.length : undefined,
  };
}

/** What generated rows stand for, where a cost has no closed form on them. */
async function referenceOf({ setup }: Prepared, plans: RunPlan[], backend: Backend) {
  const { data, agents } = setup;
  if (setup.table || hasClosedForm(setup)) return { drifts: false, notes: [] };
  const [{ catalogue }] = plans;
  const count = referenceRows(agents.length, shapeOf(setup, catalogue).width);
  const rounds = Math.max(...plans.map(({ experiment }) => experiment.iterations));
  const drifts =
    !isLinearModel(data) &&
    !catalogue.source(data.kind).periodic &&
    (await askJson<boolean>(backend, setup, { kind: 'drifts', rounds })).includes(true);
  const notes = [
    drifts
      ? `There is no MSD and no loss: the rows of ${data.kind} depend on the round, so no one cost or w° holds for a whole run.`
      : `This cost has no closed form on this data, so w°, the loss and batch: full rest on ${counted(count, 'generated row')} for each agent.`,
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
  let starts: number[][];
  if (isLinearModel(data) && cost.kind === 'least-squares' && cost.l2 === 0 && !cost.l1) {
    starts = agents.map((_, k) => localModel(data, k, modelStream(seed, k)));
  } else {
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
  const { convex: declared, quadratic } = first.catalogue.cost(kind);
  const plugged = first.catalogue.isPlugged('cost', kind);
  const notConvex = `the cost ${kind} is not convex${declared === false ? '' : '. If you know that it is, declare convex: true in it'}`;
  // A replay repeats the run as it was, and does not try a plugin's cost again.
  if (plugged && !record) await backend.ask(setup, { kind: 'check-gradient' });
  const convex =
    record !== undefined ||
    (await isConvex(agreed, first, backend, new Float64Array(agreed.dimension)));
  if (!convex && plans.some(({ experiment, algorithm }) => hasRegret(experiment, algorithm)))
    throw new InputError(`regret needs a convex cost, and ${notConvex}.`, 'proximity');
  if (isStream(setup.data)) return prepared;

  const { drifts, notes } = await referenceOf(agreed, plans, backend);
  const stale = `The rows of ${setup.data.kind} depend on the round, so the recorded w° and this MSD hold only if they repeat.`;
  prepared.notes.push(...(drifts && record?.optimum ? [stale] : notes));
  prepared.drifts = drifts;
  const local = plans.filter(({ experiment }) => experiment.start === 'local');
  if (local.length > 0 && (drifts || !convex))
    throw new InputError('local needs a convex cost that does not change with the round.', 'start');
  const shifts = kind === 'softmax' && setup.cost.l2 === 0;
  if (local.length > 0 && shifts)
    throw new InputError(`local needs one minimizer for each agent, but ${SHIFTS}.`, 'start');
  if (local.length > 0) prepared.localStarts = await localStarts(agreed, local, backend);

  if (record?.optimum) return { ...prepared, optimum: Float64Array.from(record.optimum) };
  if (drifts || first.experiment.optimum === 'never') return prepared;
  if (record) return without('the recorded run had none');
  if (!convex) return without(notConvex);
  if (shifts) return without(SHIFTS);
  const works = await askJson<Work>(backend, setup, { kind: 'work' });
  const total = (part: keyof Work) => works.reduce((sum, work) => sum + work[part], 0);
  const options = {
    ...solverOptions(agreed, first, setup.agents.length),
    work: { gradient: total('gradient'), hessian: total('hessian') },
  };
  try {
    const optimum = await findOptimum(oracleOf(backend, setup), options, maybeYield);
    return (await isConvex(agreed, first, backend, optimum))
      ? { ...prepared, optimum }
      : without(notConvex);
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
  const all = counted(dimension - biasesIn(setup).length, 'coefficient');
  return [
    `With l1 = ${setup.cost.l1}, w° is zero in ${l1.zeros(optimum).toLocaleString('en-US')} of its ${all}.`,
  ];
}
