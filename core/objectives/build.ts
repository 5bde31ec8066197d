/** Puts an agent's objective together from its cost and its data. */
import type { Catalogue } from '../catalogue.js';
import { modelOfAgent } from '../data/linear-model.js';
import { localData, type OwnRows } from '../data/local.js';
import { costOf, hasClosedForm, l1Of, lossOf, sparedByL2, type Problem } from '../data/problem.js';
import { isSparse, type RowSet } from '../data/row-set.js';
import { driftOf, type LinearModelData } from '../experiment/types.js';
import { extended } from '../extended.js';
import type { MaybeYield } from '../maybe-yield.js';
import { meanOverRows, meanOverStored, withMoments } from './exact.js';
import { L2 } from './l2.js';
import { Objective, type Parts } from './objective.js';
import { isModel, traitsOf } from './traits.js';

/** Past this, taking the moments costs more than it is likely to save. */
const MOMENTS_DIMENSION = 128;

async function onRows(
  { cost, rowLoss, data: { width, count, pick } }: Parts,
  rows: RowSet,
  maybeYield: MaybeYield,
): Promise<Partial<Parts>> {
  const inFull = meanOverRows(rowLoss, rows, width);
  const stored = rowLoss.on(rows);
  const exact = stored ? meanOverStored(stored, count!) : inFull;
  const pays = cost.quadratic && rowLoss.size <= Math.min(MOMENTS_DIMENSION, count!);
  const moments = pays
    ? await withMoments(isModel(cost) ? exact : inFull, rowLoss.size, maybeYield)
    : undefined;
  if (!stored) return { exact, fast: moments };
  const { work } = stored;
  // Sparse sums of centred rows round otherwise, and a table's iterates should not depend on its format.
  const keepsBits = !isModel(cost) && isSparse(rows) && rows.centred && !rows.wide;
  const fast = moments ?? (keepsBits ? inFull : exact);
  const evaluate: typeof exact.evaluate = (w, hessian, maybeYield) =>
    (hessian ? (moments ?? exact) : exact).evaluate(w, hessian, maybeYield);
  // Generated batches are drawn anew, and not picked from these rows.
  return {
    exact,
    fast: extended(fast, { evaluate }),
    work,
    stored: pick && !keepsBits ? stored : undefined,
  };
}

export async function objectiveOf(
  problem: Problem,
  index: number,
  own: OwnRows,
  catalogue: Catalogue,
  maybeYield: MaybeYield,
): Promise<Objective> {
  const { cost: spec, agents } = problem;
  const cost = costOf(problem, catalogue);
  const rowLoss = lossOf(problem, catalogue);
  const data = await localData(problem, index, own, catalogue, maybeYield);
  const table = 'target' in cost ? problem.table : undefined;
  const pooled = problem.table?.pooledRows;
  const parts: Parts = {
    cost,
    data: traitsOf(cost).comparable ? data : extended(data, { truth: undefined }),
    table,
    l2: new L2(spec.l2, rowLoss.size, sparedByL2(problem, catalogue)),
    penalty: rowLoss.penalty ?? l1Of(problem, catalogue),
    rowLoss,
    weight: pooled ? (agents.length * data.count!) / pooled : 1,
  };
  if (hasClosedForm(problem, catalogue)) {
    const own = modelOfAgent(problem.data as LinearModelData, index);
    const [variance, curvature] = [driftOf(own), own.regressorVariance];
    parts.exact = cost.expected!(own, Float64Array.from(data.truth!));
    if (variance > 0)
      parts.drift = { variance, curvature, follows: curvature / (curvature + spec.l2) };
  } else if (data.rows) Object.assign(parts, await onRows(parts, data.rows, maybeYield));
  return new Objective(parts);
}
