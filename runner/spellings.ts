/** What a run says of labels and categories' values that are spelt nearly alike. */
import type { ShardSummary } from '../core/data/table-types.js';
import { listed } from '../core/text.js';
import { labelsOf } from '../formats/shares/labels.js';
import { lookalikesIn, quoted } from '../formats/tables/names.js';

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
