/** A column of names becomes a 0/1 column for each of its values but the first. */
import type { Moments } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import type { FileData } from '../../core/data/table-schema.js';
import { lineFor } from '../sniff/sniffed.js';
import { TOO_MANY_VALUES } from '../sniff/text-columns.js';
import { TABLE_LIMITS } from '../tables/limits.js';
import {
  both,
  compareLabels,
  isCaseMeant,
  quoted,
  roughKey,
  lookalikesIn,
} from '../tables/names.js';

/** The line that adds a column to those that the user has listed. */
export const listing = (column: string, { categories = [] }: FileData) =>
  lineFor('categories', [...categories, column]);

/** The values of all agents, in order. `asWritten` keeps apart those that look alike. */
export function valuesOf(
  column: string,
  counts: Map<string, number>[],
  asWritten: boolean,
  data: FileData,
): string[] {
  const values = [...new Set(counts.flatMap((own) => [...own.keys()]))].sort(compareLabels);
  if (values.length > TABLE_LIMITS.categoryValues)
    throw new InputError(
      `the column ${quoted(column)} ${TOO_MANY_VALUES.why}. List it in data.ignore, or list the features without it`,
      'data.features',
    );
  const twins = !asWritten && lookalikesIn(values, roughKey).find((it) => !isCaseMeant(it));
  if (!twins) return values;
  throw new InputError(
    `the column ${quoted(column)} holds both ${both(twins)}. Spell them alike if they are one value. ` +
      `To keep them apart, add to data ${listing(column, data)}`,
    'data.categories',
  );
}

/** Of a column that is 1 in `ones` of its rows. */
export const indicatorMoments = (ones: number, rows: number): Moments => ({
  mean: ones / rows,
  squares: ones * (1 - ones / rows),
});
