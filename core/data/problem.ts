import type { Catalogue } from '../catalogue.js';
import { isLinearModel, type Data } from './spec.js';
import { valuesOf } from '../parameters.js';
import type { CostSpec } from '../experiment/types.js';
import type { ClosedForm } from '../objectives/exact.js';
import { generalModel } from '../objectives/general-model.js';
import { L1 } from '../objectives/l1.js';
import { LinearLoss } from '../objectives/linear-loss.js';
import { ModelLoss } from '../objectives/model-loss.js';
import type { RowLoss } from '../objectives/row-loss.js';
import { traitsOf } from '../objectives/traits.js';
import type { Cost } from '../objectives/types.js';
import type { TablePlan } from './table-types.js';

/** What defines every agent's cost. Plain JSON. */
export interface Problem {
  seed: number;
  cost: CostSpec;
  data: Data;
  agents: string[];
  /** For a file or a stream, once the agents have agreed on it. */
  table?: TablePlan;
}

/** The part of a problem, or of an experiment, that decides the shape of w. */
type Posed = Pick<Problem, 'cost' | 'data' | 'table'>;

export const costOf = ({ cost }: Pick<Problem, 'cost'>, catalogue: Catalogue): Cost & ClosedForm =>
  catalogue.cost(cost.kind);

export const hasClosedForm = (problem: Posed, catalogue: Catalogue) =>
  isLinearModel(problem.data) && costOf(problem, catalogue).expected !== undefined;

/** How many generated rows stand for the expectation, where it has no closed form. */
export const referenceRows = (agents: number, width: number) =>
  Math.max(10, Math.min(20_000, Math.floor(2e7 / (agents * width))));

const columnsOf = ({ data, table }: Posed, catalogue: Catalogue) =>
  table ?? catalogue.source(data.kind).shape(valuesOf(data));

/** The cost, set up for the problem's rows. It allocates nothing of the size of w, which may yet be refused. */
export function lossOf(problem: Posed, catalogue: Catalogue): RowLoss {
  const cost = costOf(problem, catalogue);
  const values = valuesOf(problem.cost);
  const { dimension, width } = columnsOf(problem, catalogue);
  const intercept = problem.table?.intercept ?? false;
  if ('layouts' in cost) {
    const shape = { features: width, intercept, classes: 0 };
    return new ModelLoss(generalModel(cost, dimension), values, shape, width);
  }
  if ('slope' in cost)
    return new LinearLoss(cost, values, dimension, intercept ? [dimension - 1] : []);
  const classes = problem.table?.classes?.length ?? (cost.target === 'class' ? 2 : 0);
  return new ModelLoss(cost, values, { features: dimension, intercept, classes }, width);
}

/** M, and the numbers in a row. */
export const shapeOf = (problem: Posed, catalogue: Catalogue) => ({
  dimension: lossOf(problem, catalogue).size,
  width: columnsOf(problem, catalogue).width,
});

/** Names the term of the cost that needs a proximal step, if there is one. */
export function nonSmoothTerm(cost: CostSpec, catalogue: Catalogue): string | undefined {
  if (cost.l1) return 'l1';
  return traitsOf(catalogue.cost(cost.kind)).proximal ? 'prox' : undefined;
}

/** The places of the intercepts and biases in w, which `l1` leaves out. */
export const biasesIn = (problem: Posed, catalogue: Catalogue) => lossOf(problem, catalogue).biases;

/** Those that `l2` leaves out. */
export const sparedByL2 = (problem: Posed, catalogue: Catalogue) =>
  problem.cost.l2Intercept ? [] : biasesIn(problem, catalogue);

/** Gives the places where adding one number to them all changes neither the loss nor a penalty. */
export const shiftableIn = (problem: Posed, catalogue: Catalogue) =>
  costOf(problem, catalogue).shiftInvariant ? sparedByL2(problem, catalogue) : [];

export function l1Of(problem: Problem, catalogue: Catalogue): L1 | undefined {
  const lambda = problem.cost.l1;
  if (!lambda) return undefined;
  const { size, biases } = lossOf(problem, catalogue);
  return new L1(lambda, size, biases);
}
