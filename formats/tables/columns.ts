/** Which of a table's columns an experiment uses. */
import { InputError } from '../../core/errors.js';
import { splitColumnOf } from '../../core/experiment/table-fields.js';
import type { TableData } from '../../core/experiment/table-schema.js';
import type { Cost, GeneralCost } from '../../core/plugin.js';
import { listed, suggestion } from '../../core/text.js';
import { isDate, mayBeRatio, suspectName } from '../sniff/identifiers.js';
import { doubtfulFeature, finder, labelKey, quoted } from './names.js';
import { isMissing } from './numbers.js';
import type { Table } from './table.js';
import { defaultTarget, isTargetName } from '../sniff/target.js';
import { holdsNames } from '../sniff/text-columns.js';

export interface Selection {
  /** A distinct name for each of the table's columns. */
  names: string[];
  /** Places among the table's columns. */
  features: number[];
  target?: number;
  split?: number;
  /** The features' names, which for a general cost are its layout's. */
  columns: string[];
  /** Those of `features` whose values are names, and whether the user said so. */
  categories: Map<number, { declared: boolean }>;
  /** Places that were left out since the first rows have nothing there. */
  empty: number[];
  notes: string[];
}

type Column = string | number;
type Locate = (column: Column, field: string) => number;

function locator(table: Table, shown: string): Locate {
  const { columns } = table;
  const find = finder(columns);
  const repeated = new Set(columns.filter((name, i) => find(name) !== i));
  return (column, field) => {
    const refuse = (why: string) => new InputError(`${shown} ${why}`, `data.${field}`);
    const byName = find(String(column));
    const byNumber = typeof column === 'number' && table.format !== 'libsvm';
    if (byNumber && column <= columns.length) return column - 1;
    if (byName !== undefined) {
      if (!repeated.has(columns[byName])) return byName;
      throw refuse(`has more than one column ${quoted(String(column))}: give its number, from 1`);
    }
    if (byNumber) throw refuse(`has no column ${column}: it has ${columns.length}`);
    const name = String(column);
    if (!table.named) throw refuse(`has no header, so no column ${quoted(name)}: give a number`);
    const all = listed(columns.map(quoted), 20);
    throw refuse(`has no column ${quoted(name)}. It has ${all}.${suggestion(name, columns)}`);
  };
}

function distinctNames(columns: string[]): string[] {
  const taken = new Set<string>();
  return columns.map((name, i) => {
    const place = `column ${i + 1}`;
    if (name === '') return place;
    if (taken.has(name)) return `${name} (${place})`;
    taken.add(name);
    return name;
  });
}

/** `listedPlaces` stand for a layout's columns, in its order. */
function layoutOf(table: Table, cost: GeneralCost, shown: string, listedPlaces?: number[]) {
  const places = listedPlaces ?? (table.named ? undefined : table.columns.map((_, i) => i));
  const pool = places ?? table.columns.map((_, i) => i);
  const find = finder(pool.map((i) => table.columns[i]));
  const fitting = cost.layouts.filter((it) => !places || it.columns.length === places.length);
  for (const { columns } of fitting) {
    const found = columns.map(find);
    if (!found.includes(undefined)) return { columns, features: found.map((i) => pool[i!]) };
    if (places) return { columns, features: places };
  }
  const needs = cost.layouts.map(({ columns }) => columns.join(', ')).join('; or ');
  const has = listed(distinctNames(table.columns), 20);
  throw new InputError(
    `the ${cost.name} cost needs the columns ${needs}. ${shown} has ${has}. ` +
      'List the ones that stand for them, in that order',
    'data.features',
  );
}

/** Why a column is no feature unless it is listed, as its name and its `present` cells show. */
function reasonToLeave(table: Table, place: number, present: string[]) {
  const name = table.columns[place];
  if (name === '' && table.named && place === 0) return { as: 'a row counter', sure: true };
  const dated = present.length > 0 && present.every(isDate);
  const named = suspectName(name, present);
  return dated ? { as: 'a timestamp', sure: Boolean(named) || !present.every(mayBeRatio) } : named;
}

/** `sample` holds the cells of the first rows. */
export function selectColumns(
  table: Table,
  sample: string[][],
  { data, cost }: { data: TableData; cost: Cost },
  shown: string,
): Selection {
  const names = distinctNames(table.columns);
  const locate = locator(table, shown);
  const splitBy = splitColumnOf(data.split);
  const split = splitBy === undefined ? undefined : locate(splitBy, 'split.column');
  let features = data.features?.map((column, i) => locate(column, `features.${i}`));
  const seen = new Set<number>();
  const twice = features?.find((place) => seen.size === seen.add(place).size);
  if (twice !== undefined) {
    throw new InputError(`${quoted(names[twice])} is listed twice`, 'data.features');
  }
  if (!('target' in cost)) {
    return {
      names,
      split,
      categories: new Map(),
      empty: [],
      notes: [],
      ...layoutOf(table, cost, shown, features),
    };
  }

  const told = new Set(data.missingValues?.map(labelKey));
  const presentAt = (place: number) =>
    sample
      .map((cells) => cells[place])
      .filter((cell) => !isMissing(cell) && !(told.size > 0 && told.has(labelKey(cell))));
  const sparse = table.format === 'libsvm';
  const reason = (place: number) =>
    sparse ? undefined : reasonToLeave(table, place, presentAt(place));
  // A stream's first row says little of a named column, and an empty target is no reason to learn another.
  const isEmpty = (place: number) =>
    !sparse &&
    sample.length > 0 &&
    sample.every((cells) => cells[place] === '') &&
    (table.columns[place] === '' || (data.kind === 'file' && !isTargetName(names[place])));
  const places = [...names.keys()];
  const usable = places.filter((place) => !isEmpty(place));

  let target = data.target === undefined ? undefined : locate(data.target, 'target');
  if (target === undefined) {
    const last = usable.at(-1) ?? names.length - 1;
    const doubt = last === split ? 'the split column' : reason(last)?.as;
    if (doubt) {
      const what = `the last column of ${shown}, ${quoted(names[last])}`;
      throw new InputError(`${what}, looks like ${doubt}. Name the target`, 'data.target');
    }
    const others = usable.filter((place) => place !== last && place !== split && !seen.has(place));
    target = defaultTarget(names, [...others, last], shown);
  }
  if (seen.has(target)) {
    throw new InputError(`${quoted(names[target])} is the target, not a feature`, 'data.features');
  }

  const declared = new Set(
    data.kind === 'file'
      ? data.categories?.map((column, i) => locate(column, `categories.${i}`))
      : [],
  );
  const empty = places.filter(
    (place) => isEmpty(place) && (!data.features || (data.target === undefined && place > target)),
  );
  const notes = empty.map((place) => `Left out ${quoted(names[place])}: it is empty.`);
  features ??= usable.filter((place) => {
    if (place === target || place === split) return false;
    const why = declared.has(place) ? undefined : reason(place);
    if (why && !why.sure) throw doubtfulFeature(names[place], why.as);
    if (why)
      notes.push(
        `Left out ${quoted(names[place])}: it looks like ${why.as}. data.features can list it.`,
      );
    return !why;
  });
  const stray = [...declared].find((place) => !features.includes(place));
  if (stray !== undefined)
    throw new InputError(`${quoted(names[stray])} is not a feature`, 'data.categories');

  const categories = features.filter((place) => {
    if (declared.has(place) || sparse || data.kind === 'stream') return declared.has(place);
    const present = presentAt(place);
    // One agent, or the start of a sorted file, may have no other value.
    const onlyNone = sample.length > 0 && sample.every((cells) => /^none$/i.test(cells[place]));
    const verdict = onlyNone || holdsNames(present);
    if (verdict !== undefined) return verdict;
    const some = listed([...new Set(present)].map(quoted), 4);
    throw new InputError(
      `the column ${quoted(names[place])} of ${shown} holds ${some}, which are neither plain numbers nor plainly names. ` +
        'List it here if they are categories. Otherwise write numbers alone, or leave it out of data.features',
      'data.categories',
    );
  });
  return {
    names,
    features,
    target,
    split,
    columns: features.map((i) => names[i]),
    categories: new Map(categories.map((place) => [place, { declared: declared.has(place) }])),
    empty,
    notes,
  };
}
