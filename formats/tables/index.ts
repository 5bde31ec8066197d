/** Reads each agent's share of a user's table. */
import type { Breathe } from '../../core/breathe.js';
import { resolveTableData } from '../../core/data/table-defaults.js';
import { InputError } from '../../core/errors.js';
import type { FileData } from '../../core/experiment/table-schema.js';
import type { Cost } from '../../core/plugin.js';
import { Random } from '../../core/random.js';
import { takeCensus } from './census.js';
import { TABLE_LIMITS } from './limits.js';
import { Pile } from './pile.js';
import { holdOut, makeShare, type Share } from './share.js';
import { deal, type Deal } from './split.js';
import { TableFile } from './table-file.js';

export type { Share };

/** Turns a user's path into a real one, or throws an InputError. */
export type Locate = (path: string) => Promise<string>;

export const pathFor = (path: string, agent: string) => path.replaceAll('{agent}', () => agent);

/** Counts every unusable row, so that all agents give the same message. */
async function refuse(file: TableFile): Promise<never> {
  const { faults, keys } = await takeCensus(file, 'none', true);
  throw faults.refusal(keys.length);
}

async function dealRows(file: TableFile, data: FileData, agents: string[]): Promise<Deal> {
  const drop = data.missing === 'drop';
  // These two need no look ahead, so a node parses no row but its own.
  if (!drop && data.split === 'none') return { owner: () => 0, notes: [] };
  if (!drop && data.split === 'round-robin') return { owner: (r) => r % agents.length, notes: [] };

  const census = await takeCensus(file, data.split, drop);
  const { faults, keys } = census;
  if (faults.count > 0 && (!drop || faults.count === keys.length)) await refuse(file);
  const dealt = deal(data.split, census, agents, file.labels);
  if (faults.count > 0) dealt.notes.push(faults.note(keys.length));
  return dealt;
}

function checkRoom(numbers: number, shown: string): void {
  if (numbers <= TABLE_LIMITS.numbers) return;
  const limit = TABLE_LIMITS.numbers.toLocaleString('en-US');
  throw new InputError(
    `${shown} is too large: one process keeps at most ${limit} numbers (rows × columns). ` +
      'Use more nodes or list fewer features',
    'data',
  );
}

/** `keep` is told how many numbers each stored row adds. */
async function fillPiles(
  file: TableFile,
  dealt: Deal,
  owners: number[],
  keep: (n: number) => void,
) {
  const { reader } = file;
  const piles = new Map(owners.map((owner) => [owner, new Pile(reader.width)]));
  const row = new Float64Array(reader.width);
  let faulty = false;
  await file.scan(({ text }, place) => {
    const pile = piles.get(dealt.owner(place));
    if (!pile || (faulty ||= reader.read(reader.table.cells(text), row) !== undefined)) return;
    keep(row.length);
    pile.put(row, dealt.position?.(place));
  });
  if (faulty) await refuse(file);
  return piles;
}

/** The shares of the `wanted` agents, in that order. Agents that name one file read it together. */
export async function openShares(
  setting: { data: FileData; cost: Cost; seed: number; agents: string[]; holdoutDraws?: number[] },
  wanted: number[],
  locate: Locate,
  breathe: Breathe,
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
    const file = await TableFile.open(await locate(shown), shown, { data, cost }, breathe);
    const whole = data.split === 'none';
    const part = whole ? group.length : group.length / agents.length;
    checkRoom(kept + part * file.sparseRows * file.reader.width, shown);
    const dealt = await dealRows(file, data, agents);
    const piles = await fillPiles(file, dealt, whole ? [0] : group, (numbers) =>
      checkRoom((kept += numbers * (whole ? group.length : 1)), shown),
    );
    const rowsDigest = whole && data.holdout > 0 ? piles.get(0)!.digest() : undefined;
    const known = { ...file.reader.describe(), digest: file.digest, rowsDigest };
    known.notes.push(...dealt.notes);
    for (const k of group) {
      const pile = piles.get(whole ? 0 : k)!;
      const random = new Random([seed, 'holdout', holdoutDraws?.[k] ?? k]);
      const held = holdOut(pile.count, data.holdout, random);
      shares.set(k, await makeShare(pile, held, file, known, breathe));
    }
  }
  const rows = [...shares.values()].reduce(
    (sum, { survey }) => sum + survey.rows! + survey.heldOut,
    0,
  );
  return wanted.map((k) => {
    const share = shares.get(k)!;
    // Categories make rows wider than they were read.
    return {
      ...share,
      rows: (plan) => (checkRoom(rows * plan.width, share.survey.source), share.rows(plan)),
    };
  });
}
