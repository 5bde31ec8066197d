/** A run's curve as points in the units of its axes. */
import type { RunResult } from '../../core/result.js';
import type { Compared } from '../compared.js';
import { decibels } from '../format.js';
import type { Quantity, XAxis } from '../quantities.js';
import { curveAgainst } from './over-seeds.js';
import { stylesOf, type Style } from './style.js';

export interface Series extends Style {
  run: Compared;
}

/** NaN stands for a value that the axis cannot show, and leaves a gap. */
export interface Point {
  x: number;
  y: number;
  low: number;
  high: number;
  predicted: number;
  /** The approximate steady state, the same at every point. */
  level: number;
}

export interface View {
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

export function scaleOf({ quantity, logY }: Pick<View, 'quantity' | 'logY'>) {
  const { scale } = quantity;
  if (scale === 'db' || logY === undefined) return scale;
  return logY ? 'log' : 'linear';
}

/** Its values would flatten all other curves, so the axis does not stretch to hold them. */
export function isRunaway(run: RunResult, view: View): boolean {
  return run.status === 'diverged' || (Boolean(run.oscillating) && scaleOf(view) === 'linear');
}

/** On a logarithmic axis such a lower end would run to the bottom, so only the interval's upper half is drawn. */
export const nearsZero = (low: number | null | undefined, mean: number | null) =>
  low != null && mean !== null && mean > 0 && low < mean / 10;

export function pointsOf(run: RunResult, view: View): Point[] {
  const scale = scaleOf(view);
  const placed = (value: number | null | undefined) => {
    if (value == null || (scale !== 'linear' && value <= 0)) return NaN;
    return scale === 'db' ? (decibels(value) as number) : value;
  };
  const curve = curveAgainst(run, view.quantity, view.x);
  if (!curve) return [];
  const { xs, mean, low, high, predicted, level } = curve;
  return mean
    .map((value, i) => ({
      x: xs[i],
      y: placed(value),
      low: placed(scale !== 'linear' && nearsZero(low[i], value) ? value : low[i]),
      high: placed(high[i]),
      predicted: placed(predicted?.[i]),
      level: placed(level),
    }))
    .filter(({ x }) => (view.logX ? x > 0 : x >= 0));
}
