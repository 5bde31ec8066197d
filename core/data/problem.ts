import type { Catalogue } from '../catalogue.js';
import { isLinearModel, valuesOf, type CostSpec, type Data } from '../experiment/types.js';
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

export function shapeOf({ data, table }: Problem, catalogue: Catalogue) {
  return table ?? catalogue.source(data.kind).shape(valuesOf(data));
}
