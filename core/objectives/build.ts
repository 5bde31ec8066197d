/** Puts an agent's objective together from its cost and its data. */
import type { Catalogue } from '../catalogue.js';
import { modelOfAgent } from '../data/linear-model.js';
import { localData, type OwnRows } from '../data/local.js';
import { hasClosedForm, l1Of, shapeOf, sparedByL2, type Problem } from '../data/problem.js';
import { isSparse, type RowSet } from '../data/row-set.js';
import { driftOf, valuesOf, type CostSpec, type LinearModelData } from '../experiment/types.js';
import type { MaybeYield } from '../maybe-yield.js';
import type { LinearCost } from '../plugin.js';
import { ClassifierLoss } from './classifier-loss.js';
import {
  expectedLogisticCost,
  expectedSquares,
  meanOverRows,
  meanOverStored,
  withMoments,
} from './exact.js';
import { L2 } from './l2.js';
import { layersOf } from './layers.js';
import { Objective, type Parts } from './objective.js';
import { rowLoss } from './row-loss.js';
import { SparseLoss } from './sparse-loss.js';

/** Past this, taking the moments costs more than it is likely to save. */
const MOMENTS_DIMENSION = 128;

async function onRows(
  { cost, rowLoss, dimension, data: { width, count } }: Parts,
  spec: CostSpec,
  rows: RowSet,
  maybeYield: MaybeYield,
): Promise<Partial<Parts>> {
  const inFull = meanOverRows(rowLoss, rows, width);
  const pays = cost.quadratic && dimension <= Math.min(MOMENTS_DIMENSION, count!);
  const moments = pays ? await withMoments(inFull, dimension, maybeYield) : undefined;
  const stored =
    rowLoss instanceof ClassifierLoss
      ? rowLoss.on(rows)
      : isSparse(rows) && new SparseLoss(cost as LinearCost, valuesOf(spec), rows);
  if (!stored) return { exact: inFull, fast: moments };
  const exact = meanOverStored(stored, count!);
  const { work } = stored;
  // Sparse sums of centred rows round otherwise, and a table's iterates should not depend on its format.
  const keepsBits = stored instanceof SparseLoss && isSparse(rows) && rows.centred && !rows.wide;
  const fast = moments ?? (keepsBits ? inFull : exact);
  const evaluate: typeof exact.evaluate = (w, hessian, maybeYield) =>
    (hessian ? (moments ?? exact) : exact).evaluate(w, hessian, maybeYield);
  return { exact, fast: { ...fast, evaluate }, work, stored: keepsBits ? undefined : stored };
}

export async function objectiveOf(
  problem: Problem,
  index: number,
  own: OwnRows,
  catalogue: Catalogue,
  maybeYield: MaybeYield,
): Promise<Objective> {
  const { cost: spec, agents } = problem;
  const cost = catalogue.cost(spec.kind);
  const { dimension, width } = shapeOf(problem, catalogue);
  const data = await localData(problem, index, own, catalogue, maybeYield);
  const table = 'target' in cost ? problem.table : undefined;
  const layers = table && layersOf(spec, table);
  const pooled = problem.table?.pooledRows;
  const parts: Parts = {
    cost,
    dimension,
    data,
    table,
    layers,
    l2: new L2(spec.l2, dimension, sparedByL2(problem)),
    l1: l1Of(problem, catalogue),
    rowLoss:
      'target' in cost && cost.target === 'classes'
        ? new ClassifierLoss(layers!)
        : rowLoss(cost, spec, dimension, width),
    weight: pooled ? (agents.length * data.count!) / pooled : 1,
  };
  if (hasClosedForm(problem)) {
    const expected = cost.name === 'logistic' ? expectedLogisticCost : expectedSquares;
    const own = modelOfAgent(problem.data as LinearModelData, index);
    const [variance, curvature] = [driftOf(own), own.regressorVariance];
    parts.exact = expected(own, Float64Array.from(data.truth!));
    if (variance > 0)
      parts.drift = { variance, curvature, follows: curvature / (curvature + spec.l2) };
  } else if (data.rows) Object.assign(parts, await onRows(parts, spec, data.rows, maybeYield));
  return new Objective(parts);
}
