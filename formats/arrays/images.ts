/** How the agents' images come to one scale. */
import type { ShardSummary } from '../../core/data/table-types.js';

type About = NonNullable<ShardSummary['array']>;
type Range = NonNullable<About['range']>;

/** White, as bits, bytes and 16-bit images have it. */
const WHITES = [1, 255, 65_535];
/** Resizing leaves pixels a little past white and black, by up to these shares of white. */
const OVERSHOOT = { white: 0.25, black: 0.1 };
/** Files whose brightest pixels are further apart than this are on two scales. */
const APART = 4;

export const pooledRange = (arrays: About[]): Range =>
  arrays.map(({ range }) => range!).reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])]);

const isNormalized = ([least, greatest]: Range) => least < -OVERSHOOT.black * greatest;

/** What takes the pixels to [0, 1]. Undefined for images that have been centred already. */
export function pixelScale(arrays: About[]): number | undefined {
  const range = pooledRange(arrays);
  const [, greatest] = range;
  if (isNormalized(range)) return undefined;
  // A dark picture in bytes is still in bytes.
  if (greatest > 1 && arrays.every(({ type }) => type === 'u1')) return 255;
  const isNear = (white: number) =>
    greatest <= (1 + OVERSHOOT.white) * white && (white === 1 || greatest >= white / 2);
  return WHITES.find(isNear) ?? greatest;
}

/** A sentence, unless the pixels of two files are on one scale. */
export function whyApart([a, b]: { source: string; range: Range }[]): string | undefined {
  const ratio = a.range[1] / b.range[1];
  if (isNormalized(a.range) === isNormalized(b.range) && !(ratio > APART || ratio < 1 / APART))
    return undefined;
  const [first, second] = [a, b].map(({ range }) =>
    range.map((it) => Number(it.toPrecision(5))).join(' to '),
  );
  return `the pixels of ${a.source} run from ${first}, and those of ${b.source} from ${second}. Save both on one scale.`;
}

export const describeArray = ({ shape, range }: About) =>
  `${range ? 'images' : 'rows'} of ${shape.join(' × ') || 1}`;
