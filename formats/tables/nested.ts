/** Lists and records as columns. They get dotted names, and a list's items are numbered from 1. */
import { checkWidth } from './limits.js';
import type { Cell } from './table.js';

/** Null for a single value. */
export type JsonShape = null | JsonShape[] | Map<string, JsonShape>;

export const DEEPEST = 8;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value?.constructor === Object;

const isAbsent = (value: unknown) => value === undefined || value === null || Number.isNaN(value);

/** The least shape that holds all the `values`. */
export function shapeOf(values: unknown[], shown: string, depth = 0): JsonShape {
  if (depth > DEEPEST) return null;
  const shapeAt = (wholes: object[], key: string | number) =>
    shapeOf(
      wholes.map((whole) => whole[key as keyof object]),
      shown,
      depth + 1,
    );
  const lists = values.filter(Array.isArray);
  if (lists.length > 0) {
    const length = lists.reduce((most, list) => Math.max(most, list.length), 0);
    checkWidth(length, shown);
    return Array.from({ length }, (_, i) => shapeAt(lists, i));
  }
  const records = values.filter(isRecord);
  if (records.length === 0) return null;
  const keys = new Set(records.flatMap(Object.keys));
  return new Map([...keys].map((key) => [key, shapeAt(records, key)]));
}

export function namesOf(shape: JsonShape, name: string): string[] {
  if (shape === null) return [name];
  const parts = Array.isArray(shape) ? shape.map((part, i) => [i + 1, part] as const) : [...shape];
  return parts.flatMap(([key, part]) => namesOf(part, `${name}.${key}`));
}

/** Adds a cell for each of the shape's columns. False if the value has more than those. */
export function flatten(
  value: unknown,
  shape: JsonShape,
  cells: Cell[],
  cellOf: (value: unknown) => Cell,
): boolean {
  if (shape === null) {
    cells.push(cellOf(value));
    return typeof value !== 'object' || !(Array.isArray(value) || isRecord(value));
  }
  if (Array.isArray(shape)) {
    const list = isAbsent(value) ? [] : value;
    if (!Array.isArray(list) || list.length > shape.length) return false;
    return shape.every((part, i) => flatten(list[i], part, cells, cellOf));
  }
  const record = isAbsent(value) ? {} : value;
  if (!isRecord(record) || Object.keys(record).some((key) => !shape.has(key))) return false;
  return [...shape].every(([key, part]) => flatten(record[key], part, cells, cellOf));
}
