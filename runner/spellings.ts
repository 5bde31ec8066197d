/** What a run says of labels and categories' values that are spelt nearly alike. */
import type { ShardSummary } from '../core/data/table-types.js';
import { InputError } from '../core/errors.js';
import { listed } from '../core/text.js';
import { NOT_BY_PLACE } from '../formats/shares/headers.js';
import { labelsOf } from '../formats/shares/labels.js';
import { both, quoted, shortest, lookalikesIn, ZEROS_APART } from '../formats/tables/names.js';

/** Each category's values, over all agents. */
function categoriesOf(summaries: ShardSummary[]): Map<string, string[]> {
  const all = new Map<string, string[]>();
  for (const { categories = {}, columns } of summaries) {
    for (const [place, { counts }] of Object.entries(categories)) {
      const column = columns[Number(place)];
      const values = new Set([...(all.get(column) ?? []), ...counts.map(([value]) => value)]);
      all.set(column, [...values].sort());
    }
  }
  return all;
}

export function notesOnSpellings(summaries: ShardSummary[]): string[] {
  const columns = [
    [summaries[0].target!, labelsOf(summaries)] as const,
    ...categoriesOf(summaries),
  ];
  return columns.flatMap(([column, names]) => {
    const groups = lookalikesIn(names).map((twins) => twins.map(quoted).join(' ≠ '));
    return groups.length > 0
      ? `Values of ${quoted(column)} that look alike are kept apart: ${listed(groups, 4)}.`
      : [];
  });
}

const changed = (what: string, then = 'took them for one') =>
  new InputError(
    `${what} The release that recorded this run ${then}, so this one cannot replay it.`,
    'data',
  );

/** For a record that has `mergedSpellings`. */
export function checkNoneMerged(summaries: ShardSummary[]): void {
  const [labels] = lookalikesIn(labelsOf(summaries));
  if (labels) throw changed(`the labels ${both(labels)} are now told apart.`);
  for (const [column, values] of categoriesOf(summaries)) {
    const [twins] = lookalikesIn(values, shortest);
    if (twins) throw changed(`the values ${both(twins)} of ${quoted(column)} are now told apart.`);
  }
}

/** The same for a note or a refusal about its test file. */
export function checkNoneMergedInTest(message: string): void {
  const upTo = (words: string) => message.slice(0, message.indexOf(words) + words.length);
  if (message.includes(ZEROS_APART)) throw changed(upTo(ZEROS_APART));
  if (message.includes(NOT_BY_PLACE)) throw changed(upTo(NOT_BY_PLACE), 'matched them so');
}
