/** The JSON of the LEAF benchmark: `user_data` has each user's samples `x` and their targets `y`. */
import type { Hash } from 'node:crypto';
import { InputError } from '../../core/errors.js';
import { counted } from '../../core/text.js';
import { bytesOf, unreadable } from '../text.js';
import { EntryCutter } from './json-entries.js';
import { cellOf, objectOf } from './json-lines.js';
import { headSize, TABLE_LIMITS } from './limits.js';
import { quoted } from './names.js';
import { flatten, namesOf, shapeOf } from './nested.js';
import { isMissing, isNumeric, Numbers } from './numbers.js';
import type { Cell, OpenFile, StoredTable } from './table.js';

interface Sample {
  user: string;
  x: unknown;
  y: unknown;
}

type File = Pick<OpenFile, 'path' | 'shown'>;

const piecesOf = ({ path, shown }: File) => bytesOf(path, shown, TABLE_LIMITS.fileBytes);

/** Whether it is one object whose `user_data` holds objects. Of other files it reads little. */
export async function isLeaf(file: File): Promise<boolean> {
  const cutter = new EntryCutter('user_data');
  for await (const piece of piecesOf(file)) {
    const [first] = cutter.push(piece);
    if (first) return /^\s*"([^"\\]|\\.)*"\s*:\s*\{/.test(first.toString('latin1', 0, 1000));
    if (cutter.state === 'closed' || cutter.state === 'other') break;
  }
  return false;
}

function samplesIn(entry: Buffer, shown: string): Sample[] {
  let text;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(entry);
  } catch (error) {
    throw unreadable(error, shown);
  }
  const parsed = objectOf(`{${text}}`);
  if (!parsed)
    throw new InputError(`${shown} is not valid JSON in the user at ${quoted(text.trim())}`);
  return Object.entries(parsed).flatMap(([user, data]) => {
    const { x, y } = (data ?? {}) as Record<string, unknown>;
    const refusal = (why: string) => new InputError(`the user ${quoted(user)} of ${shown} ${why}`);
    if (!Array.isArray(x) || !Array.isArray(y)) throw refusal('needs the lists "x" and "y"');
    if (x.length !== y.length)
      throw refusal(`has ${counted(x.length, 'sample')} and ${counted(y.length, 'target')}`);
    return x.map((sample: unknown, i) => ({ user: user.trim(), x: sample, y: y[i] as unknown }));
  });
}

/** The samples of one user after another. */
async function* usersOf(file: File, hash?: Hash): AsyncGenerator<Sample[]> {
  const cutter = new EntryCutter('user_data');
  for await (const piece of piecesOf(file)) {
    hash?.update(piece);
    for (const entry of cutter.push(piece)) yield samplesIn(entry, file.shown);
  }
  if (cutter.state !== 'closed')
    throw new InputError(`${file.shown} is not one whole JSON object, as LEAF's files are`);
}

async function headOf(file: File) {
  let rows: Sample[] = [];
  for await (const samples of usersOf(file)) {
    rows = rows.concat(samples);
    const most = headSize([rows[0]?.x].flat(8).length);
    if (rows.length > most) return { rows: rows.slice(0, most), whole: false };
  }
  if (rows.length === 0) throw new InputError(`${file.shown} has no rows`);
  return { rows, whole: true };
}

const isText = (value: unknown) =>
  typeof value === 'string' && !isNumeric(value.trim()) && !isMissing(value.trim());

export async function leafTable(file: OpenFile): Promise<StoredTable<Sample>> {
  const { shown, maybeYield } = file;
  const head = await headOf(file);
  const samples = head.rows.map(({ x }) => x);
  // It is not quoted, since it is a user's own words.
  if (samples.every((x) => [x].flat(8).some(isText)))
    throw new InputError(
      `the samples of ${shown} are text or the names of files, and a cost needs numbers. Turn each "x" into a list of numbers, such as word counts or pixels`,
    );
  const shape = shapeOf(samples, shown);

  function cells({ user, x, y }: Sample): Cell[] | string {
    const row: Cell[] = [user];
    if (!flatten(x, shape, row, cellOf))
      return 'its "x" is longer than in the first rows, or nested otherwise';
    const target = Array.isArray(y) && y.length === 1 ? (y[0] as unknown) : y;
    return flatten(target, null, row, cellOf) ? row : 'its "y" is not one target';
  }

  return {
    format: 'leaf',
    columns: ['user', ...namesOf(shape, 'x'), 'y'],
    named: true,
    numbers: new Numbers([], '.', '.'),
    declared: new Map([[0, 'an ID']]),
    head,
    unit: 'row',
    cells,
    cell(sample, place) {
      const row = place === 0 ? [sample.user] : cells(sample);
      return typeof row === 'string' ? undefined : row[place];
    },
    async scan(visit, hash) {
      let row = 0;
      for await (const user of usersOf(file, hash)) {
        for (const sample of user) visit(sample, ++row);
        await maybeYield();
      }
    },
  };
}
