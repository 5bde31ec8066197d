/** A run's curve as points in the units of its axes. */
import type { Scale } from '../../core/metrics/types.js';
import type { RunResult } from '../../core/result.js';
import { finalLevel } from '../../core/statistics/level.js';
import { overSeeds, rangeOf, repeatsOf, type Compared } from '../compared.js';
import { decibels } from '../format.js';
import type { Quantity } from '../quantities.js';
import type { XAxis } from '../x-axes.js';
import { curveAgainst } from './over-seeds.js';
import { stylesOf, type Style } from './style.js';

export interface Series extends Style {
  run: Compared;
}

/** NaN stands for a value that the axis cannot show, and leaves a gap. */
export interface SeriesPoint {
  x: number;
  y: number;
  low: number;
  high: number;
  predicted: number;
  /** The approximate steady state, the same at every point. */
  level: number;
}

export interface CurveView {
  quantity: Quantity;
  x: XAxis;
  logX?: boolean;
  /** By default as the quantity has it. A quantity in dB is logarithmic already. */
  logY?: boolean;
}

/** Style all runs together, and filter after, so that a run looks the same in every figure. */
export function seriesOf(runs: readonly RunResult[]): Series[] {
  return stylesOf(runs).map((style, i) => ({ ...style, run: runs[i] }));
}

export function scaleOf({ quantity, logY }: Pick<CurveView, 'quantity' | 'logY'>) {
  const { scale } = quantity;
  if (scale === 'db' || logY === undefined) return scale;
  return logY ? 'log' : 'linear';
}

/** Its values would flatten all other curves, so the axis does not stretch to hold them. */
export function isOffScale(run: RunResult, view: CurveView): boolean {
  return run.status === 'diverged' || (Boolean(run.oscillating) && scaleOf(view) === 'linear');
}

/** On a logarithmic axis such a lower end would run to the bottom, so only the interval's upper half is drawn. */
export const nearsZero = (low: number | null | undefined, mean: number | null) =>
  low != null && mean !== null && mean > 0 && low < mean / 10;

type Values = Partial<Record<Exclude<keyof SeriesPoint, 'x'>, number | null>>;

function heightsOf(
  { y = null, low, high, predicted, level }: Values,
  scale: Scale,
): Omit<SeriesPoint, 'x'> {
  const placed = (value: number | null | undefined) => {
    if (value == null || (scale !== 'linear' && value <= 0)) return NaN;
    return scale === 'db' ? (decibels(value) as number) : value;
  };
  return {
    y: placed(y),
    low: placed(scale !== 'linear' && nearsZero(low, y) ? y : low),
    high: placed(high),
    predicted: placed(predicted),
    level: placed(level),
  };
}

export function pointsOf(run: RunResult, view: CurveView): SeriesPoint[] {
  const scale = scaleOf(view);
  const curve = curveAgainst(run, view.quantity, view.x);
  if (!curve) return [];
  const { xs, mean, low, high, predicted, level } = curve;
  return mean
    .map((y, i) => ({
      x: xs[i],
      ...heightsOf({ y, low: low[i], high: high[i], predicted: predicted?.[i], level }, scale),
    }))
    .filter(({ x }) => (view.logX ? x > 0 : x >= 0));
}

/** Where a run's curve ends, as the tables give it. */
export function finalPoint(
  run: RunResult,
  view: Pick<CurveView, 'quantity' | 'logY'>,
): Omit<SeriesPoint, 'x'> {
  const { quantity } = view;
  const end = (key: 'mean' | 'low' | 'high' | 'predicted') => (seed: RunResult) => {
    const curve = quantity.of(seed)!;
    return finalLevel(seed, { iterations: curve.iterations, mean: curve[key] ?? [] });
  };
  // Seeds may end at different iterations, so the end of their mean curve is not the mean of their ends.
  const { mean: y, ...band } = overSeeds(run, end('mean'), rangeOf(quantity.name)) ?? {};
  const interval =
    repeatsOf(run).length > 1 ? band : { low: end('low')(run), high: end('high')(run) };
  const predicted = quantity.of(run)!.predicted && overSeeds(run, end('predicted'))?.mean;
  return heightsOf({ y, ...interval, predicted }, scaleOf(view));
}
