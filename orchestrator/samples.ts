/** The stored samples of the run under way. */
import type { Sample } from '../core/measurement/sample.js';
import { bytesOf, concatenated, numbersOf, stretchesOf } from '../core/vector.js';
import type { Database } from './database.js';

type Blobs = Record<'counters' | 'positions' | 'trials', ArrayBuffer>;

export const blobOf = (numbers: Float64Array) => Buffer.from(bytesOf(numbers));
export const numbersIn = (blob: ArrayBuffer) => numbersOf(new Uint8Array(blob));

export function insertSample(db: Database, id: string, place: number, sample: Sample): void {
  const { counters, positions, values, trials, lives, iterates } = sample;
  // Where lives end, no node can be asked for its iterates later, so they follow the curves' values.
  const numbers = concatenated([...values.values(), ...(lives && iterates ? [iterates] : [])]);
  const blobs = [counters, numbers, positions].map(blobOf);
  const curves = JSON.stringify({ trials, names: [...values.keys()], lives });
  const sql =
    'INSERT INTO samples (id, sample, counters, trials, positions, curves) VALUES (?, ?, ?, ?, ?, ?)';
  db.run(sql, id, place, ...blobs, curves);
}

export function samplesOf(db: Database, id: string): Sample[] {
  const sql = 'SELECT * FROM samples WHERE id = ? ORDER BY sample';
  return db.all<Blobs & { curves: string }>(sql, id).map((row) => {
    const { trials, names, lives }: Sample & { names: string[] } = JSON.parse(row.curves);
    const numbers = numbersIn(row.trials);
    const columns = stretchesOf(numbers.subarray(0, trials * names.length), trials);
    const iterates = numbers.subarray(trials * names.length);
    return {
      trials,
      counters: numbersIn(row.counters),
      culprit: 0,
      values: new Map(names.map((name, i) => [name, columns[i]])),
      agents: new Map(),
      positions: numbersIn(row.positions),
      ...(lives && { lives, iterates: iterates.length > 0 ? iterates : undefined }),
    };
  });
}
