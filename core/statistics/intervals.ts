import type { SteadyState } from '../result.js';

/** P(|T| ≤ √ν tan θ) for Student's T with ν degrees of freedom: a finite series. */
function studentMass(theta: number, freedom: number): number {
  const cos = Math.cos(theta);
  const odd = freedom % 2;
  let sum = 0;
  for (let power = odd, term = odd ? cos : 1; power < freedom; power += 2) {
    sum += term;
    term *= (cos * cos * (power + 1)) / (power + 2);
  }
  return odd ? (2 / Math.PI) * (theta + Math.sin(theta) * sum) : Math.sin(theta) * sum;
}

const quantiles = new Map<number, number>();

/** The t that |T| stays under 95% of the time. */
function student95(freedom: number): number {
  if (!quantiles.has(freedom)) {
    let [low, high] = [0, Math.PI / 2];
    for (let i = 0; i < 55; i++) {
      const middle = (low + high) / 2;
      if (studentMass(middle, freedom) < 0.95) low = middle;
      else high = middle;
    }
    quantiles.set(freedom, Math.sqrt(freedom) * Math.tan(high));
  }
  return quantiles.get(freedom)!;
}

function meanOf(values: ArrayLike<number>): number {
  const count = values.length;
  let sum = 0;
  for (let i = 0; i < count; i++) sum += values[i];
  if (Number.isFinite(sum)) return sum / count;
  let mean = 0;
  for (let i = 0; i < count; i++) mean += values[i] / count;
  return finite(mean);
}

const finite = (x: number) => Math.min(Math.max(x, -Number.MAX_VALUE), Number.MAX_VALUE);

/** Half the width of the mean's 95% interval. */
function margin(values: ArrayLike<number>, mean = meanOf(values)): number {
  const count = values.length;
  let unit = 0;
  for (let i = 0; i < count; i++) unit = Math.max(unit, Math.abs(values[i]));
  if (count < 2 || unit === 0) return 0;
  let squares = 0;
  for (let i = 0; i < count; i++) {
    const deviation = values[i] / unit - mean / unit;
    squares += deviation * deviation;
  }
  return student95(count - 1) * Math.sqrt(squares / (count - 1) / count) * unit;
}

/** The mean of independent values with its 95% interval, by Student's t, within their `range`. One value has no width. */
export function confidence(
  values: ArrayLike<number>,
  [least, most]: readonly number[] = [-Infinity, Infinity],
): { mean: number; low: number; high: number } {
  const mean = meanOf(values);
  const half = margin(values, mean);
  const [low, high] = [finite(mean - half), finite(mean + half)];
  return { mean, low: mean < least ? low : Math.max(least, low), high: Math.min(most, high) };
}

/** A stretch of a run: every trial's MSD at each sample. */
type Stretch = ArrayLike<number>[];

const FEWEST_SAMPLES = 12;
/** With fewer trials, the noise is judged along the curve instead of across them. */
const ENOUGH_TRIALS = 5;
/** A drift is ignored under both of these shares: of the level, and of the way from the start. */
const OF_LEVEL = 0.02;
const OF_WAY = 0.01;
/** Under this share of the curve's peak, or of 1, the MSD is rounding, which wanders. */
const ROUNDING = 1e-22;

function cut<T>(items: T[], parts: number): T[][] {
  const edge = (part: number) => Math.floor((part * items.length) / parts);
  return Array.from({ length: parts }, (_, part) => items.slice(edge(part), edge(part + 1)));
}

const trialMeans = (stretch: Stretch) =>
  Array.from(stretch[0], (_, trial) => meanOf(stretch.map((sample) => sample[trial])));

/** The standard error of a curve's mean, taking what a line leaves of it as AR(1) noise. */
function errorAlong(curve: number[]): number {
  const count = curve.length;
  const mean = meanOf(curve);
  const time = curve.map((_, i) => i - (count - 1) / 2);
  const product = (a: number[], b: number[]) => a.reduce((sum, it, i) => sum + it * b[i], 0);
  const slope = product(curve, time) / product(time, time);
  const noise = curve.map((it, i) => it - mean - slope * time[i]);
  const squares = product(noise, noise);
  if (squares === 0) return 0;
  // A short stretch looks less correlated than it is.
  const seen = product(noise.slice(1), noise) / squares;
  const correlation = Math.min(Math.max(seen + (2 + 4 * seen) / count, 0), 1);
  // A curve that wanders this slowly has no level to give, so its wandering excuses little drift.
  const independent = Math.max(2, (count * (1 - correlation)) / (1 + correlation));
  return Math.sqrt(squares / (count - 2) / independent);
}

const log = (msd: number) => Math.log(Math.max(msd, Number.MIN_VALUE));

/**
 * A stretch's level, the drift from its first half to its second, and that drift's 95% margin. The
 * drift is a log ratio, since trials that blow up or die away lie orders of magnitude apart.
 */
function measure(stretch: Stretch) {
  const halves = cut(stretch, 2);
  const level = meanOf(trialMeans(stretch));
  if (stretch[0].length >= ENOUGH_TRIALS) {
    const [early, late] = halves.map(trialMeans);
    const changes = late.map((it, trial) => log(it) - log(early[trial]));
    return { level, drift: meanOf(changes), noise: margin(changes) };
  }
  // The first half may still hold the bend of the transient, which is no noise.
  const [early, late] = halves.map((half) => half.map((sample) => log(meanOf(sample))));
  return { level, drift: meanOf(late) - meanOf(early), noise: 2.2 * Math.SQRT2 * errorAlong(late) };
}

function levelOf(stretch: Stretch, drift: number) {
  // Trials are independent however slowly each one moves. Too few are cut into batches in time.
  const batches = cut(stretch, Math.ceil(4 / stretch[0].length));
  const msd = meanOf(trialMeans(stretch));
  // Symmetric in dB, since an MSD is positive and skewed. A drift too small to prove may still be
  // real, so the interval is never narrower than it.
  const relative = msd > 0 ? margin(batches.flatMap(trialMeans)) / msd : 0;
  const ratio = Math.exp(Math.max(relative, Math.min(Math.abs(drift), 1)));
  return { msd, low: msd / ratio, high: finite(msd * ratio) };
}

/**
 * The level over the last half of a run, or over its last quarter if the curve flattened only by
 * then; or the verdict that it has none. `perTrial[sample][trial]` is the MSD.
 */
export function steadyState(iterations: number[], perTrial: ArrayLike<number>[]): SteadyState {
  const [half, quarter] = [0.5, 0.75].map((share) => {
    const from = iterations.findIndex((it) => it >= share * iterations.at(-1)!);
    return { fromIteration: iterations[from], stretch: perTrial.slice(from) };
  });
  if (half.stretch.length < FEWEST_SAMPLES) return { settled: false, trend: 'too short' };
  const curve = perTrial.map(meanOf);
  const rounding = ROUNDING * Math.max(1, ...curve);
  const flat = ({ level, drift, noise }: ReturnType<typeof measure>) => {
    if (level <= rounding) return drift >= -Math.LN2;
    const ignored = Math.min(OF_LEVEL, OF_WAY * Math.abs(curve[0] / level - 1));
    return Math.abs(drift) <= Math.max(1.5 * noise, ignored, 1e-12);
  };
  const settled = ({ fromIteration, stretch }: typeof half, drift: number): SteadyState => ({
    settled: true,
    fromIteration,
    ...levelOf(stretch, drift),
  });

  const long = measure(half.stretch);
  if (flat(long)) return settled(half, long.drift);
  if (quarter.stretch.length >= FEWEST_SAMPLES) {
    // A steady fall would leave half the drift here. Noise that only hides it is no flattening.
    const short = measure(quarter.stretch);
    const slowed = Math.abs(short.drift) + short.noise <= Math.abs(long.drift) / 4;
    if (slowed && flat(short)) return settled(quarter, short.drift);
  }
  return { settled: false, trend: long.drift < 0 ? 'falling' : 'rising' };
}
