/** Numbers as people write them, under one decimal mark for the whole file. */

export type Mark = '.' | ',';

const spelling = (mark: string, groups: string) =>
  new RegExp(
    `^[+-]?(?:(?:\\d+|[1-9]\\d{0,2}(?:[${groups}'’ \u00a0\u202f]\\d{3})+)(?:[${mark}]\\d*)?|[${mark}]\\d+)(?:e[+-]?\\d+)?$`,
    'i',
  );
const SPELLINGS = { '.': spelling('.', ','), ',': spelling(',', '.') };
const GROUPING = { '.': /[,'’\s]/g, ',': /[.'’\s]/g };

function under(mark: Mark, cell: string): number | undefined {
  const text = cell.replace('−', '-');
  if (!SPELLINGS[mark].test(text)) return undefined;
  const value = Number(text.replace(GROUPING[mark], '').replace(',', '.'));
  return Number.isFinite(value) ? value + 0 : undefined;
}

/** A cell's number under either mark. */
export const valueOf = (cell: string) => under('.', cell) ?? under(',', cell);
export const isNumeric = (cell: string) => valueOf(cell) !== undefined;

const TRUTHS = new Map([
  ['true', 1],
  ['false', 0],
]);
export const truthOf = (cell: string) => TRUTHS.get(cell.toLowerCase());

const MISSING = /^(|-+|[?.–—]|#?n\/?a|<na>|-?nan|null|none|nil|missing|mq|\\n)$/i;
export const isMissing = (cell: string) => MISSING.test(cell);

/** Among labels and categories, where a few of those are names of classes and of sites. */
export const marksMissing = (name: string) => isMissing(name) && !/^(-|none|nil)$/i.test(name);

/** Squares of larger values could overflow. */
export const LARGEST = 1e100;

/** The mark of most cells that only one mark can read. */
function evidentMark(cells: Iterable<string>): Mark | undefined {
  let lead = 0;
  let seen = false;
  for (const cell of cells) {
    const point = under('.', cell) !== undefined;
    if (point === (under(',', cell) !== undefined)) continue;
    seen = true;
    lead += point ? 1 : -1;
  }
  if (!seen) return undefined;
  return lead < 0 ? ',' : '.';
}

const [POINT, COMMA, MINUS, ZERO] = Buffer.from('.,-0');
const POWERS = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/**
 * Up to 15 digits are an exact double, and so is their power of ten, so one division rounds as `Number` does.
 * It takes under half of that time. Undefined for any other cell.
 */
function shortDecimal(cell: string, mark: number): number | undefined {
  const start = cell.charCodeAt(0) === MINUS ? 1 : 0;
  if (cell.length === start || cell.length - start >= POWERS.length) return undefined;
  let digits = 0;
  let decimals = 0;
  for (let at = start; at < cell.length; at++) {
    const code = cell.charCodeAt(at);
    if (code >= ZERO && code < ZERO + 10) digits = 10 * digits + (code - ZERO);
    else if (code !== mark || decimals > 0 || at === cell.length - 1) return undefined;
    else decimals = cell.length - 1 - at;
  }
  return (start === 1 ? 0 - digits : digits) / POWERS[decimals];
}

export class Numbers {
  readonly mark?: Mark;

  /**
   * The mark is `given`, or shown by the `sample`. Where neither tells, "1,234" and "1.234" are
   * read only if they hold the mark that is `usual` beside the file's delimiter.
   */
  constructor(
    sample: Iterable<string>,
    private readonly usual: Mark,
    given?: Mark,
  ) {
    this.mark = given ?? evidentMark(sample);
  }

  /** Of a trimmed cell. Minus zero becomes zero, as a spreadsheet would save it. */
  read(cell: string): number | undefined {
    const pointed = (this.mark ?? this.usual) === '.';
    const short = shortDecimal(cell, pointed ? POINT : COMMA);
    if (short !== undefined) return short;
    if (pointed || !cell.includes('.')) {
      const value = Number(pointed ? cell : cell.replace(',', '.'));
      // Number also takes '', 'Infinity', '0x1f', '0b1' and '0o7'.
      if (value - value === 0 && cell !== '' && !(cell.charCodeAt(1) > 57)) return value + 0;
    }
    if (this.mark) return under(this.mark, cell);
    const [point, comma] = [under('.', cell), under(',', cell)];
    return point === undefined || comma === undefined || point === comma
      ? (point ?? comma)
      : undefined;
  }

  /** Why `read` gave nothing. */
  objection(cell: string): string {
    if (!isNumeric(cell)) return 'is not a number';
    return this.mark
      ? `does not have the file's decimal mark, "${this.mark}"`
      : 'may hold a decimal mark or a thousands separator (set data.decimal to "." or ",")';
  }
}

/** 0.1 for the 32-bit float nearest to that, as its owner wrote it. Any other number stays as it is. */
export function beforeRounding(value: number): number {
  const short = Number(value.toPrecision(6));
  return Math.fround(short) === value ? short : value;
}

export const isWhole = (cell: string) => /^\d+$/.test(cell);

const TOTAL = /^((grand |sub)?totals?|sum|average|mean):?$/i;
/** The first cell of a row that sums up others. */
export const isTotal = (cell: string) => TOTAL.test(cell);
/** Those of them that may also be names like any other. */
export const mayBeName = (cell: string) => isTotal(cell) && !/total/i.test(cell);
