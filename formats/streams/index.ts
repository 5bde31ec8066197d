/** Rows taken as they arrive, from standard input or a growing file. */
import type { Readable } from 'node:stream';
import { resolveTableData } from '../../core/data/table-defaults.js';
import type { RowStream, Survey, TablePlan } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import { arranger } from '../tables/arrange.js';
import { pathFor, type Locate } from '../tables/index.js';
import { fileFeed, pipeFeed } from './feed.js';
import { Journal } from './journal.js';
import { LiveRows, type StreamSetting } from './live-rows.js';

export interface StreamAccess {
  locate: Locate;
  /** Agents that are given the same stream each see all its lines, if all open before any reads. */
  stdin: () => Readable;
  /** The file that keeps the rows that this agent uses. */
  journal: string;
  /** Reads the journal alone. */
  recorded: boolean;
  signal: AbortSignal;
}

export interface OpenStream {
  survey: Survey;
  rows(plan: TablePlan): RowStream;
  /** The rows of the live input that `missing: drop` has left out so far. */
  dropped(): number;
  close(): Promise<void>;
}

/** A growing file is read again from its start, so it must begin with the recorded rows. */
function catchUp(live: LiveRows, journal: Journal, shown: string): () => Float64Array | undefined {
  const recorded = journal.count;
  let passed = 0;
  return () => {
    while (passed < recorded) {
      const row = live.next();
      if (!row) return undefined;
      if (journal.row(passed++).some((value, i) => value !== row[i])) {
        throw new InputError(`${shown} no longer starts with the rows that this run has used`);
      }
    }
    return live.next();
  };
}

/** `reread` gives the next row of an input that can be read again from its start. */
function serve(
  journal: Journal,
  live?: LiveRows,
  reread?: () => Float64Array | undefined,
): OpenStream {
  const next = reread ?? (() => live?.next());
  const { survey } = journal.header;
  let failure: unknown;
  let closed = false;

  function reach(end: number): boolean {
    if (closed) return false;
    try {
      for (let row; !failure && journal.count < end && (row = next());) journal.append(row);
    } catch (error) {
      failure = error;
    }
    return journal.count >= end;
  }

  return {
    survey,
    rows(plan) {
      const arrange = arranger(plan, survey);
      return {
        take(first, count, out, at) {
          if (!reach(first + count)) return false;
          for (let i = 0; i < count; i++)
            arrange(journal.row(first + i), 0, out, at + i * plan.width);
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
          if (!reread && journal.count < count) throw journal.damage();
        },
        fingerprint: (count) => journal.fingerprint(count),
      };
    },
    dropped: () => live?.dropped ?? 0,
    async close() {
      if (closed) return;
      closed = true;
      journal.close();
      await live?.close();
    },
  };
}

/** Resolves once the columns are known: from the journal, or else from the input's first row. */
export async function openStream(
  given: StreamSetting,
  index: number,
  access: StreamAccess,
): Promise<OpenStream> {
  const setting = { ...given, data: resolveTableData(given.data, given.cost) };
  const agent = setting.agents[index];
  let journal = Journal.open(access.journal, access.recorded ? 'r' : 'r+');
  if (access.recorded) {
    if (!journal) throw new InputError(`there is no record of the rows that agent ${agent} used`);
    return serve(journal);
  }

  const piped = setting.data.path === '-';
  const shown = piped ? 'standard input' : pathFor(setting.data.path, agent);
  let live: LiveRows | undefined;
  try {
    const feed = piped
      ? pipeFeed(access.stdin(), shown)
      : await fileFeed(await access.locate(shown), shown);
    live = new LiveRows(feed, setting, index, shown, access.signal);
    await live.begin(journal?.header.head);
    const unknown = { rows: null, heldOut: 0, digest: null, moments: [], labels: [] };
    const survey = { ...live.reader.describe(), ...unknown };
    journal ??= Journal.create(access.journal, {
      survey,
      width: live.reader.width,
      head: live.head,
    });
    return serve(journal, live, piped ? undefined : catchUp(live, journal, shown));
  } catch (error) {
    journal?.close();
    await live?.close();
    throw error;
  }
}
