/** The target of a table whose user named none. */
import { InputError } from '../../core/errors.js';
import { nameKey, quoted } from '../tables/names.js';

const TARGET_NAME =
  /^((true|class) )?(y|labels?|targets?|class|outcome|response)( (true|obs|observed|value|var|variable))?$/;
const REMARKS = /^(notes?|remarks?|comments?|memo|empty|blank|unused|spare|unnamed.*|column \d+)$/;

/** Without a unit in brackets. */
const keyOf = (name = '') => nameKey(name.replace(/[([].*/, '').replace(/[_.-]/g, ' '));

export const isTargetName = (name: string) => TARGET_NAME.test(keyOf(name));

/** The last of the `candidates`, unless its name, another's or an empty column after it speaks against that. */
export function defaultTarget(names: string[], candidates: number[], shown: string): number {
  const last = candidates.at(-1)!;
  const key = (place: number) => keyOf(names[place]);
  const lastIsNamed = isTargetName(names[last] ?? '');
  const isRival = (place: number) => {
    if (place === last || !isTargetName(names[place])) return false;
    const isCoordinate =
      key(place) === 'y' && key(place - 1) === 'x' && (lastIsNamed || key(last) === 'z');
    return !isCoordinate && key(last) !== 'target';
  };
  const refusal = (rival: number, why: string) =>
    new InputError(
      `the target of ${shown} could be ${quoted(names[rival])}${why}, or ${quoted(names[last])} as the last column. Name the target`,
      'data.target',
    );
  const rival = candidates.find(isRival);
  if (rival !== undefined) throw refusal(rival, ' by its name');
  const unfilled = names.findLastIndex((_, place) => place > last && !REMARKS.test(key(place)));
  if (unfilled >= 0 && !lastIsNamed) throw refusal(unfilled, ', which is empty');
  return last;
}
