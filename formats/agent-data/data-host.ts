import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { Catalogue } from '../../core/catalogue.js';
import type { Rows, RowStream, ShardSummary, TablePlan } from '../../core/data/table-types.js';
import { InputError } from '../../core/errors.js';
import { filesFor, splitSeedOf } from '../../core/data/table-fields.js';
import type { FileData } from '../../core/data/table-schema.js';
import { isFile, isStream } from '../../core/experiment/types.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { objectiveOf } from '../../core/objectives/build.js';
import type { AgentFiles } from '../shares/index.js';
import { retireSpool } from '../streams/spool.js';
import { digestOf } from '../../system/digest.js';
import { onceFor } from '../../core/once.js';
import { yielder } from '../../system/yielder.js';
import { fingerprintOf } from './fingerprint.js';
import type { Locate } from '../shares/source.js';
import {
  answer,
  sameRows,
  type AgentData,
  type QueryAnswer,
  type Query,
  type Setup,
} from './queries.js';

export interface DataAccess {
  locate: Locate;
  /** Where streams' rows are recorded. */
  stateDir?: string;
  stdin?(agent: number): Readable;
  /** Where a node keeps the lines of its own standard input that it has not used yet. */
  spool?: string;
  /** Read streams from their records alone. */
  recorded?: boolean;
}

interface Share {
  summary: ShardSummary;
  rows(plan: TablePlan): Rows | RowStream;
  /** Of a file's rows. */
  keys?(): Promise<Float64Array>;
  /** A stream's rows that `missing: drop` has taken so far. */
  dropped?(): number;
  close?(): Promise<void> | void;
}

/** Keeps the last value made. A failure is not kept, so that asking again tries again. */
class Last<T> {
  private key?: string;
  private value?: Promise<T>;

  get(key: string, make: () => Promise<T>): Promise<T> {
    if (key === this.key) return this.value!;
    this.key = key;
    return (this.value = make().catch((error) => {
      if (this.key === key) this.key = undefined;
      throw error;
    }));
  }
}

/** A wide table's plan is long, and a solver asks hundreds of times. */
const keyOf = onceFor((setup: Setup) =>
  digestOf({ ...setup, fingerprints: undefined, unusable: undefined }),
);

/** Holds the data of one agent on a node, or of all in the simulator, and answers for it. */
export class DataHost {
  private files = new Last<AgentFiles>();
  private shares = new Last<Share[]>();
  private held = new Last<AgentData[]>();
  private opened: Share[] = [];
  private closing = new AbortController();

  constructor(
    private readonly catalogue: Catalogue,
    private readonly access: DataAccess,
  ) {}

  private async openStreams(
    { id, data, cost, agents }: Setup,
    indices: number[],
  ): Promise<Share[]> {
    const { locate, stateDir, spool, stdin = () => process.stdin, recorded = false } = this.access;
    if (!isStream(data)) return [];
    if (!stateDir)
      throw new InputError(
        'a live stream is recorded as it is read: give --state-dir, or stateDir in the library.',
        'data',
      );
    const { openStream } = await import('../streams/index.js');
    const folder = join(stateDir, 'streams');
    if (!recorded) await mkdir(folder, { recursive: true });
    const source = { data, cost: this.catalogue.cost(cost.kind), agents };
    const { signal } = this.closing;
    const { opened } = this;
    const open = async (index: number) => {
      // A replay has the settings of the test file too, and must find the same rows.
      const name = `${encodeURIComponent(id)}-${digestOf([{ ...data, files: undefined }, cost.kind, agents])}-${index}.rows`;
      const rowLog = join(folder, name);
      const share = await openStream(source, index, {
        locate,
        stdin: () => stdin(index),
        rowLog,
        spool,
        recorded,
        signal,
      });
      opened.push(share);
      return share;
    };
    return Promise.all(indices.map(open));
  }

  /** They are read once, however many seeds deal their rows out. */
  private filesOf(setup: Setup, data: FileData, indices: number[]): Promise<AgentFiles> {
    const { id, cost, agents } = setup;
    return this.files.get(digestOf([id, data, cost.kind, agents, indices]), async () => {
      const { AgentFiles } = await import('../shares/index.js');
      const setting = { data, cost: this.catalogue.cost(cost.kind), agents };
      return AgentFiles.open(setting, indices, this.access.locate, yielder(this.closing.signal));
    });
  }

  private sharesOf(setup: Setup, indices: number[]): Promise<Share[]> {
    const { id, data, cost, agents, holdoutDraws, holdoutByKey } = setup;
    const seed = isFile(data) ? splitSeedOf(data, setup.seed) : 0;
    const key = digestOf([id, seed, data, cost.kind, agents, holdoutDraws, holdoutByKey, indices]);
    return this.shares.get(key, async () => {
      await this.closeStreams();
      if (!isFile(data)) return this.openStreams(setup, indices);
      return (await this.filesOf(setup, data, indices)).shares({ ...setup, seed });
    });
  }

  async hold(setup: Setup, indices: number[]): Promise<AgentData[]> {
    const { fingerprints } = setup;
    const held = await this.dataOf(setup, indices);
    const changed = indices.find(
      (k, i) => fingerprints && !sameRows(held[i].fingerprint, fingerprints[k]),
    );
    if (changed === undefined) return held;
    const detail = `the rows of agent ${setup.agents[changed]} have changed since the experiment began.`;
    throw new InputError(detail, 'data.path');
  }

  /** Agents that name one test file share its rows. */
  private testReader({ data, cost, table, agents }: Setup, maybeYield: MaybeYield) {
    if (!(isFile(data) || isStream(data)) || !data.test) return undefined;
    const read = new Map<string, Pick<AgentData, 'testRows' | 'test'>>();
    return async (index: number, summary: ShardSummary) => {
      const { readTestFile } = await import('../shares/test-file.js');
      const files = filesFor(data.test!, agents[index]);
      const key = JSON.stringify(files);
      if (!read.has(key)) {
        const training = { data, cost: this.catalogue.cost(cost.kind), plan: table!, summary };
        const { rows, about } = await readTestFile(files, training, this.access.locate, maybeYield);
        const digest = await fingerprintOf(rows, table!.width, maybeYield);
        read.set(key, { testRows: rows, test: { ...about, digest } });
      }
      return read.get(key);
    };
  }

  private dataOf(setup: Setup, indices: number[]): Promise<AgentData[]> {
    return this.held.get(`${keyOf(setup)} ${indices}`, async () => {
      const shares = await this.sharesOf(setup, indices);
      const maybeYield = yielder(this.closing.signal);
      const testOf = this.testReader(setup, maybeYield);
      const held = [];
      for (const [i, index] of indices.entries()) {
        const share: Share | undefined = shares[i];
        const own = share?.rows(setup.table!);
        const table = own && 'training' in own ? own : undefined;
        const rows = table ? table.training : (own as RowStream | undefined);
        const objective = await objectiveOf(setup, index, rows, this.catalogue, maybeYield);
        const { testRows = table?.holdout, test } = (await testOf?.(index, share.summary)) ?? {};
        let fingerprint = '';
        for (const part of table ? [table.training, table.holdout, table.validation] : [])
          fingerprint += await fingerprintOf(part, objective.data.width, maybeYield);
        fingerprint += test?.digest ?? '';
        held.push({ objective, testRows, validationRows: table?.validation, test, fingerprint });
      }
      return held;
    });
  }

  /** One answer for each of `indices`, at its own point. */
  async ask(
    setup: Setup,
    indices: number[],
    query: Query,
    points: Float64Array[] = [],
  ): Promise<QueryAnswer[]> {
    if (query.kind === 'unusable') {
      const files = await this.filesOf(setup, setup.data as FileData, indices);
      const json = (await files.unusable()) ?? null;
      return indices.map(() => ({ json, vectors: [] }));
    }
    if (query.kind === 'summary' || query.kind === 'dropped') {
      const shares = await this.sharesOf(setup, indices);
      return shares.map((it) => ({
        json: query.kind === 'summary' ? it.summary : it.dropped!(),
        vectors: [],
      }));
    }
    if (query.kind === 'row-keys') {
      const answers = [];
      for (const share of await this.sharesOf(setup, indices)) {
        const keys = await share.keys!();
        answers.push({ vectors: [keys.filter((key) => key % query.parts === query.part).sort()] });
      }
      return answers;
    }
    const held = await this.hold(setup, indices);
    const maybeYield = yielder(this.closing.signal);
    const answers = [];
    for (const [i, index] of indices.entries()) {
      const answering = answer(setup, index, held[i], query, points[i], maybeYield);
      answers.push(await answering.catch((error) => Promise.reject(this.catalogue.located(error))));
    }
    return answers;
  }

  private async closeStreams(): Promise<void> {
    await Promise.all(this.opened.splice(0).map((share) => share.close?.()));
  }

  /** As its process stops. */
  async close(): Promise<void> {
    await this.release();
    if (this.access.spool) retireSpool(this.access.spool);
  }

  /** Lets go of the data, and ends any reading under way. */
  async release(): Promise<void> {
    this.closing.abort(new Error('the experiment has ended'));
    this.closing = new AbortController();
    this.files = new Last();
    this.shares = new Last();
    this.held = new Last();
    await this.closeStreams();
  }
}
