/** What dealing out a table needs of it, whether it is text or an array. */
import type { RowSet } from '../../core/data/row-set.js';
import type { ShardSummary, TablePlan } from '../../core/data/table-types.js';
import type { Unusable } from '../../core/data/unusable.js';
import type { FileData } from '../../core/data/table-schema.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import type { Cost } from '../../core/plugin.js';
import type { Faults } from '../tables/faults.js';

/** Turns a user's path into a real one, or throws an InputError. */
export type Locate = (path: string) => Promise<string>;

export interface ReadSetting {
  data: FileData;
  cost: Cost;
}

/** Is told of the doubles that rows take, as they are kept. */
export type ReserveMemory = (numbers: number) => void;

/** Picks some of a file's rows, by their places from 0. */
export type Part = (row: number) => boolean;

/** What must be known of every row before a share can be picked out. */
export interface SplitKeys {
  /** For each row: NaN if it is unusable, else its target or its place in `values`. */
  keys: number[];
  /** The split column's values. */
  values: string[];
  faults: Faults;
}

export interface Deal {
  /** The agent that gets a row, or −1 for none. */
  owner(row: number): number;
  /** A row's place in its share, where that is not the file's order. */
  position?(row: number): number;
  notes: string[];
}

export type Statistics = Pick<ShardSummary, 'moments' | 'categories' | 'nonzeros' | 'array'>;

/** How rows go from an agent's own columns into the plan's. */
export interface Arrangement {
  plan: TablePlan;
  columns: string[];
  /** What stands for each class code. Without it a target is kept as it is. */
  targets?: number[];
}

/** One agent's rows as they were read. For a cost on classes, a target is a place in the source's `labels`. */
export interface RowStore {
  readonly count: number;
  /** For each feature that is a category: the number that stands for each value, counted from 0. */
  readonly codes?: (Map<string, number> | undefined)[];
  targetOf(row: number): number;
  /** Visits a row's features by their places. It may leave out zeros. */
  visitCells(row: number, visit: (column: number, value: number) => void): void;
  /** Of the numbers alone, however the file spelt them. */
  digest(): string;
  statistics(rows: Int32Array, maybeYield: MaybeYield): Promise<Statistics>;
  /** The doubles that all its rows take once they are arranged. */
  room(plan: TablePlan): number;
  arranged(rows: Int32Array, arrangement: Arrangement): RowSet;
}

export interface TableSource {
  readonly shown: string;
  /** A class label's code is its place here. */
  readonly labels: string[];
  /** Known once it has been filled from. */
  readonly digest: string;
  /** The doubles that all its rows will take, or 0 if only reading them tells. */
  readonly room: number;
  describe(): Omit<ShardSummary, keyof Statistics | 'rows' | 'heldOut' | 'labels' | 'digest'>;
  /** Where judging rows takes long, the processes that share a file each judge a part. */
  unusableIn?(part: Part, keep: ReserveMemory): Promise<Unusable | undefined>;
  /** It judges all rows, unless it is `told` of all parts. */
  keys(keep: ReserveMemory, shared?: { part: Part; told: Unusable[] }): Promise<SplitKeys>;
  /** The rows of each of the `owners`, once `keys` has been called. */
  fill(dealt: Deal, owners: number[], keep: ReserveMemory): Promise<Map<number, RowStore>>;
}
