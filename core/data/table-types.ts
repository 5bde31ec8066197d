/** How the agents come to one reading of their tables. Summaries and plans are plain JSON. */
import type { FileSettings } from './file-settings.js';
import type { RowSet } from './row-set.js';

/** One column over an agent's training rows. */
export interface Moments {
  mean: number;
  /** The sum of squared deviations from the mean. It is exactly 0 for a constant column. */
  squares: number;
}

/** Why a column's values look like something that should not be learned from. */
export type Suspicion = 'a row counter' | 'a timestamp' | 'an ID';

/** How each file was read, stated so that reading it again needs no guess. */
export type SettingsByPath = Record<string, FileSettings>;

/** The indices of a LIBSVM file, as the experiment calls them. */
export interface Indices {
  lowest: number;
  highest: number;
  /** The share of its rows that have the index 0. */
  zeros: number;
  /** A setting says which index is its first. */
  stated: boolean;
}

export interface TestSummary {
  /** The file's name in messages. */
  source: string;
  rows: number;
  /** Whether it has no header, and the agent's training file has one. */
  byPlace?: boolean;
  /** Of the rows as they were read. */
  digest: string;
  settings?: SettingsByPath;
  indices?: Indices;
  notes: string[];
}

/** What one agent says about its share of a table. It holds no row. */
export interface ShardSummary {
  /** The rows that it will learn from; null for a stream. */
  rows: number | null;
  heldOut: number;
  /** Only where it has any. */
  validationRows?: number;
  /** Of its test file, which is read once the agents have agreed. */
  test?: TestSummary;
  /** To find the same columns in a test file: their places from 0, and those with no name of their own. */
  places?: { columns: number; features: number[]; target?: number; nameless: number[] };
  /** The file's name in messages. */
  source: string;
  format: 'delimited' | 'libsvm' | 'json-lines' | 'arff' | 'parquet' | 'leaf' | 'idx' | 'npy';
  /** Of an array: the sizes of one row's axes, the type of its numbers, and for images their range. */
  array?: { shape: number[]; type: string; range?: [number, number] };
  /** The entries of its training rows, where they are kept sparse. */
  nonzeros?: number;
  settings?: SettingsByPath;
  indices?: Indices;
  /** Whether the file names its columns. */
  named: boolean;
  /** All those names, unless they are many, for a message on a file that has none. */
  header?: string[];
  /** Of the whole file's lines; null for a stream. */
  digest: string | null;
  /** Of the rows as they were read, where an agent has a whole file and holds some out. */
  rowsDigest?: string;
  /** The columns that it can give as features, or the cost's layout. */
  columns: string[];
  /** Null for a general cost. */
  target: string | null;
  /** For each of `columns`; empty for a stream. */
  moments: Moments[];
  /** Of a file's target, where that is a number. */
  targetMoments?: Moments;
  /** By place in `columns`: a category's values with their training rows, and whether the user listed it. */
  categories?: Record<number, { counts: [value: string, rows: number][]; declared: boolean }>;
  /** The labels that its rows hold, for a cost on classes and a file. */
  labels: string[];
  /** For each of them, the rows that it will learn from. */
  labelRows?: number[];
  notes: string[];
}

/** It enters a row as (value − shift) / scale. */
export interface Feature {
  column: string;
  shift: number;
  scale: number;
  /** For a 0/1 column that stands for one value of a category. The `base` value has none. */
  category?: { column: string; value: string; base?: string };
}

/** What all agents agree on. */
export interface TablePlan {
  /** The features and the intercept: M, for any cost but a model, which has its own size. */
  dimension: number;
  /** Numbers in a row: the M features then the target for a linear cost, else the cost's layout. */
  width: number;
  /** A name for each of those. */
  coordinates: string[];
  /** What a row starts with. */
  features: Feature[];
  intercept: boolean;
  /** The file's own constant column, where it stands in for the intercept: its place in `features`, and its value. */
  constant?: { place: number; value: number };
  /** Null for a general cost. */
  target: string | null;
  /** For a two-class cost. `negative` describes every other label. */
  labels?: { positive: string; negative: string };
  /** Where several labels are +1, which `labels.positive` then only describes. */
  positives?: string[];
  /** Every label of the training rows, where a test file is checked against them. */
  allLabels?: string[];
  /** For the target `classes`: the labels in order. A row's target is its label's place here. */
  classes?: string[];
  /** Of images: the darkest and the brightest pixel, where a test file is checked against them. */
  pixels?: [number, number];
  /** Under `weighting: rows`: the training rows of all agents. */
  pooledRows?: number;
  /** What was skipped, dropped or assumed. */
  notes: string[];
}

/** An agent's rows, ready for its cost: standardized, with the intercept's 1, labels as ±1. */
export interface Rows {
  training: RowSet;
  holdout: RowSet;
  validation: RowSet;
}

/** Of an agent's share of a file, whatever they are used for. */
export const allRowsOf = ({ rows, heldOut, validationRows = 0 }: ShardSummary) =>
  rows! + heldOut + validationRows;

export const hasClasses = (table?: TablePlan) => Boolean(table?.labels ?? table?.classes);

/** Rows as they arrive. Round t uses rows t · batch to (t + 1) · batch − 1. */
export interface RowStream {
  /** Copies rows `first` … `first + count − 1` to `out` at `at`, if they are all at hand. */
  take(first: number, count: number, out: Float64Array, at: number): boolean;
  /**
   * Resolves to true once `take` would succeed, and to false if the input ends before that.
   * Rejects with an InputError on an unreadable row. `first` may go back to rows already used.
   */
  wait(first: number, count: number): Promise<boolean>;
  /** Throws unless the first `count` rows, which an earlier process used, can still be had. */
  checkUsed(count: number): void;
  /** Of the first `count` rows in its record. Rejects with an InputError if that has lost rows. */
  fingerprint(count: number): Promise<string>;
}
