/** What tuning judges a run by, and the order in which that puts an algorithm's values. */
import { setPath } from '../core/experiment/paths.js';
import type { CurveTarget } from '../core/experiment/types.js';
import { reachedOf } from '../core/metrics/curves.js';
import { onValidationRows } from '../core/metrics/test-scores.js';
import type { Result, RunResult } from '../core/result.js';
import { mean } from '../core/vector.js';
import { finalValue } from './curve-tables.js';
import { QUANTITIES, quantitiesOf, type Quantity } from './quantities.js';
import { isXAxis, X_AXES } from './x-axes.js';

/** One algorithm under one combination of its own values. Its runs differ in the seed, and in any field that all share. */
export interface Candidate {
  label: string;
  /** By the sweep's paths. */
  parameters: Record<string, unknown>;
  repeats: RunResult[];
}

type Measure = (run: RunResult) => number | undefined;

export interface Criterion {
  /** A cost, or the quantity's name. */
  by: string;
  /** Where `by` is a cost, it is the target's. */
  quantity: Quantity;
  /** The test score that the quantity stands in for. */
  replaces?: string;
  rises: boolean;
  /** Whether the target says which way is better. */
  targeted: boolean;
  /** Where the quantity ends. A run that cannot be chosen has none. */
  final: Measure;
  value: Measure;
  /** Where `by` is a cost: how far outside its target a run ends. It is 0 or less inside. */
  miss?: Measure;
}

/** A sweep may give each run its own. */
function targetOf({ experiment: { target } }: Result, run: RunResult): CurveTarget | undefined {
  const own = { target };
  for (const [path, value] of Object.entries(run.parameters))
    if (/^target(\.|$)/.test(path)) setPath(own, path, value);
  return own.target;
}

/** An MSD that ended too near a fitted w° to be reported is better than any that is. */
const endOf = (run: RunResult, quantity: Quantity) =>
  finalValue(run, quantity) ??
  (quantity.name === 'msd' && run.status === 'completed' ? run.msdBelow : undefined);

/** The last value may be inside by luck, so the later half of those since the first touch must be too. */
function missOf(run: RunResult, quantity: Quantity, target: CurveTarget): number | undefined {
  const end = endOf(run, quantity);
  if (end === undefined) return undefined;
  const outside = (value: number) =>
    target.below === undefined ? target.above! - value : value - target.below;
  const values = quantity.of(run)?.mean.filter((it) => it !== null) ?? [];
  const touch = values.findIndex((it) => outside(it) <= 0);
  // A periodic run's final value is a mean already, over whole cycles.
  if (touch < 0 || run.period) return outside(end);
  return Math.max(outside(end), mean(values.slice((touch + values.length) >> 1).map(outside)));
}

const USUAL = ['validationAccuracy', 'validationRmse', 'msd'];

/** By default the first of the usual curves that every run has, or else the loss. Undefined if no run has the curve. */
export function criterionOf(
  result: Result,
  asked?: string,
  highest = false,
): Criterion | undefined {
  const { runs } = result;
  const isCommon = (name: string) =>
    runs.every((run) => QUANTITIES[name].of(run) || run.status === 'failed');
  const by = asked ?? USUAL.find(isCommon) ?? 'loss';
  const target = runs[0] && targetOf(result, runs[0]);
  const named = isXAxis(by) ? target?.curve : by;
  const standIn = named && onValidationRows(named);
  const quantity = quantitiesOf(runs).find(({ name }) => name === (standIn ?? named));
  if (!quantity) return undefined;
  const targeted = named === target?.curve;
  const rises =
    highest ||
    (targeted ? target!.above !== undefined : /accuracy|^zeroCoefficients$/i.test(quantity.name));
  // Iterates that swing can have a low regret, whereas an error shows their swings itself.
  const final: Measure = (run) =>
    (run.oscillating && run.regret) || run.unstable ? undefined : endOf(run, quantity);
  const shared = { quantity, replaces: standIn && named, rises, targeted, final };
  if (!isXAxis(by)) return { ...shared, by: quantity.name, value: final };
  const aimOf = (run: RunResult) => ({ ...targetOf(result, run)!, curve: quantity.name });
  return {
    ...shared,
    by,
    value: (run) => (standIn ? reachedOf(run, aimOf(run)) : run.reached)?.[X_AXES[by].reached],
    miss: (run) => missOf(run, quantity, aimOf(run)),
  };
}

/** Undefined unless every run has a value. */
export function meanOf({ repeats }: Candidate, of: Measure): number | undefined {
  const values = repeats.map(of);
  return values.every((it) => it !== undefined) ? mean(values) : undefined;
}

/** Its cost, if every run reaches the target and their mean ends inside it. */
export function lastingCost(candidate: Candidate, { value, miss }: Criterion): number | undefined {
  return miss && meanOf(candidate, miss)! <= 0 ? meanOf(candidate, value) : undefined;
}

/** A lasting cost comes first. Those that tie in it, or have none, are told apart by where they end, and then by their error. */
export function ranked(all: Candidate[], criterion: Criterion): Candidate[] {
  const { rises, final } = criterion;
  const error: Measure = (run) =>
    finalValue(run, QUANTITIES.msd) ?? finalValue(run, QUANTITIES.loss) ?? 0;
  const keyed = all.flatMap((candidate) => {
    const end = meanOf(candidate, final);
    if (end === undefined) return [];
    const cost = lastingCost(candidate, criterion) ?? Infinity;
    return { candidate, keys: [cost, rises ? -end : end, meanOf(candidate, error)!] };
  });
  const order = (a: number[], b: number[]) =>
    a.reduce((found, key, i) => found || key - b[i] || 0, 0);
  return keyed.sort((a, b) => order(a.keys, b.keys)).map(({ candidate }) => candidate);
}
