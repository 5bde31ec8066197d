/** How the agents' images come to one scale. */
import type { ShardSummary } from '../../core/data/table-types.js';

type About = ShardSummary['array'];

/** White, as bits, bytes and 16-bit images have it. */
const WHITES = [1, 255, 65_535];

/** What takes the pixels to [0, 1]. Images with negative pixels have been normalized already. */
export function whiteOf(arrays: About[]): number | undefined {
  if (arrays.some((it) => it!.range![0] < 0)) return undefined;
  const greatest = arrays.reduce((most, it) => Math.max(most, it!.range![1]), 0);
  return WHITES.find((white) => greatest <= white) ?? greatest;
}

export const describeArray = ({ shape, range }: NonNullable<About>) =>
  `${range ? 'images' : 'rows'} of ${shape.join(' × ') || 1}`;
