/** Finds the test rows that are training rows. An agent compares its own, and tells only which test rows it found. */
import { countOf, readerOf, type RowSet } from '../../core/data/row-set.js';
import type { TablePlan, TestSummary } from '../../core/data/table-types.js';
import { scrambled } from '../../core/draws.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { counted } from '../../core/text.js';
import { bitsOf } from './row-keys.js';

export interface Overlap {
  /** A bit for each test row, in base64. */
  found: string;
  /** How likely a new row is to equal one of the agent's training rows. */
  chance: number;
}

/** An agent's answer on its test file. Only the summary is stored. */
export type TestAnswer = TestSummary & { overlap?: Overlap };

/** A key of about this many cells rules out most rows, so that few are read in full. */
const SAMPLED_CELLS = 24;
const ROWS_IN_A_TURN = 256;

/** Gives a hash of 53 bits of a row's target and of every `step`-th of its features, in the file's units. */
function hasherOf(rows: RowSet, { features, width }: TablePlan, step: number) {
  const shifts = Float64Array.from(features, ({ shift }) => shift);
  const scales = Float64Array.from(features, ({ scale }) => scale);
  const count = features.length;
  const state = new Int32Array(2);
  const add = (word: number) => {
    state[0] = scrambled(state[0] ^ word);
    state[1] = (Math.imul(state[1], 0x9e3779b1) + state[0]) | 0;
  };
  const addCell = (i: number, value: number) => add(bitsOf(value * scales[i] + shifts[i]));
  return (row: number) => {
    state[0] = state[1] = 1;
    if (rows instanceof Float64Array) {
      for (let i = 0; i < count; i += step) addCell(i, rows[row * width + i]);
    } else if (rows.kind === 'packed') {
      const { cells, columns } = rows;
      const start = rows.starts[row];
      for (let i = 0; i < count; i += step) add(bitsOf(cells[start + (columns ? columns[i] : i)]));
    } else {
      const { starts, columns, values } = rows;
      for (let j = starts[row]; j < starts[row + 1] && columns[j] < count; j++) {
        add(columns[j]);
        addCell(columns[j], values[j]);
      }
    }
    add(bitsOf(rows instanceof Float64Array ? rows[(row + 1) * width - 1] : rows.targets[row]));
    return (state[1] >>> 11) * 2 ** 32 + (state[0] >>> 0);
  };
}

async function hashesOf(rows: RowSet, plan: TablePlan, step: number, maybeYield: MaybeYield) {
  const hashOf = hasherOf(rows, plan, step);
  const hashes = new Float64Array(countOf(rows, plan.width));
  for (let row = 0; row < hashes.length; row++) {
    hashes[row] = hashOf(row);
    if (row % ROWS_IN_A_TURN === 0) await maybeYield();
  }
  return hashes;
}

/** The share of the rows that have a copy, which estimates how often a new row equals one of them by chance. */
function shareRepeated(hashes: Float64Array): number {
  const sorted = hashes.toSorted();
  return (
    sorted.filter((it, i) => it === sorted[i - 1] || it === sorted[i + 1]).length / sorted.length
  );
}

/** The same from each column's values, taken as independent. It tells more where an agent has few rows. */
function chanceByColumns(rows: RowSet, width: number): number {
  const count = countOf(rows, width);
  const read = readerOf(rows, width);
  const size = Math.min(count, ROWS_IN_A_TURN);
  const sample = Array.from({ length: size }, (_, i) =>
    read(Math.floor((i * count) / size)).slice(),
  );
  let equal = 1;
  for (let i = 0; i < width && equal > 0; i++) {
    const seen = new Map<number, number>();
    let pairs = 0;
    for (const row of sample) {
      const before = seen.get(row[i]) ?? 0;
      pairs += before;
      seen.set(row[i], before + 1);
    }
    equal *= pairs && (2 * pairs) / (size * (size - 1));
  }
  return 1 - (1 - equal) ** count;
}

/** Agents in one process share their test rows. */
const sampledTests = new WeakMap<RowSet, { hashes: Float64Array; set: Set<number> }>();

/** Undefined if no test row is one of the `training` rows. */
export async function overlapOf(
  training: RowSet,
  test: RowSet,
  plan: TablePlan,
  maybeYield: MaybeYield,
): Promise<Overlap | undefined> {
  // An odd step does not stay in the margin of an image.
  const step = Math.floor(plan.features.length / SAMPLED_CELLS) | 1;
  if (!sampledTests.has(test)) {
    const hashes = await hashesOf(test, plan, step, maybeYield);
    sampledTests.set(test, { hashes, set: new Set(hashes) });
  }
  const tested = sampledTests.get(test)!;
  const sampled = await hashesOf(training, plan, step, maybeYield);
  const [ofTraining, ofTest] = [training, test].map((rows) => hasherOf(rows, plan, 1));
  const [alike, whole] = [new Set<number>(), new Set<number>()];
  for (let row = 0; row < sampled.length; row++) {
    if (row % ROWS_IN_A_TURN === 0) await maybeYield();
    if (!tested.set.has(sampled[row])) continue;
    alike.add(sampled[row]);
    whole.add(ofTraining(row));
  }
  const found = Buffer.alloc(Math.ceil(tested.hashes.length / 8));
  for (let row = 0; alike.size > 0 && row < tested.hashes.length; row++) {
    if (row % ROWS_IN_A_TURN === 0) await maybeYield();
    if (alike.has(tested.hashes[row]) && whole.has(ofTest(row))) found[row >> 3] |= 1 << (row & 7);
  }
  if (!found.some(Boolean)) return undefined;
  const all = step === 1 ? sampled : await hashesOf(training, plan, 1, maybeYield);
  const chance = Math.max(
    shareRepeated(all),
    step === 1 ? chanceByColumns(training, plan.width) : 0,
  );
  return { found: found.toString('base64'), chance };
}

function noteOn(tests: TestAnswer[]): string {
  const [{ source, rows }] = tests;
  const found = new Uint8Array(rows);
  let [observed, expected] = [0, 0];
  for (const { overlap } of tests) {
    const bits = Buffer.from(overlap!.found, 'base64');
    for (let row = 0; row < rows; row++) {
      const bit = (bits[row >> 3] >> (row & 7)) & 1;
      found[row] |= bit;
      observed += bit;
    }
    expected += overlap!.chance * rows;
  }
  const count = found.reduce((sum, bit) => sum + bit, 0);
  const some = `${count.toLocaleString('en-US')} of the ${counted(rows, 'row')} of ${source}`;
  // The margin is three deviations of a count, and a quarter for the error of the estimate.
  if (observed <= 1.25 * expected + 3 * Math.sqrt(expected))
    return `${some} ${count === 1 ? 'has' : 'have'} the values of training rows. The table has so few different rows that chance can explain it.`;
  const outcome = count === rows ? 'say nothing of new rows' : 'may be too good';
  return `${some} ${count === 1 ? 'is' : 'are'} among the training rows, so the test scores ${outcome}.`;
}

/** One for each test file that has training rows. */
export function notesOnOverlap(tests: TestAnswer[]): string[] {
  const byFile = new Map<string, TestAnswer[]>();
  for (const test of tests.filter(({ overlap }) => overlap))
    if (!byFile.get(test.digest)?.push(test)) byFile.set(test.digest, [test]);
  return [...byFile.values()].map(noteOn);
}
