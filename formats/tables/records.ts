import { InputError } from '../../core/errors.js';
import { isComment, isFiller, type Dialect } from './dialect.js';

/** A row's text, and the line that it starts on, counted from 1. */
export interface TextRecord {
  line: number;
  text: string;
}

const MOST_LINES_IN_A_CELL = 200;

/** Turns lines into records: skips filler, and joins the lines of a quoted cell. */
export class Records {
  private open?: TextRecord;

  /** Only delimited text has a `dialect`, and rows that may start as a comment does. */
  constructor(
    private readonly shown: string,
    private readonly dialect?: Dialect,
    private readonly isMarkedRow?: (text: string, line: number) => boolean,
  ) {}

  /** The record that this line completes, if it completes one. */
  push(text: string, line: number): TextRecord | undefined {
    const { open } = this;
    if (!open && isFiller(text) && !(isComment(text) && this.isMarkedRow?.(text, line)))
      return undefined;
    const record = open ? { line: open.line, text: `${open.text}\n${text}` } : { line, text };
    this.open = this.dialect?.isOpen(record.text) ? record : undefined;
    if (line - record.line > MOST_LINES_IN_A_CELL) this.end();
    return this.open ? undefined : record;
  }

  end(): void {
    if (!this.open) return;
    throw new InputError(`${this.shown}, line ${this.open.line}: a quote is never closed`);
  }
}
