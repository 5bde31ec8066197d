import { deflateSync, inflateSync } from 'node:zlib';
import type { Unusable } from '../../core/data/unusable.js';
import { InputError } from '../../core/errors.js';
import { counted, listed } from '../../core/text.js';
import { quoted } from './names.js';

/** Why a row cannot be used. */
export interface RowFault {
  column?: string;
  problem: string;
  /** The cell is a word, so its column may not be meant as a number at all. */
  word?: 'feature' | 'target';
  /** That word, if its column's numbers could be the codes of a category. */
  amongCodes?: string;
}

/** Counts the rows of one table that cannot be used. */
export class Faults {
  count = 0;
  readonly amongCodes = new Map<string, Unusable['amongCodes'][number][1]>();
  private first?: Unusable['first'];
  private readonly byColumn = new Map<string, number>();

  constructor(
    private readonly shown: string,
    private readonly unit: 'line' | 'row' = 'line',
  ) {}

  add(line: number, { column, problem, word, amongCodes }: RowFault): void {
    const where = column === undefined ? '' : `, column ${quoted(column)}`;
    this.first ??= { line, text: `${this.shown}, ${this.unit} ${line}${where}: ${problem}`, word };
    this.count++;
    if (column === undefined) return;
    this.countIn(column, 1);
    if (amongCodes) this.countWords(column, { word: amongCodes, line, rows: 1 });
  }

  private countIn(column: string, rows: number): void {
    this.byColumn.set(column, (this.byColumn.get(column) ?? 0) + rows);
  }

  private countWords(column: string, more: Unusable['amongCodes'][number][1]): void {
    const known = this.amongCodes.get(column);
    const earlier = known && known.line < more.line ? known : more;
    this.amongCodes.set(column, { ...earlier, rows: more.rows + (known?.rows ?? 0) });
  }

  /** For other processes. `places` are those of the rows that were counted, in order. */
  told(places: number[]): Omit<Unusable, 'digest'> {
    const { count, first, byColumn, amongCodes } = this;
    const gaps = Uint32Array.from(places, (place, i) => place - (places[i - 1] ?? 0));
    const rows = deflateSync(gaps).toString('base64');
    return { rows, count, first, byColumn: [...byColumn], amongCodes: [...amongCodes] };
  }

  /** Adds what was `told` of other rows, and gives their places. */
  hear(told: Unusable): number[] {
    if (!told.first) return [];
    if (!this.first || told.first.line < this.first.line) this.first = told.first;
    this.count += told.count;
    for (const [column, rows] of told.byColumn) this.countIn(column, rows);
    for (const [column, words] of told.amongCodes) this.countWords(column, words);
    const gaps = inflateSync(Buffer.from(told.rows, 'base64'));
    let place = 0;
    return Array.from({ length: told.count }, (_, i) => (place += gaps.readUInt32LE(4 * i)));
  }

  /** `rows` is how many the whole table has, where that is known. */
  refusal(rows?: number): InputError {
    const { text, word } = this.first!;
    const sentences = [text];
    if (rows !== undefined) {
      const counts = [...this.byColumn]
        .sort(([a, inA], [b, inB]) => inB - inA || (a < b ? -1 : 1))
        .map(([column, count]) => `${count} in ${quoted(column)}`);
      const where = counts.length > 1 ? ` (${listed(counts)})` : '';
      const share = `${this.count.toLocaleString('en-US')} of ${counted(rows, 'row')}`;
      sentences.push(`${share} cannot be used${where}`);
    }
    const all = this.count === rows;
    if (!all) sentences.push('Set data.missing: drop to leave such rows out');
    if (word === 'target') {
      sentences.push(
        'Labels need a cost on classes, such as logistic or softmax; data.target names the column',
      );
    } else if (this.byColumn.size > 0 && (all || word)) {
      sentences.push('data.features and data.target choose the columns to use');
      if (word) sentences.push("A file's data.categories lists those that hold names");
    }
    return new InputError(`${sentences.join('. ')}.`);
  }

  endless(rows: number): InputError {
    return new InputError(
      `${this.first!.text}. The last ${counted(rows, 'row')} were all unusable.`,
    );
  }

  note(rows: number): string {
    const share = `${this.count.toLocaleString('en-US')} of ${counted(rows, 'row')}`;
    return `Dropped ${share}. The first: ${this.first!.text}.`;
  }
}
