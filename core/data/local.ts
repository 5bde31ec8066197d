/** One agent's data and cost, whatever their source. */
import type { Breathe } from '../breathe.js';
import type { Catalogue } from '../catalogue.js';
import type { ExactCost } from '../costs/exact.js';
import {
  expectedLogisticCost,
  expectedSquares,
  meanOverRows,
  withMoments,
} from '../costs/exact.js';
import { rowLoss, type RowLoss } from '../costs/row-loss.js';
import { isFile, isLinearModel, isStream, valuesOf } from '../experiment/types.js';
import type { CostSpec, Data } from '../experiment/types.js';
import { Random } from '../random.js';
import { copy } from '../vector.js';
import { dependsOnRound } from './drift.js';
import { modelStream } from './linear-model.js';
import type { RowStream, TablePlan } from './table-types.js';

/** What defines every agent's cost. Plain JSON. */
export interface Problem {
  seed: number;
  cost: CostSpec;
  data: Data;
  agents: string[];
  /** For a file or a stream, once the agents have agreed on it. */
  table?: TablePlan;
}

export interface LocalData {
  dimension: number;
  width: number;
  loss: RowLoss;
  l2: number;
  truth?: number[];
  /** Where w is a linear model of a table's columns. */
  table?: TablePlan;
  /** A table's rows, or those that stand for a generated cost with no closed form. */
  rows?: Float64Array;
  stream?: RowStream;
  /** Absent for a stream. */
  exact?: ExactCost;
  /** For generated `rows`: whether they, or those of the first `rounds`, depend on the round. */
  drifts?(rounds: number, breathe: Breathe): Promise<boolean>;
  /** Writes a round's rows at `at`. False if a stream does not have them yet. */
  draw(out: Float64Array, at: number, round: number, batch: number, random: Random): boolean;
}

/** Past this, taking the moments costs more than it is likely to save. */
const MOMENTS_DIMENSION = 128;

export const hasClosedForm = ({ data, cost }: Pick<Problem, 'data' | 'cost'>) =>
  isLinearModel(data) && (cost.kind === 'least-squares' || cost.kind === 'logistic');

/** How many generated rows stand for the expectation, where it has no closed form. */
export const referenceRows = (agents: number, width: number) =>
  Math.max(10, Math.min(20_000, Math.floor(2e7 / (agents * width))));

export function shapeOf({ data, table }: Problem, catalogue: Catalogue) {
  return table ?? catalogue.source(data.kind).shape(valuesOf(data));
}

type Source = Pick<LocalData, 'draw' | 'rows' | 'stream' | 'truth' | 'exact' | 'drifts'>;

function fromRows(rows: Float64Array, width: number, inOrder: boolean): Source {
  const count = rows.length / width;
  return {
    rows,
    draw(out, at, round, batch, random) {
      for (let i = 0; i < batch; i++) {
        const row = inOrder ? (round * batch + i) % count : random.integer(count);
        copy(out, at + i * width, rows, row * width, width);
      }
      return true;
    },
  };
}

async function generated(problem: Problem, index: number, catalogue: Catalogue, breathe: Breathe) {
  const { seed, data, agents } = problem;
  const cost = catalogue.cost(problem.cost.kind);
  const { width } = shapeOf(problem, catalogue);
  const open = () =>
    catalogue.source(data.kind).open(valuesOf(data), {
      index,
      agents: agents.length,
      random: modelStream(seed, index),
      target: 'target' in cost ? cost.target : 'none',
    });
  const sampler = open();
  const source: Source = {
    truth: sampler.truth,
    draw(out, at, round, batch, random) {
      for (let i = 0; i < batch; i++) sampler.sample(out, at + i * width, round, random);
      return true;
    },
  };
  if (isLinearModel(data) && hasClosedForm(problem)) {
    const expected = cost.name === 'logistic' ? expectedLogisticCost : expectedSquares;
    return { ...source, exact: expected(data, Float64Array.from(sampler.truth!)) };
  }
  const count = referenceRows(agents.length, width);
  const rows = new Float64Array(count * width);
  const random = new Random([seed, 'reference', index]);
  for (let round = 0; round < count; round++) {
    sampler.sample(rows, round * width, round, random);
    if (round % 256 === 0) await breathe();
  }
  const drifts: Source['drifts'] = (rounds, breathe) =>
    dependsOnRound(open(), { width, count, rounds }, breathe);
  return { ...source, rows, drifts };
}

/** `own` is the agent's share of a table, or its stream. */
export async function localData(
  problem: Problem,
  index: number,
  own: Float64Array | RowStream | undefined,
  catalogue: Catalogue,
  breathe: Breathe,
): Promise<LocalData> {
  const { data } = problem;
  const cost = catalogue.cost(problem.cost.kind);
  const { dimension, width } = shapeOf(problem, catalogue);
  const loss = rowLoss(cost, problem.cost, dimension, width);
  let source: Source;
  if (isStream(data)) {
    const stream = own as RowStream;
    source = {
      stream,
      draw: (out, at, round, batch) => stream.take(round * batch, batch, out, at),
    };
  } else if (isFile(data)) source = fromRows(own as Float64Array, width, data.order === 'file');
  else source = await generated(problem, index, catalogue, breathe);

  let { exact } = source;
  if (source.rows) {
    exact = meanOverRows(loss, source.rows, width);
    const pays = dimension <= Math.min(MOMENTS_DIMENSION, source.rows.length / width);
    if (cost.quadratic && pays) exact = await withMoments(exact, dimension, breathe);
  }
  const { draw, rows, stream, truth, drifts } = source;
  const table = 'target' in cost ? problem.table : undefined;
  return {
    dimension,
    width,
    loss,
    l2: problem.cost.l2,
    draw,
    rows,
    stream,
    truth,
    table,
    exact,
    drifts,
  };
}
