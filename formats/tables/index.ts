/** Reads each agent's share of a user's table. */
import { InputError } from '../../core/errors.js';
import { resolveTableData } from '../../core/experiment/table-defaults.js';
import type { FileData } from '../../core/experiment/table-schema.js';
import { pathFor } from '../../core/experiment/types.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import type { Cost } from '../../core/plugin.js';
import { Random } from '../../core/random.js';
import { TABLE_LIMITS } from './limits.js';
import { RowBuffer } from './row-buffer.js';
import { holdOut, makeShare, type Share } from './share.js';
import { deal, type Deal } from './split.js';
import { readSplitKeys } from './split-keys.js';
import { TableFile } from './table-file.js';

export type { Share };

/** Turns a user's path into a real one, or throws an InputError. */
export type Locate = (path: string) => Promise<string>;

/** Counts every unusable row, so that all agents give the same message. */
async function refuse(file: TableFile): Promise<never> {
  const { faults, keys } = await readSplitKeys(file, 'none', true);
  throw faults.refusal(keys.length);
}

async function dealRows(file: TableFile, data: FileData, agents: string[]): Promise<Deal> {
  const drop = data.missing === 'drop';
  // These two need no look ahead, so a node parses no row but its own.
  if (!drop && data.split === 'none') return { owner: () => 0, notes: [] };
  if (!drop && data.split === 'round-robin') return { owner: (r) => r % agents.length, notes: [] };

  const splitKeys = await readSplitKeys(file, data.split, drop);
  const { faults, keys } = splitKeys;
  if (faults.count > 0 && (!drop || faults.count === keys.length)) await refuse(file);
  const dealt = deal(data.split, splitKeys, agents, file.labels);
  if (faults.count > 0) dealt.notes.push(faults.note(keys.length));
  return dealt;
}

export function checkRoom(numbers: number, shown: string): void {
  if (numbers <= TABLE_LIMITS.numbers) return;
  const limit = TABLE_LIMITS.numbers.toLocaleString('en-US');
  throw new InputError(
    `${shown} is too large: one process keeps at most ${limit} numbers (rows × columns). ` +
      'Use more nodes or list fewer features',
    'data',
  );
}

/** `keep` is told how many numbers each stored row adds. */
async function fillBuffers(
  file: TableFile,
  dealt: Deal,
  owners: number[],
  keep: (n: number) => void,
) {
  const { reader } = file;
  const buffers = new Map(owners.map((owner) => [owner, new RowBuffer(reader.width)]));
  const row = new Float64Array(reader.width);
  let faulty = false;
  await file.scan(({ text }, place) => {
    const buffer = buffers.get(dealt.owner(place));
    if (!buffer || (faulty ||= reader.read(reader.table.cells(text), row) !== undefined)) return;
    keep(row.length);
    buffer.put(row, dealt.position?.(place));
  });
  if (faulty) await refuse(file);
  return buffers;
}

/** All the rows of one file, with a note on any that were dropped. */
export async function readWhole(file: TableFile, data: FileData) {
  const dealt = await dealRows(file, { ...data, split: 'none' }, []);
  let kept = 0;
  const keep = (numbers: number) => checkRoom((kept += numbers), file.reader.shown);
  return { buffer: (await fillBuffers(file, dealt, [0], keep)).get(0)!, notes: dealt.notes };
}

/** The shares of the `wanted` agents, in that order. Agents that name one file read it together. */
export async function openShares(
  setting: { data: FileData; cost: Cost; seed: number; agents: string[]; holdoutDraws?: number[] },
  wanted: number[],
  locate: Locate,
  maybeYield: MaybeYield,
): Promise<Share[]> {
  const { cost, seed, agents, holdoutDraws } = setting;
  const data = resolveTableData(setting.data, cost);
  const readers = new Map<string, number[]>();
  for (const k of wanted) {
    const shown = pathFor(data.path, agents[k]);
    if (!readers.get(shown)?.push(k)) readers.set(shown, [k]);
  }

  const shares = new Map<number, Share>();
  let kept = 0;
  for (const [shown, group] of readers) {
    const file = await TableFile.open(await locate(shown), shown, { data, cost }, maybeYield);
    const whole = data.split === 'none';
    const part = whole ? group.length : group.length / agents.length;
    checkRoom(kept + part * file.sparseRows * file.reader.width, shown);
    const dealt = await dealRows(file, data, agents);
    const buffers = await fillBuffers(file, dealt, whole ? [0] : group, (numbers) =>
      checkRoom((kept += numbers * (whole ? group.length : 1)), shown),
    );
    const rowsDigest = whole && data.holdout > 0 ? buffers.get(0)!.digest() : undefined;
    const known = { ...file.reader.describe(), digest: file.digest, rowsDigest };
    known.notes.push(...dealt.notes);
    for (const k of group) {
      const buffer = buffers.get(whole ? 0 : k)!;
      const random = new Random([seed, 'holdout', holdoutDraws?.[k] ?? k]);
      const held = holdOut(buffer.count, data.holdout, random);
      shares.set(k, await makeShare(buffer, held, file, known, maybeYield));
    }
  }
  const rows = [...shares.values()].reduce(
    (sum, { summary }) => sum + summary.rows! + summary.heldOut,
    0,
  );
  return wanted.map((k) => {
    const share = shares.get(k)!;
    // Categories make rows wider than they were read.
    return {
      ...share,
      rows: (plan) => (checkRoom(rows * plan.width, share.summary.source), share.rows(plan)),
    };
  });
}
