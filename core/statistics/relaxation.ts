/** How fast a curve forgets: both where it started, and its own noise. */
import { product } from './cycle.js';
import { finiteMean, student95 } from './intervals.js';

function lagged(values: number[], lag: number): number {
  let sum = 0;
  for (let i = lag; i < values.length; i++) sum += values[i] * values[i - lag];
  return sum;
}

export const rootMeanSquare = (values: number[]) => Math.sqrt(lagged(values, 0) / values.length);

/** What their common line leaves of some curves. */
function detrended(curves: number[][]): number[][] {
  const count = curves[0].length;
  const time = curves[0].map((_, i) => i - (count - 1) / 2);
  const mean = finiteMean(curves.map(finiteMean));
  const moments = curves.map((curve) => product(curve, time));
  const slope = finiteMean(moments) / lagged(time, 0);
  return curves.map((curve) => curve.map((it, i) => it - mean - slope * time[i]));
}

/** A stretch without its line seems to hold about so many more independent values than it does. */
const OVERCOUNT = 4;

/**
 * The 95% margin of some curves' mean, by Geyer's initial positive sequence of their autocovariances.
 * Each is known to hold at `most` so many independent values.
 */
export function marginAlong(curves: number[][], most: number) {
  const noise = detrended(curves);
  const count = noise.length * noise[0].length;
  const covariance = (lag: number) => noise.reduce((sum, it) => sum + lagged(it, lag), 0) / count;
  const variance = covariance(0);
  if (!(variance > 0)) return { margin: 0, independent: Infinity };
  let sum = -variance;
  for (let lag = 0; ; lag += 2) {
    const pair = covariance(lag) + covariance(lag + 1);
    if (!(pair > 0)) break;
    sum += 2 * pair;
  }
  const seen = count / Math.max(1, sum / variance) - OVERCOUNT;
  const independent = Math.max(1, Math.min(seen, most * curves.length));
  const error = Math.sqrt(variance / Math.max(1, independent - 1));
  return { margin: student95(Math.ceil(independent)) * error, independent };
}

/** A distance from the level is clear at the first of these many deviations, and unseen under the second. */
const CLEAR = 10;
const VISIBLE = 2;
/** The last of a transient goes more slowly, since an error fades at half the rate of its square. */
const SLOWER = 1.5;

/**
 * The `time` in which a curve's last clear distance from its level shrank by e. The level is its mean
 * from sample `first` on, and `remainder` is the share of that which is still left of the transient.
 */
export function transientOf(iterations: number[], curve: number[], first: number) {
  const level = finiteMean(curve.slice(first));
  const excess = curve.map((it) => it / level - 1);
  const deviation = rootMeanSquare(detrended([excess.slice(first)])[0]);
  const distances = excess.slice(0, first).map(Math.abs);
  const farthest = Math.max(...distances);
  const clear = Math.min(farthest, CLEAR * deviation);
  if (!(farthest > VISIBLE * deviation && clear > 1e-12)) return { time: 0, remainder: 0 };
  const from = distances.findLastIndex((it) => it >= clear);
  const to = excess.findIndex((it, i) => i > from && it / excess[from] <= 1 / Math.E);
  const time = (iterations[to - 1] + iterations[to]) / 2 - iterations[from];
  const left = excess[from] * Math.exp((iterations[from] - iterations[first]) / (SLOWER * time));
  return { time, remainder: (left * SLOWER * time) / (iterations.at(-1)! - iterations[first]) };
}
