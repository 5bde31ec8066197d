/** Finds what a table's columns are from its first rows: the target, those to leave out, and the categories. */
import { splitColumnOf } from '../../core/data/table-fields.js';
import { distinctNames, locator, type TableHeader } from '../tables/columns.js';
import { labelKey, quoted } from '../tables/names.js';
import { isMissing, isTotal, mayBeName } from '../tables/numbers.js';
import type { ReadSettings } from '../tables/settings.js';
import type { Table } from '../tables/table.js';
import { identifierIn, identifierByValues } from './identifiers.js';
import { question, type Doubt } from './question.js';
import type { Sniffed } from './sniffed.js';
import { targetDoubt, isTargetName } from './target.js';
import { hasFewValues, kindOf } from './text-columns.js';

export interface RowSample {
  rows: string[][];
  /** The file has no other rows. */
  whole: boolean;
  /** More rows cannot be waited for, as in a stream. */
  live?: boolean;
}

/** The places of columns that were judged by their first rows. A later row may prove that wrong. */
export interface Guesses {
  empty: number[];
  categories: Set<number>;
  /** Numbers with so few values that a word among them may be one more. */
  coded: Set<number>;
}

const looksLike = (as: string) => `it looks like ${as}. data.features can list it.`;
const mayBe = (as: string) => `may be ${as}, or a feature`;

export const noGuesses = (): Guesses => ({ empty: [], categories: new Set(), coded: new Set() });

/** Whether such a name as "average" is in the first column, and not only closes the table. */
function hasMeanAsName(firsts: string[]): boolean {
  const end = firsts.findLastIndex((first) => !isTotal(first));
  return firsts.some((first, i) => mayBeName(first) && (i < end || firsts[i + 1] === first));
}

export function sniffColumns(
  table: TableHeader & Pick<Table, 'declared' | 'numbers'>,
  sample: RowSample,
  given: ReadSettings,
  shown: string,
): Sniffed & { guesses: Guesses } {
  const guesses = noGuesses();
  const { rows, whole, live } = sample;
  const names = distinctNames(table.columns);
  const { placeOf, placesOf, columnAt } = locator(table, shown);
  const split = placeOf(splitColumnOf(given.split), 'split.column');
  const chosen = given.features && placesOf(given.features, 'features');
  const ignored = new Set(chosen ? [] : placesOf(given.ignore, 'ignore'));
  const numeric = new Set(placesOf(given.numeric, 'numeric'));
  const categories = new Set(placesOf(given.categories, 'categories'));

  const missing = new Set(given.missingValues?.map(labelKey));
  const isPresent = (cell: string) =>
    !isMissing(cell) && !(missing.size > 0 && missing.has(labelKey(cell)));
  const totals = given.totals ?? (hasMeanAsName(rows.map(([first]) => first)) ? false : undefined);
  const body = rows.filter(([first]) => !isTotal(first) || (totals === false && mayBeName(first)));
  const presentAt = (place: number) => body.map((cells) => cells[place]).filter(isPresent);
  const identifierAt = (place: number, present: string[]) => {
    const declared = table.declared?.get(place);
    if (declared) return declared === 'a category' ? undefined : { as: declared, sure: true };
    const unnamed = table.named && place === 0 && table.columns[0] === '';
    return identifierIn(unnamed ? undefined : table.columns[place], present);
  };
  // A stream's first row says little of a named column, and an empty target is no reason to learn another.
  const isEmpty = (place: number) =>
    rows.length > 0 &&
    rows.every((cells) => cells[place] === '') &&
    (table.columns[place] === '' || (!live && !isTargetName(names[place])));
  const places = [...names.keys()].filter((place) => !ignored.has(place));
  const isUsable = (place: number) =>
    !isEmpty(place) || numeric.has(place) || categories.has(place);
  const usable = places.filter(isUsable);

  const doubts: Doubt[] = [];
  const listed = new Set(chosen);
  const target =
    placeOf(given.target, 'target') ?? usable.findLast((it) => !isEmpty(it)) ?? names.length - 1;
  if (given.target === undefined) {
    const others = usable.filter((it) => it !== target && it !== split && !listed.has(it));
    const as = target === split ? 'the split column' : identifierAt(target, presentAt(target))?.as;
    const plausible = as ? others.filter((it) => !identifierAt(it, presentAt(it))) : others;
    const doubt = targetDoubt(names, plausible, target, as, shown);
    if (doubt) doubts.push(doubt);
  }

  const notes: string[] = [];
  const leaveOut = (place: number, why: string) => {
    notes.push(`Left out ${quoted(names[place])}: ${why}`);
    ignored.add(place);
  };
  guesses.empty = places.filter(
    (place) => !isUsable(place) && (!chosen || (given.target === undefined && place > target)),
  );
  for (const place of guesses.empty) leaveOut(place, 'it is empty.');

  const candidates =
    chosen ?? usable.filter((it) => ![target, split, doubts.at(0)?.place].includes(it));
  /** Whether it is left out, or asked about. */
  const isIdentifier = (place: number, present: string[]) => {
    let found = identifierAt(place, present);
    if (!found && candidates.length > 1) {
      const values = present.flatMap((cell) => table.numbers.read(cell) ?? []);
      found = identifierByValues(values, place, !table.named && target === 1);
    }
    if (found?.sure) leaveOut(place, looksLike(found.as));
    else if (found) {
      const use = kindOf(present, whole) === 'numbers' ? 'numeric' : 'categories';
      doubts.push({ place, why: mayBe(found.as), use, field: 'features' });
    }
    return found !== undefined;
  };
  for (const place of candidates) {
    if (numeric.has(place) || categories.has(place)) continue;
    const present = presentAt(place);
    if (!chosen && isIdentifier(place, present)) continue;
    if (table.declared?.get(place) === 'a category') categories.add(place);
    if (live || categories.has(place)) continue;
    // One agent, or the start of a sorted file, may have no other value.
    const onlyNone = rows.length > 0 && rows.every((cells) => /^none$/i.test(cells[place]));
    const kind = onlyNone ? 'names' : kindOf(present, whole);
    if (kind === 'names') guesses.categories.add(place);
    else if (kind !== 'numbers') doubts.push({ place, ...kind });
    else if (hasFewValues(present)) guesses.coded.add(place);
  }
  if (doubts.length > 0) throw question(doubts, table, given, shown, live);

  for (const place of guesses.categories) categories.add(place);
  const listOf = (set: Set<number>) => (set.size > 0 ? [...set].map(columnAt) : undefined);
  return {
    settings: {
      target: given.target ?? columnAt(target),
      ignore: chosen ? undefined : listOf(ignored),
      categories: listOf(categories),
      totals: given.totals ?? (categories.has(0) ? totals : undefined),
    },
    notes,
    guesses,
  };
}

/** The same for an array, whose `rows` have only numbers. `features` and `target` are places. */
export function sniffArrayColumns(
  table: TableHeader,
  rows: number[][],
  { features, target }: { features: number[]; target?: number },
  given: ReadSettings,
  shown: string,
): Sniffed {
  const found = features.flatMap((place) => {
    if (features.length === 1 || given.numeric?.includes(place + 1)) return [];
    const values = rows.map((row) => row[place]);
    const identifier = identifierByValues(values, place, target === 1);
    return identifier ? { place, ...identifier } : [];
  });
  const doubts = found
    .filter(({ sure }) => !sure)
    .map(({ place, as }): Doubt => ({ place, why: mayBe(as), use: 'numeric', field: 'features' }));
  if (doubts.length > 0) throw question(doubts, table, given, shown);
  return {
    settings: { ignore: found.map(({ place }) => place + 1) },
    notes: found.map(({ place, as }) => `Left out "column ${place + 1}": ${looksLike(as)}`),
  };
}
