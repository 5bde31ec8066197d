import { InputError } from '../../core/errors.js';
import { counted, listed } from '../../core/text.js';
import { quoted } from './names.js';
import type { Fault } from './row-reader.js';

/** Counts the rows of one table that cannot be used. */
export class Faults {
  count = 0;
  private first = '';
  private word: Fault['word'];
  private readonly byColumn = new Map<string, number>();

  constructor(
    private readonly shown: string,
    private readonly unit: 'line' | 'row' = 'line',
  ) {}

  add(line: number, { column, problem, word }: Fault): void {
    if (this.count++ === 0) {
      const where = column === undefined ? '' : `, column ${quoted(column)}`;
      this.first = `${this.shown}, ${this.unit} ${line}${where}: ${problem}`;
      this.word = word;
    }
    if (column !== undefined) this.byColumn.set(column, (this.byColumn.get(column) ?? 0) + 1);
  }

  /** `rows` is how many the whole table has, where that is known. */
  refusal(rows?: number): InputError {
    const sentences = [this.first];
    if (rows !== undefined) {
      const counts = [...this.byColumn].map(([column, count]) => `${count} in ${quoted(column)}`);
      const where = counts.length > 1 ? ` (${listed(counts)})` : '';
      const share = `${this.count.toLocaleString('en-US')} of ${counted(rows, 'row')}`;
      sentences.push(`${share} cannot be used${where}`);
    }
    const all = this.count === rows;
    if (!all) sentences.push('Set data.missing: drop to leave such rows out');
    if (this.word === 'target') {
      sentences.push(
        'Labels need a cost on classes, such as logistic or softmax; data.target names the column',
      );
    } else if (this.byColumn.size > 0 && (all || this.word)) {
      sentences.push('data.features and data.target choose the columns to use');
      if (this.word) sentences.push("A file's data.categories lists those that hold names");
    }
    return new InputError(`${sentences.join('. ')}.`);
  }

  endless(rows: number): InputError {
    return new InputError(`${this.first}. The last ${counted(rows, 'row')} were all unusable.`);
  }

  note(rows: number): string {
    const share = `${this.count.toLocaleString('en-US')} of ${counted(rows, 'row')}`;
    return `Dropped ${share}. The first: ${this.first}.`;
  }
}
