/** The mean of several seeds at equal seconds, bytes or samples, which each seed spends at its own rate. */
import type { RunResult } from '../../core/result.js';
import { bandOver, readAt, repeatsOf } from '../compared.js';
import { extent } from '../format.js';
import type { Quantity } from '../quantities.js';
import { seenAgainst, xValues, type XAxis } from '../x-axes.js';

type PlacedCurve = NonNullable<ReturnType<Quantity['of']>> & { xs: number[] };

function placed(run: RunResult, quantity: Quantity, x: XAxis): PlacedCurve | undefined {
  const curve = quantity.of(seenAgainst(run, x));
  const xs = curve && xValues(run, x, curve.iterations);
  return xs && { ...curve, xs };
}

/** A mean over seeds ends where the first of them does, since a mean of the others would jump. */
export function curveAgainst(
  run: RunResult,
  quantity: Quantity,
  x: XAxis,
): Omit<PlacedCurve, 'iterations'> | undefined {
  const byIteration = placed(run, quantity, x);
  const repeats = repeatsOf(run);
  if (!byIteration?.mean.length || x === 'iterations' || repeats.length === 1) return byIteration;
  const seeds = repeats.map((seed) => placed(seed, quantity, x)!);
  const isAlike = (key: 'xs' | 'iterations') =>
    seeds.every((seed) => byIteration.xs.every((_, i) => seed[key][i] === seeds[0][key][i]));
  // The mean by iteration has none of the values that the seeds had as they stood.
  const byRound = repeats.every((seed) => seenAgainst(seed, x) === seed);
  if (byRound && isAlike('xs') && isAlike('iterations')) return byIteration;

  const [, start] = extent(seeds.map(({ xs }) => xs[0]));
  const shortest = seeds.reduce((a, b) => (b.xs.at(-1)! < a.xs.at(-1)! ? b : a));
  const places = [...new Set([start, ...shortest.xs])].filter(
    (place) => place >= start && place <= shortest.xs.at(-1)!,
  );
  const over = (key: 'mean' | 'predicted') =>
    bandOver(
      seeds.map((seed) => readAt(places, seed.xs, seed[key]!, quantity.scale !== 'linear')),
      quantity.name,
    );
  return {
    ...byIteration,
    ...over('mean'),
    xs: places,
    predicted: byIteration.predicted && over('predicted').mean.map((it) => it ?? NaN),
  };
}
