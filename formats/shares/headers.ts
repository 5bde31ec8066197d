/** Files that must have the same columns, where only some have a header. Places alone do not show which is which. */
import type { ShardSummary, TestSummary } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import { lineFor } from '../sniff/sniffed.js';

/** The files that are `unnamed` are told to take the `header` of the one that is `named`. */
export function needsNames(named: string, header: string[] | undefined, unnamed: string[]) {
  const columns = header ?? ['NAME', 'NAME', '…'];
  const files = Object.fromEntries(unnamed.map((path) => [path, { columns }]));
  return new InputError(
    `${named} has a header, and there is none in ${listed(unnamed)}, so their columns are not matched by place. ` +
      `Give the names in the order of ${listed(unnamed)}. If it is that of ${named}, add to data ${lineFor('files', files)}`,
    'data.columns',
  );
}

export function checkHeaders(summaries: ShardSummary[]): void {
  const named = summaries.find((it) => it.named && it.target !== null);
  const unnamed = new Set(summaries.filter((it) => !it.named).map(({ source }) => source));
  if (named && unnamed.size > 0) throw needsNames(named.source, named.header, [...unnamed]);
}

/** A test file with no header cannot be in the order of two agents' files at once. */
export function checkOrders(tests: TestSummary[], summaries: ShardSummary[]): void {
  const orders = summaries.map(({ places }) => JSON.stringify([places?.target, places?.features]));
  const names = summaries.map(({ columns }) => columns.join().toLowerCase());
  tests.forEach(({ source, byPlace }, k) => {
    const first = tests.findIndex((it) => it.source === source);
    if (!byPlace || (orders[k] === orders[first] && names[k] === names[first])) return;
    throw needsNames(summaries[first].source, summaries[first].header, [source]);
  });
}
