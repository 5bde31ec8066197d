import { InputError } from '../../core/errors.js';
import { givenNames } from './columns.js';
import { isFiller } from './dialect.js';
import { finder, quoted } from './names.js';
import { DEEPEST } from './nested.js';
import { Numbers } from './numbers.js';
import { Records } from './records.js';
import type { ReadSettings } from './settings.js';
import type { Cell } from './table.js';
import type { TextTable } from './text-table.js';

type Visit = (name: string, value: unknown) => void;

/** Nested values get dotted names, and list items are numbered from 1. */
function eachField(value: object, visit: Visit, prefix = '', depth = 0): void {
  const list = Array.isArray(value);
  for (const key in value) {
    const item: unknown = value[key as keyof object];
    const name = prefix + (list ? Number(key) + 1 : key);
    if (item === null || typeof item !== 'object') visit(name, item);
    else if (depth < DEEPEST) eachField(item, visit, `${name}.`, depth + 1);
  }
}

export function objectOf(text: string): object | undefined {
  // An error costs far more than this test.
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    // Python writes these words bare. In quotes they spoil only their own cell.
    const mended = text.replace(/(?<=[:,[]\s?)(NaN|-?Infinity)(?=\s?[,\]}])/g, '"$1"');
    return mended === text ? undefined : objectOf(mended);
  }
}

const TEXT_OR_NUMBER = /"(?:[^"\\]|\\.)*"?|-?\d[\d.eE+-]*/g;

/** Whether a cell may have been written as 1.10, which is a label that 1.1 is not. */
const mayEndInZero = (cell: Cell | undefined, text: string) =>
  typeof cell === 'number' && !Number.isInteger(cell) && text.includes(`${cell}0`);

const quoteClosingZeros = (text: string) =>
  text.replace(TEXT_OR_NUMBER, (it) => (/^-?\d+\.\d+0$/.test(it) ? `"${it}"` : it));

function keysOf(row: object): string[] {
  const keys: string[] = [];
  eachField(row, (name) => keys.push(name));
  return keys;
}

export const cellOf = (value: unknown): Cell =>
  typeof value === 'number' ? value : String(value ?? '').trim();

/** The columns are the keys of the first lines. Unless the features are listed, a later new key is a fault. */
export function jsonLinesTable(
  head: string[],
  { features, columns }: ReadSettings,
  shown: string,
): TextTable {
  const lines = head.filter((text) => !isFiller(text));
  if (lines.length === 0) throw new InputError(`${shown} has no rows`);
  const sample = lines.map(objectOf).filter((row) => row !== undefined);
  if (!objectOf(lines[0]) && sample.length <= lines.length / 2) {
    throw new InputError(`${shown} is not JSON Lines, which has one whole object on each line`);
  }
  if (/^\s*\[\s*[[{]/.test(lines[0]) && lines.length === 1) {
    throw new InputError(`${shown} is one JSON list. Write it as JSON Lines, a row on each line`);
  }
  const named = !/^\s*\[/.test(lines[0]);
  // The first row's last key stays last, as it is the default target.
  const opening = keysOf(sample[0]);
  const inOpening = finder(opening);
  const later = new Set(sample.flatMap(keysOf));
  const added = [...later].filter((key) => inOpening(key) === undefined);
  const keys = [...opening.slice(0, -1), ...added, ...opening.slice(-1)];
  const find = finder(keys);
  const names = named ? keys : givenNames(columns, keys.length, shown);

  function cellsOf(text: string): Cell[] | string {
    const row = objectOf(text);
    if (!row) return 'it is not a JSON object';
    const cells = new Array<Cell>(keys.length).fill('');
    let stray: string | undefined;
    eachField(row, (key, value) => {
      const place = find(key);
      if (place === undefined) stray = key;
      else cells[place] = cellOf(value);
    });
    if (stray === undefined || features) return cells;
    return `its key ${quoted(stray)} is new (data.features lists those to use)`;
  }

  function cells(text: string, names: number[] = []): Cell[] | string {
    const found = cellsOf(text);
    const isSpelt = names.some((place) => mayEndInZero(found[place], text));
    return isSpelt ? cellsOf(quoteClosingZeros(text)) : found;
  }

  return {
    format: 'json-lines',
    columns: names ?? keys.map(() => ''),
    named: names !== undefined,
    numbers: new Numbers([], '.', '.'),
    records: () => new Records(shown),
    isRow: () => true,
    cells,
    cell(text, place, names) {
      const found = cells(text, names);
      return typeof found === 'string' ? undefined : found[place];
    },
  };
}
