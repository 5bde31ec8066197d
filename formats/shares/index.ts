/** Reads each agent's share of a user's table. */
import type { TablePlan } from '../../core/data/table-types.js';
import type { Unusable } from '../../core/data/unusable.js';
import { setsRowsAside } from '../../core/data/test-rows.js';
import { InputError } from '../../core/errors.js';
import { resolveTableData } from '../../core/data/table-defaults.js';
import { filesFor } from '../../core/data/table-fields.js';
import type { FileData } from '../../core/data/table-schema.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { onceFor } from '../../core/once.js';
import { ArrayFile } from '../arrays/array-file.js';
import { openArrays } from '../arrays/open-array.js';
import { TABLE_LIMITS } from '../tables/limits.js';
import type { Table } from '../tables/table.js';
import { keysOf } from './row-keys.js';
import { makeShare, marksByKey, marksByPlace, type Share } from './share.js';
import type {
  ReserveMemory,
  Locate,
  Part,
  ReadSetting,
  RowStore,
  SplitKeys,
  TableSource,
} from './source.js';
import { deal, type Dealing } from './split.js';
import { TableFile } from './table-file.js';

export type { Locate, Share };

/** The paths in `setting` are one agent's. Only a test file has `choose`, which gives settings that depend on what a table turns out to be. */
export async function openSource(
  setting: ReadSetting,
  locate: Locate,
  maybeYield: MaybeYield,
  choose?: (table: Table) => Partial<FileData>,
): Promise<TableSource> {
  const { path: shown, labels, images } = setting.data;
  const arrays = await openArrays(setting.data, choose ? 'test' : 'training', locate, maybeYield);
  if (arrays) return ArrayFile.open(arrays, setting, choose !== undefined);
  if (labels ?? images)
    throw new InputError(
      `is for an IDX or .npy array, and ${shown} is neither. In a table, data.target names the column`,
      labels ? 'data.labels' : 'data.images',
    );
  return TableFile.open(await locate(shown), shown, setting, maybeYield, choose);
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

/** Counts numbers as they are kept, and refuses too many. */
function counter(shown: string, kept = { numbers: 0 }, copies = 1): ReserveMemory {
  return (numbers) => checkRoom((kept.numbers += numbers * copies), shown);
}

/** The rows of the `owners`, with notes on any that were left out. */
async function dealRows(
  source: TableSource,
  splitKeys: SplitKeys,
  { split, missing }: FileData,
  dealing: Dealing,
  owners: number[],
) {
  const { faults, keys } = splitKeys;
  if (faults.count > 0 && (missing !== 'drop' || faults.count === keys.length))
    throw faults.refusal(keys.length);
  const dealt = deal(split, splitKeys, source.labels, dealing);
  const stores = await source.fill(dealt, owners, counter(source.shown));
  const dropped = faults.count > 0 ? [faults.note(keys.length)] : [];
  return { stores, notes: [...dealt.notes, ...dropped] };
}

/** All the rows of one file, with a note on any that were dropped. */
export async function readWhole(source: TableSource, data: FileData) {
  checkRoom(source.room, source.shown);
  const keys = await source.keys(counter(source.shown));
  const alone = { agents: ['0'], seed: 0 };
  const { stores, notes } = await dealRows(source, keys, { ...data, split: 'none' }, alone, [0]);
  return { store: stores.get(0)!, notes };
}

/** One file, and those of a process's agents that read it. */
interface Opened {
  source: TableSource;
  own: FileData;
  group: number[];
  keep: ReserveMemory;
  /** The rows that this process judges, where other processes judge the rest. */
  part?: Part;
}

/** What settles the shares, beside the files. */
export interface Sharing {
  seed: number;
  holdoutDraws?: number[];
  holdoutByKey?: true;
  /** What each agent found in its part of a shared file. Without it, a process judges all rows itself. */
  unusable?: Unusable[];
}

/** The files of the `wanted` agents. Agents that name one file read it together. */
export class AgentFiles {
  private constructor(
    private readonly files: Opened[],
    private readonly agents: string[],
    private readonly wanted: number[],
    private readonly maybeYield: MaybeYield,
  ) {}

  static async open(
    setting: ReadSetting & { agents: string[] },
    wanted: number[],
    locate: Locate,
    maybeYield: MaybeYield,
  ): Promise<AgentFiles> {
    const { cost, agents } = setting;
    const data = resolveTableData(setting.data, cost);
    const readers = new Map<string, number[]>();
    for (const k of wanted) {
      const paths = JSON.stringify(filesFor(data, agents[k]));
      if (!readers.get(paths)?.push(k)) readers.set(paths, [k]);
    }

    const files: Opened[] = [];
    const kept = { numbers: 0 };
    const whole = data.split === 'none';
    for (const group of readers.values()) {
      const own = { ...data, ...filesFor(data, agents[group[0]]) };
      const source = await openSource({ ...setting, data: own }, locate, maybeYield);
      const keep = counter(own.path, kept, whole ? group.length : 1);
      keep(whole ? source.room : (source.room * group.length) / agents.length);
      // Under round-robin the part is the share itself, unless rows are dropped.
      const mine = agents.map((_, k) => group.includes(k));
      const isShared = !whole && wanted.length < agents.length;
      const part = isShared ? (row: number) => mine[row % agents.length] : undefined;
      files.push({ source, own, group, keep, part });
    }
    return new AgentFiles(files, agents, wanted, maybeYield);
  }

  /** Of its part of a shared file. Undefined if it needs no other process's. */
  async unusable(): Promise<Unusable | undefined> {
    const [{ source, part, keep }, ...others] = this.files;
    return part && others.length === 0 ? source.unusableIn?.(part, keep) : undefined;
  }

  /** In the order of the wanted agents. */
  async shares({ seed, holdoutDraws, holdoutByKey, unusable }: Sharing): Promise<Share[]> {
    const { agents, maybeYield } = this;
    const shares = new Map<number, Share>();
    const held: RowStore[] = [];
    for (const { source, own, group, keep, part } of this.files) {
      const whole = own.split === 'none';
      const splitKeys = await source.keys(keep, part && unusable && { part, told: unusable });
      const owners = whole ? [0] : group;
      const { stores, notes } = await dealRows(source, splitKeys, own, { agents, seed }, owners);
      const rowsDigest = whole && setsRowsAside(own) ? stores.get(0)!.digest() : undefined;
      const known = { ...source.describe(), digest: source.digest, rowsDigest };
      known.notes.push(...notes);
      const { labels } = source;
      for (const k of group) {
        const store = stores.get(whole ? 0 : k)!;
        let found: Promise<Float64Array> | undefined;
        // They are asked for in parts.
        const keys = () =>
          (found ??= keysOf(store, { columns: known.columns, labels }, maybeYield));
        const marks = holdoutByKey
          ? marksByKey(await keys(), own, seed)
          : marksByPlace(store.count, own, seed, holdoutDraws?.[k] ?? k);
        shares.set(k, { ...(await makeShare(store, marks, labels, known, maybeYield)), keys });
        held.push(store);
      }
    }
    const roomOf = onceFor((plan: TablePlan) => held.reduce((sum, it) => sum + it.room(plan), 0));
    return this.wanted.map((k) => {
      const share = shares.get(k)!;
      const rows = (plan: TablePlan) => {
        checkRoom(roomOf(plan), share.summary.source);
        return share.rows(plan);
      };
      return { ...share, rows };
    });
  }
}
