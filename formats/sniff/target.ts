/** The target of a table whose user named none. */
import { nameKey, quoted } from '../tables/names.js';
import type { Doubt } from './question.js';

const TARGET_NAME =
  /^((true|class) )?(y|labels?|targets?|class|outcome|response)( (true|obs|observed|value|var|variable))?$/;
const REMARKS = /^(notes?|remarks?|comments?|memo|empty|blank|unused|spare|unnamed.*|column \d+)$/;

/** Without a unit in brackets. */
const keyOf = (name = '') => nameKey(name.replace(/[([].*/, '').replace(/[_.-]/g, ' '));

export const isTargetName = (name: string) => TARGET_NAME.test(keyOf(name));

/**
 * What speaks against the `last` column as the target: that it looks like something `other`, the name of one
 * of the `candidates`, or an empty column after it.
 */
export function targetDoubt(
  names: string[],
  candidates: number[],
  last: number,
  other: string | undefined,
  shown: string,
): Doubt | undefined {
  const key = (place: number) => keyOf(names[place]);
  const lastIsNamed = isTargetName(names[last] ?? '');
  const isRival = (place: number) => {
    if (!isTargetName(names[place])) return false;
    const isCoordinate =
      key(place) === 'y' && key(place - 1) === 'x' && (lastIsNamed || key(last) === 'z');
    return !isCoordinate && key(last) !== 'target';
  };
  const doubt = (place: number, why: string): Doubt => ({
    place,
    why: `the target of ${shown} could be ${quoted(names[place])}${why}, or ${quoted(names[last])} as the last column`,
    field: 'target',
  });
  const rival = candidates.find(isRival);
  if (other) {
    const why = `the last column of ${shown}, ${quoted(names[last])}, looks like ${other}`;
    return { place: rival ?? candidates.at(-1) ?? last, why, field: 'target' };
  }
  if (rival !== undefined) return doubt(rival, ' by its name');
  const unfilled = names.findLastIndex((_, place) => place > last && !REMARKS.test(key(place)));
  return unfilled >= 0 && !lastIsNamed ? doubt(unfilled, ', which is empty') : undefined;
}
