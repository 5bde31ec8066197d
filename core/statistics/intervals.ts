/** 95% intervals for a mean. Every band and every bracket of a table comes from here. */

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
export function student95(freedom: number): number {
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

export function finiteMean(values: ArrayLike<number>): number {
  const count = values.length;
  let sum = 0;
  for (let i = 0; i < count; i++) sum += values[i];
  if (Number.isFinite(sum)) return sum / count;
  let mean = 0;
  for (let i = 0; i < count; i++) mean += values[i] / count;
  return finite(mean);
}

export const finite = (x: number) => Math.min(Math.max(x, -Number.MAX_VALUE), Number.MAX_VALUE);

/** Half the width of the mean's 95% interval. */
export function margin(values: ArrayLike<number>, mean = finiteMean(values)): number {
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

/** The two x with x − 1 − ln x = `deviance`, by Newton's method on ln x from outside. */
function ratiosAt(deviance: number): number[] {
  const root = Math.sqrt(2 * deviance);
  return [root, -root - deviance].map((logarithm) => {
    for (let i = 0; i < 8 && root > 1e-6; i++)
      logarithm -= (Math.expm1(logarithm) - logarithm - deviance) / Math.expm1(logarithm);
    return Math.exp(logarithm);
  });
}

/** The 99% point of χ²₁. */
const WIDEST = 6.635;

/** Half the deviance of a gamma law, for each degree of freedom, from values over their mean. */
export const dispersionOf = (ratios: number[]) =>
  ratios.reduce((sum, it) => sum + (it - 1 - Math.log1p(it - 1)), 0) / (ratios.length - 1);

/** The likelihood-ratio interval for the mean of `count` values from a gamma law. */
export function gammaInterval(
  mean: number,
  dispersion: number,
  count: number,
  freedom = count - 1,
) {
  const t = student95(freedom);
  // Two or three values say little of their scatter, but few errors scatter more than one squared Gaussian.
  const [above, below] = ratiosAt(Math.min(t * t * Math.max(dispersion, 0), WIDEST) / count);
  return { low: mean / above, high: finite(mean / below) };
}

/**
 * For values that are not negative. Errors are skewed: few trials mostly miss the large ones, and then
 * have both too low a mean and too little scatter.
 */
function skewedInterval(values: number[], mean: number): { low: number; high: number } {
  const ratios = values.map((it) => it / mean);
  // A gamma law's dispersion is about half its relative variance. That is larger where tails are heavier.
  const byVariance =
    ratios.reduce((sum, it) => sum + (it - 1) * (it - 1), 0) / (ratios.length - 1) / 2;
  const dispersion = ratios.includes(0) ? byVariance : Math.max(byVariance, dispersionOf(ratios));
  const { low, high } = gammaInterval(mean, dispersion, values.length);
  return { low, high: Math.max(high, mean + margin(values, mean)) };
}

/**
 * The mean of independent values with its 95% interval, within their `range`. It is Student's, unless
 * the range has only a lower end. One value has no width.
 */
export function confidence(
  values: ArrayLike<number>,
  [least, most]: readonly number[] = [-Infinity, Infinity],
): { mean: number; low: number; high: number } {
  const mean = finiteMean(values);
  const half = margin(values, mean);
  if (half > 0 && mean > least && least > -Infinity && most === Infinity) {
    const excesses = Array.from(values, (it) => it - least);
    if (excesses.every((it) => it >= 0)) {
      const { low, high } = skewedInterval(excesses, mean - least);
      return { mean, low: Math.min(mean, least + low), high: finite(Math.max(mean, least + high)) };
    }
  }
  const [low, high] = [finite(mean - half), finite(mean + half)];
  return { mean, low: mean < least ? low : Math.max(least, low), high: Math.min(most, high) };
}
