/** Which of a table's columns an experiment uses, as its settings say. */
import { InputError } from '../../core/errors.js';
import { splitColumnOf } from '../../core/data/table-fields.js';
import type { Cost, GeneralCost } from '../../core/plugin.js';
import { listed, suggestion } from '../../core/text.js';
import { finder, quoted } from './names.js';
import type { ReadSettings } from './settings.js';
import type { Table } from './table.js';

export interface Selection {
  /** A distinct name for each of the table's columns. */
  names: string[];
  /** Places among the table's columns. */
  features: number[];
  target?: number;
  split?: number;
  /** The features' names, which for a general cost are its layout's. */
  columns: string[];
  /** Those of `features` whose values are names. */
  categories: Set<number>;
}

export type ColumnRef = string | number;
export type TableHeader = Pick<Table, 'columns' | 'named' | 'format'>;

export function distinctNames(columns: string[]): string[] {
  const taken = new Set<string>();
  return columns.map((name, i) => {
    const place = `column ${i + 1}`;
    if (name === '') return place;
    if (taken.has(name)) return `${name} (${place})`;
    taken.add(name);
    return name;
  });
}

/** The names that `columns` gives a table that has none. */
export function givenNames(columns: ReadSettings['columns'], width: number, shown: string) {
  if (!Array.isArray(columns)) return undefined;
  if (columns.length === width) return columns;
  const counts = `has ${columns.length} names, and ${shown} has ${width} columns`;
  throw new InputError(counts, 'data.columns');
}

/** Goes between the places of columns and what settings call them. */
export function locator({ columns, named, format }: TableHeader, shown: string) {
  const find = finder(columns);
  const repeated = new Set(columns.filter((name, i) => find(name) !== i));
  function placeOf(column: ColumnRef, field: string): number {
    const refuse = (why: string) => new InputError(`${shown} ${why}`, `data.${field}`);
    const byNumber = typeof column === 'number' && format !== 'libsvm';
    if (byNumber && column <= columns.length) return column - 1;
    const name = String(column);
    const byName = find(name);
    if (byName !== undefined) {
      if (!repeated.has(columns[byName])) return byName;
      throw refuse(`has more than one column ${quoted(name)}: give its number, from 1`);
    }
    // Messages call a column with no name of its own "column 3".
    const byPlace = distinctNames(columns).indexOf(name);
    if (byPlace >= 0) return byPlace;
    if (byNumber) throw refuse(`has no column ${column}: it has ${columns.length}`);
    if (!named) throw refuse(`has no header, so no column ${quoted(name)}: give a number`);
    const all = listed(columns.map(quoted), 20);
    throw refuse(`has no column ${quoted(name)}. It has ${all}.${suggestion(name, columns)}`);
  }
  return {
    placeOf: (column: ColumnRef | undefined, field: string) =>
      column === undefined ? undefined : placeOf(column, field),
    placesOf: (list: ColumnRef[] | undefined, field: string) =>
      (list ?? []).map((column, i) => placeOf(column, `${field}.${i}`)),
    columnAt: (place: number): ColumnRef =>
      columns[place] === '' || repeated.has(columns[place]) ? place + 1 : columns[place],
  };
}

/** `listedPlaces` stand for a layout's columns, in its order. */
function layoutOf(table: TableHeader, cost: GeneralCost, shown: string, listedPlaces?: number[]) {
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

export function selectColumns(
  table: TableHeader,
  settings: ReadSettings,
  cost: Cost,
  shown: string,
): Selection {
  const names = distinctNames(table.columns);
  const { placeOf, placesOf } = locator(table, shown);
  const split = placeOf(splitColumnOf(settings.split), 'split.column');
  const chosen = settings.features && placesOf(settings.features, 'features');
  const seen = new Set<number>();
  const twice = chosen?.find((place) => seen.size === seen.add(place).size);
  if (twice !== undefined)
    throw new InputError(`${quoted(names[twice])} is listed twice`, 'data.features');
  if (!('target' in cost))
    return { names, split, categories: new Set(), ...layoutOf(table, cost, shown, chosen) };

  const ignored = new Set(chosen ? [] : placesOf(settings.ignore, 'ignore'));
  const others = [...names.keys()].filter((place) => !ignored.has(place));
  const target = placeOf(settings.target, 'target') ?? others.at(-1) ?? names.length - 1;
  if (seen.has(target))
    throw new InputError(`${quoted(names[target])} is the target, not a feature`, 'data.features');
  const features = chosen ?? others.filter((place) => place !== target && place !== split);
  const named = placesOf(settings.categories, 'categories');
  const categories = new Set(named.filter((place) => features.includes(place)));
  return { names, features, target, split, columns: features.map((i) => names[i]), categories };
}
