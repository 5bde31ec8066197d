/** The mean of several seeds at equal seconds, bytes or samples, which each seed spends at its own rate. */
import type { RunResult } from '../../core/result.js';
import { bandOver, repeatsOf } from '../compared.js';
import { extent } from '../format.js';
import type { Quantity } from '../quantities.js';
import { xValues, type XAxis } from '../x-axes.js';

type Values = (number | null)[];
type PlacedCurve = Omit<NonNullable<ReturnType<Quantity['of']>>, 'iterations'> & { xs: number[] };

function placed(run: RunResult, quantity: Quantity, x: XAxis): PlacedCurve | undefined {
  const curve = quantity.of(run);
  const xs = curve && xValues(run, x, curve.iterations);
  return xs && { ...curve, xs };
}

/** What a line through the samples shows at each of some rising places within it. */
function readAt(places: number[], xs: number[], values: Values, log: boolean): Values {
  let i = 0;
  return places.map((place) => {
    while (xs[i + 1] <= place) i++;
    const before = values[i];
    const after = values[i + 1];
    if (xs[i] === place) return before;
    if (before == null || after == null) return null;
    const share = (place - xs[i]) / (xs[i + 1] - xs[i]);
    return log && before > 0 && after > 0
      ? before ** (1 - share) * after ** share
      : before * (1 - share) + after * share;
  });
}

/** A mean over seeds ends where the first of them does, since a mean of the others would jump. */
export function curveAgainst(
  run: RunResult,
  quantity: Quantity,
  x: XAxis,
): PlacedCurve | undefined {
  const byIteration = placed(run, quantity, x);
  if (!byIteration?.mean.length || x === 'iterations') return byIteration;
  const seeds = repeatsOf(run).map((seed) => placed(seed, quantity, x)!);
  const inStep = seeds.every(({ xs }) => byIteration.xs.every((_, i) => xs[i] === seeds[0].xs[i]));
  if (inStep) return byIteration;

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
