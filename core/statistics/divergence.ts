/**
 * Whether a run that ended on finite numbers was on its way to none. A sound run rises too, as from w°
 * to its noise floor, under drift or after a cut, but only by a power of time, and within its problem's size.
 */
import { curveNamed } from '../metrics/curves.js';
import type { Curve, RunResult } from '../result.js';

const WELL_ABOVE_DB = 20;
/** Over the second half of a stretch. A bias that builds up as t² gains 7.4 dB there. */
const STEEP_DB = 10;
/** The same for a curve that is still within its problem's size, where t⁴ must pass. */
const GEOMETRIC_DB = 18;
/** The disagreement starts at 0, and no w° gives its size. No sound model's weights come near this. */
const LARGE_DISAGREEMENT = 1e6;

const decibels = (value: number) => 10 * Math.log10(Math.max(value, Number.MIN_VALUE));
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

function cut(values: number[], parts: number): number[][] {
  const edge = (part: number) => Math.floor((part * values.length) / parts);
  return Array.from({ length: parts }, (_, part) => values.slice(edge(part), edge(part + 1)));
}

/** Medians, since an unstable step gives bursts. It must end at new heights, and not on the way down from them. */
function climbs(stretch: number[], above: number): boolean {
  if (stretch.length < 4) return false;
  const quarters = cut(stretch, 4);
  const [, second, third, fourth] = quarters.map(median);
  const end = median(cut(quarters[3], 3)[2]);
  // This far out, a dip between bursts is no recovery.
  if (end >= above + WELL_ABOVE_DB && Math.min(end, fourth) - second >= STEEP_DB && fourth >= third)
    return true;
  return (
    end >= above &&
    fourth > Math.max(...quarters[0], ...quarters[1]) &&
    fourth - second >= STEEP_DB &&
    fourth - third >= (fourth - second) / 4 &&
    end >= (third + fourth) / 2
  );
}

/** By about the same factor in each part of the stretch. */
function growsGeometrically(stretch: number[], above: number): boolean {
  if (stretch.length < 8) return false;
  const levels = cut(stretch, 8).map(median);
  const rise = levels[7] - levels[0];
  const even = levels.slice(1).every((level, i) => level - levels[i] >= rise / 7 / 2);
  return even && rise >= GEOMETRIC_DB && levels[7] >= above;
}

/** Too few points show no shape, so they must all rise, and twice as far. */
function leaps(curve: number[], above: number): boolean {
  const rising = curve.every((it, i) => i === 0 || it > curve[i - 1]);
  return curve.length < 4 && rising && curve.at(-1)! >= above + WELL_ABOVE_DB;
}

/**
 * Why a run counts as diverged, if it does: by its MSD, or else by its loss or its disagreement.
 * `size` is the squared distance that its problem spans.
 */
export function sustainedGrowth(run: RunResult, size: number): string | undefined {
  const known = [
    { name: 'msd', title: 'MSD', scale: size },
    { name: 'loss', title: 'loss', scale: 1 },
    { name: 'disagreement', title: 'disagreement', scale: LARGE_DISAGREEMENT },
  ].flatMap((judged) => {
    const curve = curveNamed(run, judged.name);
    return curve && curve.mean.length >= 2
      ? { ...judged, iterations: curve.iterations, mean: curve.mean }
      : [];
  });
  // A curve of few points leaves the verdict to the next as well.
  const dense = known.findIndex(({ mean }) => mean.length >= 4);
  return known
    .slice(0, dense < 0 ? undefined : dense + 1)
    .map(growthOf)
    .find(Boolean);
}

function growthOf(
  judged: Pick<Curve, 'iterations' | 'mean'> & { name: string; title: string; scale: number },
): string | undefined {
  const { name, title, scale, iterations, mean } = judged;
  const values = mean as number[];
  const last = (share: number) =>
    values.filter((_, i) => iterations[i] >= (1 - share) * iterations.at(-1)!).map(decibels);
  const start = Math.abs(values[0]);
  // Where the first step outweighs the start, noise sets the size, and it builds up with time.
  const noise = values[1] > 2 * start ? (values[1] * iterations.at(-1)!) / iterations[1] : 0;
  const far = decibels(Math.max(start, scale, noise, 1)) + WELL_ABOVE_DB;
  const grows =
    (name === 'loss' && leaps(last(1), decibels(Math.max(start, scale)) + WELL_ABOVE_DB)) ||
    [1, 1 / 2, 1 / 4, 1 / 8].some((share) => climbs(last(share), far)) ||
    (name !== 'disagreement' && growsGeometrically(last(1 / 2), decibels(start) + WELL_ABOVE_DB));
  const [from, to] = [values[0], values.at(-1)!].map((it) => Number(it.toPrecision(3)));
  const shown = (value: number) => (value >= 1e4 ? value.toExponential() : value);
  return grows ? `the ${title} kept growing, from ${shown(from)} to ${shown(to)}` : undefined;
}
