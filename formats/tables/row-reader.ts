import type { InputError } from '../../core/errors.js';
import type { Cost } from '../../core/plugin.js';
import type { Guesses } from '../sniff/columns.js';
import type { Doubt } from '../sniff/question.js';
import { filledLater, numberAmongNames, TOO_MANY_VALUES } from '../sniff/text-columns.js';
import { selectColumns, type Selection } from './columns.js';
import type { RowFault } from './faults.js';
import { TABLE_LIMITS } from './limits.js';
import { labelKey, nameOfCell, quoted } from './names.js';
import {
  isMissing,
  isNumeric,
  isTotal,
  LARGEST,
  marksMissing,
  mayBeName,
  truthOf,
} from './numbers.js';
import type { ReadSettings } from './settings.js';
import type { Cell, Table } from './table.js';

/** A longer header does not fit in a message. */
const MOST_TO_PASTE = 200;

/** The nonzero features of a row, by their places among the selected ones. */
export interface SparseRow {
  columns: number[];
  values: number[];
  target: number;
}

export interface Reading {
  settings: ReadSettings;
  /** A row that proves one of them wrong is refused. */
  guesses: Guesses;
  /** The refusal, whose lines add to the user's own settings. */
  ask(doubts: Doubt[]): InputError;
  cost: Cost;
  shown: string;
}

/** Turns a table's rows into numbers: the selected features, then the target if there is one. */
export class RowReader<Row = unknown> {
  readonly selection: Selection;
  readonly width: number;
  readonly classes: boolean;
  /** For each feature that is a category: the number that stands for each value met so far. */
  readonly codes: (Map<string, number> | undefined)[];
  /** The places whose cells are labels or other names. */
  readonly named: number[];
  /** For a table whose rows can be kept sparse: each column's place among the features, or −1. */
  private readonly featureAt?: Int32Array;
  private readonly missing?: Set<string>;
  /** Whether a word such as "Total" in the first column would pass unnoticed. */
  private readonly mayHaveTotals: boolean;

  /** `code` gives the number that stands for a class label. */
  constructor(
    readonly table: Table<Row>,
    readonly reading: Reading,
    private readonly code: (label: string) => number,
  ) {
    const { settings, cost, shown } = reading;
    this.selection = selectColumns(table, settings, cost, shown);
    const { features, categories, target, split } = this.selection;
    this.width = features.length + Number('target' in cost);
    this.codes = features.map((place) => (categories.has(place) ? new Map() : undefined));
    this.classes = 'target' in cost && cost.target !== 'number';
    this.named = [...categories, split, this.classes ? target : undefined].filter(
      (it) => it !== undefined,
    );
    this.missing = settings.missingValues && new Set(settings.missingValues.map(labelKey));
    this.mayHaveTotals = (features[0] !== 0 || categories.has(0)) && target !== 0 && split !== 0;
    const plain =
      target === table.columns.length - 1 && split === undefined && categories.size === 0;
    if (table.pairs && plain && !this.missing?.has('0')) {
      this.featureAt = new Int32Array(target).fill(-1);
      features.forEach((place, i) => (this.featureAt![place] = i));
    }
  }

  get shown(): string {
    return this.reading.shown;
  }

  /** The places of the cells that it looks at. */
  get used(): number[] {
    const { features, target = [], split = [] } = this.selection;
    return features.concat(target, split, this.reading.guesses.empty);
  }

  get sparse(): boolean {
    return this.featureAt !== undefined;
  }

  /** Of a label, a category's value or a split value. Undefined if it is missing. */
  name(cell: Cell): string | undefined {
    const text = String(cell);
    if (marksMissing(text) && !this.table.declaredValues?.has(text)) return undefined;
    const name = nameOfCell(text, this.table.numbers.read(text));
    return this.missing?.has(labelKey(name)) ? undefined : name;
  }

  private number(cell: Cell): number | undefined {
    const value =
      typeof cell === 'number' ? cell + 0 : (this.table.numbers.read(cell) ?? truthOf(cell));
    if (value === undefined || !(Math.abs(value) <= LARGEST)) return undefined;
    return this.missing?.has(String(value)) ? undefined : value;
  }

  private category(cell: string, i: number, codes: Map<string, number>): number | undefined {
    const known = codes.get(cell);
    if (known !== undefined) return known;
    const name = this.name(cell);
    if (name === undefined) return undefined;
    if (!codes.has(name)) {
      const place = this.selection.features[i];
      const { guesses, ask } = this.reading;
      if (isNumeric(cell) && guesses.categories.has(place))
        throw ask([{ place, ...numberAmongNames(cell) }]);
      if (codes.size === TABLE_LIMITS.categoryValues) throw ask([{ place, ...TOO_MANY_VALUES }]);
      // A copy, as a slice would keep its whole batch of text alive.
      codes.set(Buffer.from(name).toString(), codes.size);
    }
    return codes.get(name);
  }

  private fault(given: Cell, place: number): RowFault {
    const { names, target } = this.selection;
    const column = names[place];
    const cell = String(given);
    if (cell === '') return { column, problem: 'the cell is empty' };
    const say = (what: string) => ({ column, problem: `${quoted(cell)} ${what}` });
    if (isMissing(cell) || this.name(cell) === undefined) return say('marks a missing value');
    if (typeof given === 'number' || this.table.numbers.read(cell) !== undefined)
      return say(`is beyond ±${LARGEST}`);
    const fault = say(this.table.numbers.objection(cell));
    if (isNumeric(cell)) return fault;
    const amongCodes = this.reading.guesses.coded.has(place) ? cell : undefined;
    return { ...fault, word: place === target ? 'target' : 'feature', amongCodes };
  }

  private sumsUp(first: Cell): boolean {
    if (typeof first === 'number' || !isTotal(first)) return false;
    return this.reading.settings.totals !== false || !mayBeName(first);
  }

  /** Fills `row` from `cells`, which `table.cells` gave, or says why it cannot. */
  read(cells: Cell[] | string, row: Float64Array): RowFault | undefined {
    if (typeof cells === 'string') return { problem: cells };
    const { features, target, split, names } = this.selection;
    const { settings, guesses, ask, cost } = this.reading;
    if (this.mayHaveTotals && this.sumsUp(cells[0]))
      return { problem: `it starts with ${quoted(String(cells[0]))}, so it sums up other rows` };
    for (let i = 0; i < features.length; i++) {
      const cell = cells[features[i]];
      const codes = this.codes[i];
      const value = codes ? this.category(String(cell), i, codes) : this.number(cell);
      if (value === undefined) return this.fault(cell, features[i]);
      row[i] = value;
    }
    for (const place of guesses.empty) {
      const cell = String(cells[place]);
      if (isMissing(cell)) continue;
      if (!settings.features) throw ask([{ place, ...filledLater(cell) }]);
      const why = `the column ${quoted(names[place])} of ${this.shown} is empty in its first rows, but not in all`;
      throw ask([{ place: target!, why, field: 'target' }]);
    }
    if (split !== undefined && this.name(cells[split]) === undefined)
      return this.fault(cells[split], split);
    if (target === undefined) {
      const problem = 'refuse' in cost ? cost.refuse?.(row) : undefined;
      return problem ? { problem } : undefined;
    }
    const value = this.target(cells[target]);
    if (value === undefined) return this.fault(cells[target], target);
    row[features.length] = value;
    return undefined;
  }

  /** The same for a reader that is `sparse`, in time that follows the row's entries. */
  readSparse(written: Row): SparseRow | RowFault {
    const pairs = this.table.pairs!(written);
    if (typeof pairs === 'string') return { problem: pairs };
    const { label, places, cells } = pairs;
    const row: SparseRow = { columns: [], values: [], target: 0 };
    for (let j = 0; j < places.length; j++) {
      const column = this.featureAt![places[j]];
      const value = column < 0 ? 0 : this.number(cells[j]);
      if (value === undefined) return this.fault(cells[j], places[j]);
      if (value === 0) continue;
      row.columns.push(column);
      row.values.push(value);
    }
    const target = this.target(label);
    if (target === undefined) return this.fault(label, this.selection.target!);
    row.target = target;
    return row;
  }

  target(cell: Cell): number | undefined {
    if (!this.classes) return this.number(cell);
    const label = this.name(cell);
    return label === undefined ? undefined : this.code(label);
  }

  /** The part of a summary that the settings give. */
  describe() {
    const { columns, names, target, features } = this.selection;
    const nameless = [...names.keys()].filter((i) => names[i] !== this.table.columns[i]);
    return {
      source: this.reading.shown,
      format: this.table.format,
      named: this.table.named,
      header: this.table.named && names.length <= MOST_TO_PASTE ? this.table.columns : undefined,
      columns,
      target: target === undefined ? null : names[target],
      indices: this.table.indices,
      places: this.reading.settings.test && { columns: names.length, features, target, nameless },
    };
  }
}
