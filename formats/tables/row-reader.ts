import type { ShardSummary, Suspicion } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import type { TableData } from '../../core/experiment/table-schema.js';
import type { Cost } from '../../core/plugin.js';
import { MOST_CATEGORY_VALUES, tooManyValues } from '../shares/categories.js';
import { selectColumns, type Selection } from './columns.js';
import { FEWEST_TO_JUDGE, suspectValues } from '../sniff/identifiers.js';
import { labelKey, quoted } from './names.js';
import { isMissing, isNumeric, isTotal, LARGEST, marksMissing, truthOf } from './numbers.js';
import { Records, type TextRecord } from './records.js';
import type { Need } from './skim.js';
import type { Table } from './table.js';

/** Why a row cannot be used. */
export interface Fault {
  column?: string;
  problem: string;
  /** The cell is a word, so its column may not be meant as a number at all. */
  word?: 'feature' | 'target';
}

/** The nonzero features of a row, by their places among the selected ones. */
export interface SparseRow {
  columns: number[];
  values: number[];
  target: number;
}

/** Of a usable row: what a split may depend on. */
export interface Surveyed {
  target?: number;
  split?: string;
}

/** Turns a table's rows into numbers: the selected features, then the target if there is one. */
export class RowReader {
  readonly selection: Selection;
  readonly width: number;
  readonly classes: boolean;
  /** For each feature that is a category: the number that stands for each value met so far. */
  readonly codes: (Map<string, number> | undefined)[];
  /** For a table whose rows can be kept sparse: each column's place among the features, or −1. */
  private readonly featureAt?: Int32Array;
  private readonly everyFeature: number[];
  private readonly sample: string[][] = [];
  private readonly missing?: Set<string>;
  /** Of the first column. "average" is a category like any other, unless it only closes the table. */
  private readonly firstNames: Set<string>;

  /** `code` gives the number that stands for a class label. */
  constructor(
    readonly table: Table,
    head: string[],
    private readonly setting: { data: TableData; cost: Cost },
    readonly shown: string,
    private readonly code: (label: string, cell: string) => number,
  ) {
    const next = this.rows();
    const most = Math.max(25, 1e6 / table.columns.length);
    for (let i = 0; i < head.length && this.sample.length < most; i++) {
      const record = next(head[i], i + 1);
      const cells = record && table.cells(record.text);
      if (Array.isArray(cells)) this.sample.push(cells);
    }
    const { data, cost } = setting;
    this.selection = selectColumns(table, this.sample, setting, shown);
    this.width = this.selection.features.length + Number('target' in cost);
    const { features, categories } = this.selection;
    this.everyFeature = [...features.keys()];
    this.codes = features.map((place) => (categories.has(place) ? new Map() : undefined));
    const firsts = this.sample.map(([first]) => first);
    const end = firsts.findLastIndex((first) => !isTotal(first));
    const again = (first: string, i: number) => i <= end || firsts[i + 1] === first;
    this.firstNames = new Set(
      firsts.filter((first, i) => again(first, i) && !/total/i.test(first)),
    );
    this.classes = 'target' in cost && cost.target !== 'number';
    this.missing = data.missingValues && new Set(data.missingValues.map(labelKey));
    const { target, split } = this.selection;
    const plain =
      target === table.columns.length - 1 && split === undefined && categories.size === 0;
    if (table.pairs && plain && !this.missing?.has('0')) {
      this.featureAt = new Int32Array(target).fill(-1);
      features.forEach((place, i) => (this.featureAt![place] = i));
    }
  }

  get sparse(): boolean {
    return this.featureAt !== undefined;
  }

  /** A filter to give every line in turn. It returns the row that a line completes. */
  rows(records = new Records(this.shown, this.table.dialect, this.table.isMarkedRow)) {
    return (text: string, line: number): TextRecord | undefined => {
      const record = records.push(text, line);
      return record && this.table.isRow(record) ? record : undefined;
    };
  }

  /** A label, a category or a split value, in which a number or an accent has one spelling. Undefined if it is missing. */
  name(cell: string): string | undefined {
    if (marksMissing(cell)) return undefined;
    const name = String(this.table.numbers.read(cell) ?? cell.normalize());
    return this.missing?.has(labelKey(name)) ? undefined : name;
  }

  private number(cell: string): number | undefined {
    const value = this.table.numbers.read(cell) ?? truthOf(cell);
    if (value === undefined || Math.abs(value) > LARGEST) return undefined;
    return this.missing?.has(String(value)) ? undefined : value;
  }

  private category(cell: string, i: number, codes: Map<string, number>): number | undefined {
    const known = codes.get(cell);
    if (known !== undefined) return known;
    const name = this.name(cell);
    if (name === undefined) return undefined;
    if (!codes.has(name)) {
      const { features, categories, columns } = this.selection;
      if (isNumeric(cell) && !categories.get(features[i])!.declared) {
        throw new InputError(
          `the column ${quoted(columns[i])} of ${this.shown} holds names, and later the number ${quoted(cell)}. List it here if it is a category`,
          'data.categories',
        );
      }
      if (codes.size === MOST_CATEGORY_VALUES) throw tooManyValues(columns[i]);
      // A copy, as a slice would keep its whole batch of text alive.
      codes.set(Buffer.from(name).toString(), codes.size);
    }
    return codes.get(name);
  }

  private fault(cell: string, place: number): Fault {
    const { names, target } = this.selection;
    const column = names[place];
    if (cell === '') return { column, problem: 'the cell is empty' };
    const say = (what: string) => ({ column, problem: `${quoted(cell)} ${what}` });
    if (isMissing(cell) || this.name(cell) === undefined) return say('marks a missing value');
    if (this.table.numbers.read(cell) !== undefined) return say(`is beyond ±${LARGEST}`);
    const fault = say(this.table.numbers.objection(cell));
    return isNumeric(cell) ? fault : { ...fault, word: place === target ? 'target' : 'feature' };
  }

  /** Fills `row` from `cells`, which `table.cells` gave, or says why it cannot. Of the features it reads `only` some. */
  read(cells: string[] | string, row: Float64Array, only = this.everyFeature): Fault | undefined {
    if (typeof cells === 'string') return { problem: cells };
    const { features, target, split, empty, names } = this.selection;
    const sums = features[0] !== 0 || (this.codes[0] && !this.firstNames.has(cells[0]));
    if (sums && target !== 0 && split !== 0 && isTotal(cells[0])) {
      return { problem: `it starts with ${quoted(cells[0])}, so it sums up other rows` };
    }
    for (const i of only) {
      const cell = cells[features[i]];
      const codes = this.codes[i];
      const value = codes ? this.category(cell, i, codes) : this.number(cell);
      if (value === undefined) return this.fault(cell, features[i]);
      row[i] = value;
    }
    for (const place of empty) {
      if (isMissing(cells[place])) continue;
      throw new InputError(
        `the column ${quoted(names[place])} of ${this.shown} is empty in its first rows, but not in all. ` +
          'Name the target, and list the columns to learn from',
        'data.features',
      );
    }
    if (split !== undefined && this.name(cells[split]) === undefined) {
      return this.fault(cells[split], split);
    }
    if (target === undefined) {
      const { cost } = this.setting;
      const problem = 'refuse' in cost ? cost.refuse?.(row) : undefined;
      return problem ? { problem } : undefined;
    }
    const value = this.target(cells[target]);
    if (value === undefined) return this.fault(cells[target], target);
    row[features.length] = value;
    return undefined;
  }

  /** The same for a reader that is `sparse`, in time that follows the row's entries. */
  readSparse(text: string): SparseRow | Fault {
    const pairs = this.table.pairs!(text);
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

  /**
   * Judges rows that will not be kept, converting as few cells as it can. It meets the faults, errors, labels
   * and categories that reading them would.
   */
  surveyor(withTarget: boolean): (text: string) => Surveyed | Fault {
    const { table, codes, setting } = this;
    const { features, target, split, empty } = this.selection;
    const needs = table.columns.map((): Need => 'nothing');
    features.forEach((place, i) => (needs[place] = codes[i] ? 'cell' : 'number'));
    // The first cell tells a row that sums up others.
    if (needs[0] === 'nothing' && target !== 0 && !table.pairs) needs[0] = 'cell';
    for (const place of [split, ...empty]) if (place !== undefined) needs[place] = 'cell';
    const numbersOnly = !withTarget && !this.classes && !needs.includes('cell');
    if (target !== undefined) needs[target] = numbersOnly ? 'number' : 'cell';
    const places = [...needs.keys()].filter((place) => needs[place] === 'cell');
    const unvouched = this.everyFeature.filter((i) => needs[features[i]] === 'cell');
    const missing = [...(this.missing ?? [])].map(Number).filter(Number.isFinite);
    // A general cost may refuse a row for its values.
    const skim = 'target' in setting.cost ? table.skim(needs, missing) : undefined;

    const row = new Float64Array(this.width);
    const skimmed = needs.map(() => '');
    return (text) => {
      const found = skim?.(text);
      if (found && numbersOnly) return {};
      if (!found && this.sparse) return this.readSparse(text);
      found?.forEach((cell, j) => (skimmed[places[j]] = cell));
      const cells = found ? skimmed : table.cells(text);
      const fault = this.read(cells, row, found && unvouched);
      return (
        fault ?? { target: row[row.length - 1], split: split === undefined ? split : cells[split] }
      );
    };
  }

  target(cell: string): number | undefined {
    if (!this.classes) return this.number(cell);
    const label = this.name(cell);
    return label === undefined ? undefined : this.code(label, cell);
  }

  /** Whether the features are chosen here, and not by the user or the cost. */
  get guesses(): boolean {
    const { data, cost } = this.setting;
    return !data.features && 'target' in cost && this.table.format !== 'libsvm';
  }

  /** The part of a summary that the first lines settle. */
  describe() {
    const { columns, names, target, features, notes } = this.selection;
    const judged = this.guesses && this.sample.length >= FEWEST_TO_JUDGE;
    const nameless = [...names.keys()].filter((i) => names[i] !== this.table.columns[i]);
    const suspectsOf = (place: number, column: number) => {
      const cells = this.sample.map((row) => row[place]);
      const as: Suspicion | undefined = this.codes[column]
        ? new Set(cells).size === cells.length
          ? 'an ID'
          : undefined
        : suspectValues(
            cells.flatMap((cell) => this.number(cell) ?? []),
            place === 0,
          );
      return as ? [{ column, as }] : [];
    };
    return {
      source: this.shown,
      format: this.table.format,
      named: this.table.named,
      columns,
      target: target === undefined ? null : names[target],
      suspects: judged ? features.flatMap(suspectsOf) : null,
      notes: [...this.table.notes, ...notes],
      places: this.setting.data.test && { columns: names.length, features, target, nameless },
    } satisfies Partial<ShardSummary>;
  }
}
