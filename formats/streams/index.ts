/** Rows taken as they arrive, from standard input or a growing file. */
import { basename } from 'node:path';
import type { Readable } from 'node:stream';
import type { RowStream, ShardSummary, TablePlan } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import { resolveTableData } from '../../core/data/table-defaults.js';
import { pathFor } from '../../core/data/table-fields.js';
import { arranger } from '../shares/arrange.js';
import type { Locate } from '../shares/index.js';
import { fileFeed, pipeFeed } from './feed.js';
import { LiveRows, type StreamSetting } from './live-rows.js';
import { RowLog } from './row-log.js';
import { Spool } from './spool.js';
import { ownStdin } from './stdin.js';

export interface StreamAccess {
  locate: Locate;
  /** Agents that are given the same stream each see all its lines, if all open before any reads. */
  stdin: () => Readable;
  /** The file that keeps the rows that this agent uses. */
  rowLog: string;
  /** With this, the process's own standard input is read, and this file keeps the lines that are not used yet. */
  spool?: string;
  /** Reads the row log alone. */
  recorded: boolean;
  signal: AbortSignal;
}

export interface OpenStream {
  summary: ShardSummary;
  rows(plan: TablePlan): RowStream;
  /** The rows of the live input that `missing: drop` has left out so far. */
  dropped(): number;
  close(): Promise<void>;
}

/** A growing file is read again from its start, so it must begin with the recorded rows. */
function catchUp(live: LiveRows, rowLog: RowLog, shown: string): () => Float64Array | undefined {
  const recorded = rowLog.count;
  let passed = 0;
  return () => {
    while (passed < recorded) {
      const row = live.next();
      if (!row) return undefined;
      if (rowLog.row(passed++).some((value, i) => value !== row[i])) {
        throw new InputError(`${shown} no longer starts with the rows that this run has used`);
      }
    }
    return live.next();
  };
}

/** `reread` gives the next row of an input that can be read again from its start. */
function serve(
  rowLog: RowLog,
  live?: LiveRows,
  reread?: () => Float64Array | undefined,
): OpenStream {
  const next = reread ?? (() => live?.next());
  const summary = rowLog.header.survey;
  let failure: unknown;
  let closed = false;

  function reach(end: number): boolean {
    if (closed) return false;
    try {
      for (let row; !failure && rowLog.count < end && (row = next());) rowLog.append(row);
    } catch (error) {
      failure = error;
    }
    return rowLog.count >= end;
  }

  return {
    summary,
    rows(plan) {
      const arrange = arranger(plan, summary.columns);
      return {
        take(first, count, out, at) {
          if (!reach(first + count)) return false;
          for (let i = 0; i < count; i++)
            arrange(rowLog.row(first + i), 0, out, at + i * plan.width);
          return true;
        },
        async wait(first, count) {
          while (!reach(first + count)) {
            if (failure) throw failure;
            if (closed || !live || live.ended) return false;
            await live.arrival().catch((error) => closed || Promise.reject(error));
          }
          return true;
        },
        checkUsed(count) {
          if (!reread && rowLog.count < count) throw rowLog.damage();
        },
        fingerprint: (count) => rowLog.fingerprint(count),
      };
    },
    dropped: () => live?.dropped ?? 0,
    async close() {
      if (closed) return;
      closed = true;
      rowLog.close();
      await live?.close();
    },
  };
}

function feedOfStdin(access: StreamAccess, shown: string, log: string) {
  if (!access.spool) return pipeFeed(access.stdin(), shown);
  const spool = new Spool(access.spool);
  const left = spool.recover(log);
  return pipeFeed(ownStdin(left?.bytes ?? 0), shown, { spool, left });
}

/** Resolves once the columns are known: from the row log, or else from the input's first row. */
export async function openStream(
  given: StreamSetting,
  index: number,
  access: StreamAccess,
): Promise<OpenStream> {
  const setting = { ...given, data: resolveTableData(given.data, given.cost) };
  const agent = setting.agents[index];
  let rowLog = RowLog.open(access.rowLog, access.recorded ? 'r' : 'r+');
  if (access.recorded) {
    if (!rowLog) throw new InputError(`there is no record of the rows that agent ${agent} used`);
    return serve(rowLog);
  }

  const piped = setting.data.path === '-';
  const shown = piped ? 'standard input' : pathFor(setting.data.path, agent);
  const log = basename(access.rowLog);
  let live: LiveRows | undefined;
  try {
    const feed = piped
      ? feedOfStdin(access, shown, log)
      : await fileFeed(await access.locate(shown), shown);
    live = new LiveRows(feed, setting, index, shown, access.signal);
    await live.begin(rowLog?.header);
    const unknown = { rows: null, heldOut: 0, digest: null, moments: [], labels: [] };
    const summary = { ...live.reader.describe(), notes: live.notes, ...unknown };
    rowLog ??= RowLog.create(access.rowLog, {
      survey: summary,
      width: live.reader.width,
      head: live.head,
    });
    if (!piped) return serve(rowLog, live, catchUp(live, rowLog, shown));
    // A killed process had recorded these since it last kept its lines.
    const recorded = live.fill(log, rowLog.count);
    if (recorded < 0) throw rowLog.damage();
    for (let i = 0; i < recorded; i++) live.next();
    return serve(rowLog, live);
  } catch (error) {
    rowLog?.close();
    await live?.close();
    throw error;
  }
}
