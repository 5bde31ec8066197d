/** How a line of delimited text is cut into cells. */
import Papa from 'papaparse';
import { Numbers, type Mark } from './numbers.js';

/** In order of preference. A space stands for any run of white space. */
export const DELIMITERS = ['\t', ';', '|', ',', ' '];
export const SEP_LINE = /^"?sep=([^"\ufeff])"?[\s,;]*$/i;
const EMPTY = /^[\s,;|"]*$/;
/** A spreadsheet's error values, such as #N/A, are cells. */
const COMMENT = /^\s*(#(?!N\/A|[A-Z/0]+[!?])|%|\/\/)/;

export const isComment = (text: string) => COMMENT.test(text);
/** A mark with no space after it may be the start of a name, such as #12. */
export const isAttached = (text: string) => /^\s*(#|%|\/\/)[^\s#%/]/.test(text);
export const mayBeRow = (text: string) =>
  isAttached(text) && /[,;|\s]-?[\d.]+\s*($|[,;|\s])/.test(text);
export const unmarked = (text: string) => text.replace(/^\s*[#%/]+ */, '');
export const isEndMark = (text: string) => /^\s*"?EOF"?[\s,;]*$/.test(text);

/** Whether a line holds no cells to read. */
export function isFiller(text: string): boolean {
  if (/^["-]*[\d{[]/.test(text)) return false;
  return EMPTY.test(text) || isComment(text) || SEP_LINE.test(text) || isEndMark(text);
}

export class Dialect {
  private readonly parser: Papa.Parser;
  private readonly padding: RegExp;

  constructor(readonly delimiter: string) {
    this.parser = new Papa.Parser({ delimiter, newline: '\n' });
    // Papa Parse sees a quote only at the very start of a cell. Quoted text is matched to be kept.
    this.padding = new RegExp(
      `(^|${delimiter.replace(/\W/, '\\$&')}) *("[^"]*(?:""[^"]*)*"?)`,
      'g',
    );
  }

  private parse(text: string): Papa.ParseResult<string[]> {
    if (this.delimiter === ' ') {
      text = text.trim().replace(/("[^"]*")|[ \t]+/g, (_, inQuotes) => inQuotes ?? ' ');
    } else if (text.includes(' "')) text = text.replace(this.padding, '$1$2');
    return this.parser.parse(`${text}\n`, 0, false);
  }

  /** Whether a quoted cell goes on past the end of this text. */
  isOpen(text: string): boolean {
    if (!text.includes('"')) return false;
    // A quote that ends the text, and neither starts a cell nor doubles another, leaves none open.
    if (text.endsWith('"') && /[^\s"]/.test(text.at(-2) ?? '') && text.at(-2) !== this.delimiter)
      return false;
    let quotes = 0;
    for (let at = text.indexOf('"'); at >= 0; at = text.indexOf('"', at + 1)) quotes++;
    // An odd one may also be an inch sign within a cell.
    return quotes % 2 === 1 && this.parse(text).errors[0]?.code === 'MissingQuotes';
  }

  /** Trimmed, and without their quotes. */
  cells(text: string): string[] {
    let cells: string[];
    if (text.includes('"')) cells = this.parse(text).data[0];
    else cells = this.delimiter === ' ' ? text.trim().split(/[ \t]+/) : text.split(this.delimiter);
    for (let i = 0; i < cells.length; i++) cells[i] = cells[i].trim();
    return cells;
  }

  /** One cell, without the cost of cutting out the others where that can be saved. */
  cell(text: string, place: number): string | undefined {
    if (this.delimiter === ' ' || text.includes('"')) return this.cells(text)[place];
    let start = 0;
    for (let i = 0; i < place; i++) {
      start = text.indexOf(this.delimiter, start) + 1;
      if (start === 0) return undefined;
    }
    const end = text.indexOf(this.delimiter, start);
    return text.slice(start, end < 0 ? undefined : end).trim();
  }

  /** The decimal mark that is usual beside this delimiter. */
  get usualMark(): Mark {
    return this.delimiter === ';' ? ',' : '.';
  }

  numbers(rows: string[][]): Numbers {
    return new Numbers(rows.flat().slice(0, 20_000), this.usualMark);
  }
}
