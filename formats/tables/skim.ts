/**
 * Most rows are plainly written, and one regular expression can vouch for all their numbers in a fraction of the
 * time that converting them takes. It never finds fault with a row: one that it does not match is read in full.
 */

/** What a reader needs of a column: only to know that it holds a usable number, its cell, or nothing. */
export type Need = 'number' | 'cell' | 'nothing';

/** The cells that are needed, in the order of their columns. Undefined for a row that it cannot vouch for. */
export type Skim = (text: string) => string[] | undefined;

/** Past these an expression takes too long to compile, or too much stack to run. */
const MOST = { pattern: 20_000, text: 1_000_000 };

export const escaped = (text: string) =>
  text.replace(/\W/g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`);

/**
 * For numbers that JSON would take, but for the `mark`, and that are well within `LARGEST`. It matches none
 * that could equal one of the `missing`.
 */
export function numberPattern(mark: string, missing: number[]): string {
  const digits = `(?:0|[1-9]\\d{0,14})${mark && `(?:[${mark}]\\d+)?`}`;
  if (missing.length === 0) return `-?${digits}(?:[eE](?:-\\d+|\\+?[0-7]?\\d))?`;
  // Enough nines after the mark round up to the next whole number.
  const wholes = missing.flatMap((it) => [Math.floor(Math.abs(it)), Math.ceil(Math.abs(it)) - 1]);
  return `-?(?!(?:${wholes.map(String).map(escaped).join('|')})\\b)${digits}`;
}

/** `pattern` is for a whole row, and `cellOf` makes a cell of each of its groups. */
export function skimBy(pattern: string, cellOf: (group: string) => string): Skim | undefined {
  if (pattern.length > MOST.pattern) return undefined;
  const row = new RegExp(`^${pattern}$`);
  return (text) => (text.length > MOST.text ? undefined : row.exec(text)?.slice(1).map(cellOf));
}
