import type { Catalogue } from '../catalogue.js';
import { isLinearModel, type Data } from './spec.js';
import { valuesOf } from '../parameters.js';
import type { CostSpec } from '../experiment/types.js';
import { L1 } from '../objectives/l1.js';
import { biasesOf, layersOf, sizeOf } from '../objectives/layers.js';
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

export const hasClosedForm = ({ data, cost }: Pick<Problem, 'data' | 'cost'>) =>
  isLinearModel(data) && (cost.kind === 'least-squares' || cost.kind === 'logistic');

/** How many generated rows stand for the expectation, where it has no closed form. */
export const referenceRows = (agents: number, width: number) =>
  Math.max(10, Math.min(20_000, Math.floor(2e7 / (agents * width))));

/** M, and the numbers in a row. */
export function shapeOf({ data, cost, table }: Problem, catalogue: Catalogue) {
  if (!table) return catalogue.source(data.kind).shape(valuesOf(data));
  return { dimension: sizeOf(layersOf(cost, table)), width: table.width };
}

/** λ, or 0. A plugin's own parameter of that name is no penalty of ours. */
export const lambdaOf = (cost: CostSpec, catalogue: Catalogue) =>
  catalogue.cost(cost.kind).parameters?.l1 ? 0 : (cost.l1 ?? 0);

/** The places of the intercepts and biases in w, which `l1` leaves out. */
export const biasesIn = ({ cost, table }: Problem) =>
  table ? biasesOf(layersOf(cost, table)) : [];

/** Those that `l2` leaves out. */
export const sparedByL2 = (problem: Problem) => (problem.cost.l2Intercept ? [] : biasesIn(problem));

/** Those of `softmax`, where adding one number to them all changes neither the loss nor a penalty. */
export const shiftableIn = (problem: Problem) =>
  problem.cost.kind === 'softmax' ? sparedByL2(problem) : [];

export function l1Of(problem: Problem, catalogue: Catalogue): L1 | undefined {
  const lambda = lambdaOf(problem.cost, catalogue);
  if (lambda === 0) return undefined;
  return new L1(lambda, shapeOf(problem, catalogue).dimension, biasesIn(problem));
}
