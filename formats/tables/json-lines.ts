import { InputError } from '../../core/errors.js';
import { isFiller } from './dialect.js';
import { finder, quoted } from './names.js';
import { Numbers } from './numbers.js';
import { escaped, numberPattern, skimBy } from './skim.js';
import type { Table } from './table.js';

const DEEPEST = 8;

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

function objectOf(text: string): object | undefined {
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

function keysOf(row: object): string[] {
  const keys: string[] = [];
  eachField(row, (name) => keys.push(name));
  return keys;
}

const cellOf = (value: unknown) => (typeof value === 'string' ? value.trim() : String(value ?? ''));

/** For JSON with the keys of `value` in their order, and a `field` for each in turn. */
function patternOf(value: unknown, field: () => string): string {
  if (value === null || typeof value !== 'object') return field();
  const list = Array.isArray(value);
  const items = Object.entries(value).map(
    ([key, item]) => (list ? '' : `${escaped(JSON.stringify(key))}: ?`) + patternOf(item, field),
  );
  return list ? `\\[${items.join(', ?')}\\]` : `\\{${items.join(', ?')}\\}`;
}

/** Whether `eachField` reaches all of it. */
const isShallow = (value: unknown, depth = 0): boolean =>
  value === null ||
  typeof value !== 'object' ||
  (depth <= DEEPEST && Object.values(value).every((item) => isShallow(item, depth + 1)));

/** The columns are the keys of the first lines. With `closed`, a later new key is a fault. */
export function jsonLinesTable(head: string[], closed: boolean, shown: string): Table {
  const lines = head.filter((text) => !isFiller(text));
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
  // Rows are skimmed if they are laid out as this one is.
  const model = sample.find((row) => {
    const own = keysOf(row);
    return keys.every((key, i) => key === own[i] && find(key) === i) && own.length === keys.length;
  });

  return {
    format: 'json-lines',
    columns: named ? keys : keys.map(() => ''),
    named,
    numbers: new Numbers([], '.', '.'),
    notes: [],
    isRow: () => true,
    cells(text) {
      const row = objectOf(text);
      if (!row) return 'it is not a JSON object';
      const cells = keys.map(() => '');
      let stray: string | undefined;
      eachField(row, (key, value) => {
        const place = find(key);
        if (place === undefined) stray = key;
        else cells[place] = cellOf(value);
      });
      if (stray === undefined || !closed) return cells;
      return `its key ${quoted(stray)} is new (data.features lists those to use)`;
    },
    skim(needs, missing) {
      if (!model || !isShallow(model)) return undefined;
      const any = `${numberPattern('.', [])}|"[^"\\\\\\0-\\x1f]*"|true|false|null`;
      const patterns = {
        number: numberPattern('.', missing),
        cell: `(${any})`,
        nothing: `(?:${any})`,
      };
      let place = 0;
      const pattern = patternOf(model, () => patterns[needs[place++]]);
      return skimBy(pattern, (group) => cellOf(JSON.parse(group)));
    },
    cell(text, place) {
      let cell: string | undefined;
      eachField(objectOf(text) ?? {}, (key, value) => {
        if (find(key) === place) cell = cellOf(value);
      });
      return cell;
    },
  };
}
