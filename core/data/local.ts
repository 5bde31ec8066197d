/** One agent's rows, whatever their source. */
import type { Catalogue } from '../catalogue.js';
import { extended } from '../extended.js';
import { isFile, isStream, type LinearModelData } from './spec.js';
import { valuesOf } from '../parameters.js';
import type { MaybeYield } from '../maybe-yield.js';
import { Random } from '../random.js';
import { dependsOnRound } from './round-dependence.js';
import { gaussianLaw, modelStream, type GaussianLaw } from './linear-model.js';
import { hasClosedForm, referenceRows, shapeOf, type Problem } from './problem.js';
import { countOf, readRow, type RowSet } from './row-set.js';
import type { RowStream } from './table-types.js';

export interface LocalData {
  width: number;
  truth?: number[];
  /** For `linear-model`, whose rows a kernel can draw from this and the `truth`. */
  gaussian?: GaussianLaw;
  /** A table's rows, or those that stand for a generated cost with no closed form. */
  rows?: RowSet;
  /** How many those are. */
  count?: number;
  /** The places of the table's rows that `draw` gave last. */
  drawn?: Int32Array;
  /** Fills `places` with those that `draw` would give, and copies no row. */
  pick?(places: Int32Array, first: number, random: Random): void;
  stream?: RowStream;
  /** For generated `rows`: whether they, or those of the first `rounds`, depend on the round. */
  drifts?(rounds: number, maybeYield: MaybeYield): Promise<boolean>;
  /**
   * Writes `count` rows of a round at `at`. Rows that are taken in order start with the `first`.
   * False if a stream does not have them yet.
   */
  draw(
    out: Float64Array,
    at: number,
    round: number,
    first: number,
    count: number,
    random: Random,
  ): boolean;
}

/** The agent's share of a table, or its stream. Generated data has neither. */
export type OwnRows = RowSet | RowStream | undefined;

function fromRows(rows: RowSet, width: number, inOrder: boolean): LocalData {
  const all = countOf(rows, width);
  const pick: LocalData['pick'] = (places, first, random) => {
    for (let i = 0; i < places.length; i++)
      places[i] = inOrder ? (first + i) % all : random.integer(all);
  };
  return {
    width,
    rows,
    count: all,
    pick,
    draw(out, at, _round, first, count, random) {
      const drawn =
        this.drawn?.length === count ? this.drawn : (this.drawn = new Int32Array(count));
      pick(drawn, first, random);
      for (let i = 0; i < count; i++) readRow(rows, width, drawn[i], out, at + i * width);
      return true;
    },
  };
}

const fromStream = (stream: RowStream, width: number): LocalData => ({
  width,
  stream,
  draw: (out, at, _round, first, count) => stream.take(first, count, out, at),
});

export async function localData(
  problem: Problem,
  index: number,
  own: OwnRows,
  catalogue: Catalogue,
  maybeYield: MaybeYield,
): Promise<LocalData> {
  const { seed, data, agents } = problem;
  const { width } = shapeOf(problem, catalogue);
  if (isStream(data)) return fromStream(own as RowStream, width);
  if (isFile(data)) return fromRows(own as RowSet, width, data.order === 'file');

  const cost = catalogue.cost(problem.cost.kind);
  const target = 'target' in cost && cost.target !== 'classes' ? cost.target : 'none';
  const open = () =>
    catalogue.source(data.kind).open(valuesOf(data), {
      index,
      agents: agents.length,
      random: modelStream(seed, index),
      target,
    });
  const sampler = open();
  const generated: LocalData = {
    width,
    truth: sampler.truth,
    gaussian:
      data.kind === 'linear-model'
        ? gaussianLaw(data as LinearModelData, { index, target })
        : undefined,
    draw(out, at, round, _first, count, random) {
      for (let i = 0; i < count; i++) sampler.sample(out, at + i * width, round, random);
      return true;
    },
  };
  if (hasClosedForm(problem, catalogue)) return generated;
  const count = referenceRows(agents.length, width);
  const rows = new Float64Array(count * width);
  const random = new Random([seed, 'reference', index]);
  for (let round = 0; round < count; round++) {
    sampler.sample(rows, round * width, round, random);
    if (round % 256 === 0) await maybeYield();
  }
  const drifts: LocalData['drifts'] = (rounds, maybeYield) =>
    dependsOnRound(open(), { width, count, rounds }, maybeYield);
  return extended(generated, { rows, count, drifts });
}
