/** A column of names becomes a 0/1 column for each of its values but the first. */
import type { Moments } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import { TABLE_LIMITS } from '../tables/limits.js';
import { both, compareLabels, isCaseMeant, quoted, roughKey, twinsIn } from '../tables/names.js';

export const tooManyValues = (column: string) =>
  new InputError(
    `the column ${quoted(column)} holds more than ${TABLE_LIMITS.categoryValues} different names, which is the limit ` +
      'for a category. List the columns to learn from, without it',
    'data.features',
  );

/** The values of all agents, in order. `asWritten` keeps apart those that look alike. */
export function valuesOf(
  column: string,
  counts: Map<string, number>[],
  asWritten: boolean,
): string[] {
  const values = [...new Set(counts.flatMap((own) => [...own.keys()]))].sort(compareLabels);
  if (values.length > TABLE_LIMITS.categoryValues) throw tooManyValues(column);
  const twins = !asWritten && twinsIn(values, roughKey).find((it) => !isCaseMeant(it));
  if (!twins) return values;
  throw new InputError(
    `the column ${quoted(column)} holds both ${both(twins)}. Spell them alike if they are one value. ` +
      `To keep them apart, add to data: categories: [${JSON.stringify(column)}]`,
    'data.categories',
  );
}

/** Of a column that is 1 in `ones` of its rows. */
export const indicatorMoments = (ones: number, rows: number): Moments => ({
  mean: ones / rows,
  squares: ones * (1 - ones / rows),
});
