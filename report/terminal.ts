/** Lays text out for a terminal. Everything passes through `plain` here. */
import { plain } from '../core/text.js';
import { shorten, widthOf } from './format.js';
import type { Remarks } from './remarks.js';
import type { Column, ReportTable } from './table.js';

const COLUMNS = 100;
const GAP = '  ';
const WIDEST_CELL = 32;
/** What the columns that name a row may take together. */
const WIDEST_KEYS = 60;
const MOST_REMARKS = 20;

export function wrap(text: string, first = '', rest = first): string {
  const lines: string[] = [];
  let line = '';
  for (const word of plain(text).split(' ')) {
    const indent = lines.length > 0 ? rest : first;
    if (line && widthOf(`${indent}${line} ${word}`) > COLUMNS) {
      lines.push(line);
      line = word;
    } else line = line ? `${line} ${word}` : word;
  }
  return [...lines, line].map((text, i) => (i > 0 ? rest : first) + text).join('\n');
}

/** A column's lines, all of one width. */
function padded(column: Column, withUnits: boolean, most: number): string[] {
  const head = withUnits ? [column.header, column.unit ?? ''] : [column.header];
  const texts = [...head, ...column.cells].map((text) => shorten(text, most));
  const width = Math.max(...texts.map(widthOf));
  texts.splice(head.length, 0, '─'.repeat(width));
  return texts.map((text) => {
    const padding = ' '.repeat(width - widthOf(text));
    return column.words ? text + padding : padding + text;
  });
}

const spanOf = (columns: string[][]) => widthOf(columns.map((lines) => lines[0]).join(GAP));

/** Fills blocks from the left, each at most `room` wide with the keys. */
function split(keys: string[][], values: string[][], room: number): string[][][] {
  const blocks = [[...keys]];
  for (const column of values) {
    const block = blocks[blocks.length - 1];
    if (block.length > keys.length && spanOf([...block, column]) > room) {
      blocks.push([...keys, column]);
    } else block.push(column);
  }
  return blocks;
}

/** A table too wide for the terminal goes on below, under its key columns again. */
export function tableText({ title, columns }: ReportTable): string {
  if (columns.length === 0) return '';
  const withUnits = columns.some((column) => column.unit);
  const keysAt = (most: number) =>
    columns.filter((column) => column.key).map((column) => padded(column, withUnits, most));
  let most = WIDEST_CELL;
  while (most > 6 && spanOf(keysAt(most)) > WIDEST_KEYS) most -= 2;
  const keys = keysAt(most);
  const values = columns
    .filter((column) => !column.key)
    .map((column) => padded(column, withUnits, WIDEST_CELL));

  // Narrow the blocks while that adds none, so that the last is not left with a lone column.
  const fewest = split(keys, values, COLUMNS).length;
  let room = COLUMNS;
  while (room > 70 && split(keys, values, room - 1).length === fewest) room--;
  const blocks = split(keys, values, room).map((block) =>
    block[0]
      .map((_, row) => block.map((lines) => lines[row]).join(GAP))
      .map((line) => line.trimEnd())
      .filter(Boolean)
      .join('\n'),
  );
  return (title ? `${wrap(title)}\n` : '') + blocks.join('\n\n');
}

export function remarksText({ title, lines }: Remarks): string {
  if (lines.length === 0) return '';
  const more = lines.length - MOST_REMARKS;
  const kept = more > 0 ? [...lines.slice(0, MOST_REMARKS), `and ${more} more`] : lines;
  return [title, ...kept.map((line) => wrap(line, '- ', '  '))].join('\n');
}

export function paragraphs(parts: (string | undefined | false)[]): string {
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
