/** Reads each agent's share of a user's table. */
import type { TablePlan } from '../../core/data/table-types.js';
import { setsRowsAside, type RowKey } from '../../core/data/test-rows.js';
import { InputError } from '../../core/errors.js';
import { resolveTableData } from '../../core/experiment/table-defaults.js';
import { filesFor } from '../../core/experiment/table-fields.js';
import type { FileData } from '../../core/experiment/table-schema.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { onceFor } from '../../core/once.js';
import { ArrayFile } from '../arrays/array-file.js';
import { ArrayReader } from '../arrays/array-reader.js';
import { TABLE_LIMITS } from '../tables/limits.js';
import { keysOf } from './row-keys.js';
import { makeShare, marksByKey, marksByPlace, type Share } from './share.js';
import type { Deal, Locate, ReadSetting, RowStore, TableSource } from './source.js';
import { deal, type Dealing } from './split.js';
import { TableFile } from '../tables/table-file.js';
import type { Table } from '../tables/table.js';

export type { Locate, Share };

/** The paths in `setting` are one agent's. `choose` gives settings that depend on what a text file turns out to be. */
export async function openSource(
  setting: ReadSetting,
  locate: Locate,
  maybeYield: MaybeYield,
  choose?: (table: Table) => Partial<FileData>,
): Promise<TableSource> {
  const { path: shown, labels, images } = setting.data;
  const path = await locate(shown);
  const array = await ArrayReader.open(path, shown, maybeYield);
  if (array) return ArrayFile.open(array, setting, locate, maybeYield);
  if (labels ?? images)
    throw new InputError(
      `is for an IDX or .npy array, and ${shown} is neither. In a table, data.target names the column`,
      labels ? 'data.labels' : 'data.images',
    );
  return TableFile.open(path, shown, setting, maybeYield, choose);
}

/** Counts every unusable row, so that all agents give the same message. */
async function refuse(source: TableSource): Promise<never> {
  const { faults, keys } = await source.keys('none', true);
  throw faults.refusal(keys.length);
}

async function dealRows(
  source: TableSource,
  { split, missing }: FileData,
  dealing: Dealing,
): Promise<Deal> {
  const drop = missing === 'drop';
  // These two need no look ahead, so a node parses no row but its own.
  if (!drop && split === 'none') return { owner: () => 0, notes: [] };
  if (!drop && split === 'round-robin')
    return { owner: (r) => r % dealing.agents.length, notes: [] };

  const splitKeys = await source.keys(split, drop);
  const { faults, keys } = splitKeys;
  if (faults.count > 0 && (!drop || faults.count === keys.length)) await refuse(source);
  const dealt = deal(split, splitKeys, source.labels, dealing);
  if (faults.count > 0) dealt.notes.push(faults.note(keys.length));
  return dealt;
}

/** The rows of the `owners`, with notes on any that were left out. `keep` is told of the doubles that they take. */
async function readRows(
  source: TableSource,
  data: FileData,
  dealing: Dealing,
  owners: number[],
  keep: (numbers: number) => void,
): Promise<{ stores: Map<number, RowStore>; notes: string[] }> {
  const { split, missing } = data;
  if (missing === 'drop' && (split === 'none' || split === 'round-robin') && source.fillInTurn) {
    const agents = split === 'none' ? 1 : dealing.agents.length;
    const { stores, faults, rows } = await source.fillInTurn(agents, owners, keep);
    if (faults.count > 0 && faults.count === rows) throw faults.refusal(rows);
    return { stores, notes: faults.count > 0 ? [faults.note(rows)] : [] };
  }
  const dealt = await dealRows(source, data, dealing);
  const stores = (await source.fill(dealt, owners, keep)) ?? (await refuse(source));
  return { stores, notes: dealt.notes };
}

export function checkRoom(numbers: number, shown: string): void {
  if (numbers <= TABLE_LIMITS.numbers) return;
  const limit = TABLE_LIMITS.numbers.toLocaleString('en-US');
  throw new InputError(
    `${shown} is too large: one process keeps at most ${limit} numbers (rows × columns) of 8 bytes. ` +
      'Use more nodes or list fewer features',
    'data',
  );
}

/** All the rows of one file, with a note on any that were dropped. */
export async function readWhole(source: TableSource, data: FileData) {
  checkRoom(source.room, source.shown);
  let kept = 0;
  const keep = (numbers: number) => checkRoom((kept += numbers), source.shown);
  const alone = { agents: [], seed: 0 };
  const { stores, notes } = await readRows(source, { ...data, split: 'none' }, alone, [0], keep);
  return { store: stores.get(0)!, notes };
}

/** The shares of the `wanted` agents, in that order. Agents that name one file read it together. */
export async function openShares(
  setting: ReadSetting & Dealing & { holdoutDraws?: number[]; holdoutKey?: RowKey },
  wanted: number[],
  locate: Locate,
  maybeYield: MaybeYield,
): Promise<Share[]> {
  const { cost, seed, agents, holdoutDraws, holdoutKey } = setting;
  const data = resolveTableData(setting.data, cost);
  const readers = new Map<string, number[]>();
  for (const k of wanted) {
    const files = JSON.stringify(filesFor(data, agents[k]));
    if (!readers.get(files)?.push(k)) readers.set(files, [k]);
  }

  const shares = new Map<number, Share>();
  const held: RowStore[] = [];
  let kept = 0;
  for (const group of readers.values()) {
    const own = { ...data, ...filesFor(data, agents[group[0]]) };
    const source = await openSource({ ...setting, data: own }, locate, maybeYield);
    const whole = data.split === 'none';
    checkRoom(kept + source.room * (whole ? group.length : group.length / agents.length), own.path);
    const keep = (numbers: number) =>
      checkRoom((kept += numbers * (whole ? group.length : 1)), own.path);
    const { stores, notes } = await readRows(source, data, setting, whole ? [0] : group, keep);
    const rowsDigest = whole && setsRowsAside(data) ? stores.get(0)!.digest() : undefined;
    const known = { ...source.describe(), digest: source.digest, rowsDigest };
    known.notes.push(...notes);
    const { labels } = source;
    for (const k of group) {
      const store = stores.get(whole ? 0 : k)!;
      let found: Promise<Float64Array> | undefined;
      // An experiment has one key, and asks for its rows' in parts.
      const keys = ({ ignored }: RowKey) =>
        (found ??= keysOf(store, { columns: known.columns, labels, ignored }, maybeYield));
      const marks = holdoutKey
        ? marksByKey(await keys(holdoutKey), own, seed)
        : marksByPlace(store.count, own, seed, holdoutDraws?.[k] ?? k);
      shares.set(k, { ...(await makeShare(store, marks, labels, known, maybeYield)), keys });
      held.push(store);
    }
  }
  const roomOf = onceFor((plan: TablePlan) => held.reduce((sum, it) => sum + it.room(plan), 0));
  return wanted.map((k) => {
    const { summary, rows, keys } = shares.get(k)!;
    return { summary, keys, rows: (plan) => (checkRoom(roomOf(plan), summary.source), rows(plan)) };
  });
}
