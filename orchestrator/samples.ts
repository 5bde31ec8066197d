/** The stored samples of the run under way, and its logs of events. */
import type { LogPart } from '../core/asynchrony/event-log.js';
import type { Sample } from '../core/measurement/sample.js';
import { bytesOf, concatenated, numbersOf, stretchesOf } from '../core/vector.js';
import type { Database } from './database.js';

type Blobs = Record<'counters' | 'positions' | 'trials', ArrayBuffer>;

/** What the numbers in a row's `trials` are: each curve's values, and then any iterates. */
interface Layout extends Pick<Sample, 'trials' | 'lives' | 'iterations'> {
  names: string[];
  /** The last so many numbers are those of the agents as they stood, with their counters first. */
  standing?: Layout & { leads: number[]; length: number };
}

export const blobOf = (numbers: Float64Array) => Buffer.from(bytesOf(numbers));
export const numbersIn = (blob: ArrayBuffer) => numbersOf(new Uint8Array(blob));

function packed(sample: Sample): { numbers: Float64Array; layout: Layout } {
  const { values, trials, lives, iterations, iterates, standing } = sample;
  const layout: Layout = { trials, names: [...values.keys()], lives, iterations };
  const parts = [...values.values(), ...(iterates ? [iterates] : [])];
  if (standing) {
    const inner = packed(standing);
    const length = standing.counters.length + inner.numbers.length;
    parts.push(standing.counters, inner.numbers);
    layout.standing = { ...inner.layout, leads: standing.leads, length };
  }
  return { numbers: concatenated(parts), layout };
}

function unpacked(
  counters: Float64Array,
  numbers: Float64Array,
  positions: Float64Array,
  layout: Layout,
): Sample {
  const { trials, names, lives, iterations, standing } = layout;
  const end = numbers.length - (standing?.length ?? 0);
  const columns = stretchesOf(numbers.subarray(0, trials * names.length), trials);
  const iterates = numbers.subarray(trials * names.length, end);
  const ahead = numbers.subarray(end);
  return {
    ...{ trials, counters, positions, lives, iterations, culprit: 0 },
    values: new Map(names.map((name, i) => [name, columns[i]])),
    agents: new Map(),
    iterates: iterates.length > 0 ? iterates : undefined,
    standing: standing && {
      ...unpacked(
        ahead.subarray(0, counters.length),
        ahead.subarray(counters.length),
        positions,
        standing,
      ),
      leads: standing.leads,
    },
  };
}

export function insertSample(db: Database, id: string, place: number, sample: Sample): void {
  const { numbers, layout } = packed(sample);
  const blobs = [sample.counters, numbers, sample.positions].map(blobOf);
  const sql =
    'INSERT INTO samples (id, sample, counters, trials, positions, curves) VALUES (?, ?, ?, ?, ?, ?)';
  db.run(sql, id, place, ...blobs, JSON.stringify(layout));
}

export function samplesOf(db: Database, id: string): Sample[] {
  const sql = 'SELECT * FROM samples WHERE id = ? ORDER BY sample';
  return db
    .all<Blobs & { curves: string }>(sql, id)
    .map(({ counters, trials, positions, curves }) =>
      unpacked(numbersIn(counters), numbersIn(trials), numbersIn(positions), JSON.parse(curves)),
    );
}

export function insertLogPart(
  db: Database,
  id: string,
  { agent, incarnation, offset, bytes }: LogPart,
): void {
  db.run(
    'INSERT OR REPLACE INTO logs VALUES (?, ?, ?, ?, ?)',
    id,
    agent,
    incarnation,
    offset,
    Buffer.from(bytes),
  );
}

export function logsOf(db: Database, id: string): LogPart[] {
  const sql =
    'SELECT agent, incarnation, start AS offset, bytes FROM logs WHERE id = ? ORDER BY start';
  return db
    .all<Omit<LogPart, 'bytes'> & { bytes: ArrayBuffer }>(sql, id)
    .map((row) => ({ ...row, bytes: new Uint8Array(row.bytes) }));
}
