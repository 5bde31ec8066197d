export const SAMPLES = 500;
/** Of all the runs of one result, which must fit into a file. */
const ALL_SAMPLES = 500_000;

/** About how many samples each of so many runs has. */
export const samplesFor = (runs: number) => Math.min(SAMPLES, Math.floor(ALL_SAMPLES / runs));

/** Of a camera's path, in the view from above. */
export const PATH_POINTS = 200;

/** Where curves are sampled: 0 to 10, the powers of ten, the last, and evenly in between. */
export function sampledIterations(iterations: number, samples = SAMPLES): number[] {
  const sampled = new Set([iterations]);
  for (let i = 0; i <= 10; i++) sampled.add(i);
  for (let power = 100; power < iterations; power *= 10) sampled.add(power);
  const stride = Math.ceil(iterations / samples);
  for (let i = stride; i < iterations; i += stride) sampled.add(i);
  return [...sampled].filter((i) => i <= iterations).sort((a, b) => a - b);
}

/** Of the `samples`, those nearest to `points` evenly spaced iterations, with the first and the last. */
export function evaluatedIterations(samples: number[], points: number): number[] {
  if (points === 0) return [];
  if (points >= samples.length) return samples;
  const gaps = Math.max(1, points - 1);
  const nearest = (to: number) =>
    samples.reduce((best, it) => (Math.abs(it - to) < Math.abs(best - to) ? it : best));
  const picked = Array.from({ length: gaps + 1 }, (_, i) => nearest((i * samples.at(-1)!) / gaps));
  return [...new Set(picked)];
}
