import { parseChunked } from '@discoveryjs/json-ext';
import type { ClusterState } from '../backends/cluster/progress-store.js';
import type { Experiment } from '../core/experiment/types.js';
import type { LogPart } from '../core/asynchrony/event-log.js';
import type { Sample } from '../core/measurement/sample.js';
import type { ExperimentSummary } from '../core/status.js';
import { Serial } from '../system/serial.js';
import { Database } from './database.js';
import { Documents, type DocumentKind, type DocumentDraft } from './documents.js';
import type { JsonParts } from './json-parts.js';
import { MIGRATIONS } from './migrations.js';
import { insertLogPart, insertSample, logsOf, samplesOf } from './samples.js';
import type { StoredSource } from './submission.js';

/** What an experiment leaves when it ends. */
export type FinalDocuments = Partial<Record<DocumentKind, unknown>>;

/** Experiments and their results. An experiment's runs and samples serve only while it is under way. */
export class Store {
  private readonly db: Database;
  private readonly documents: Documents;
  /** Work that takes several transactions. */
  private readonly long = new Serial();
  private closed = false;

  constructor(stateDir: string) {
    this.db = new Database(stateDir, MIGRATIONS);
    this.documents = new Documents(this.db);
    void this.tidy();
  }

  /** Frees what is no longer needed. */
  private tidy(): Promise<void> {
    return this.long.run(async () => {
      if (!this.closed) await this.documents.sweep();
    });
  }

  private update(summary: ExperimentSummary, cluster: ClusterState | null): void {
    const sql = 'UPDATE experiments SET status = ?, summary = ?, fleet = ? WHERE id = ?';
    this.db.run(sql, summary.status, JSON.stringify(summary), JSON.stringify(cluster), summary.id);
  }

  /** Gives an experiment these documents, in one transaction with whatever is done `first`. */
  private commit(id: string, values: FinalDocuments, first?: () => void): Promise<void> {
    return this.long.run(async () => {
      try {
        const drafts = new Map<DocumentKind, DocumentDraft>();
        for (const [kind, value] of Object.entries(values))
          drafts.set(kind as DocumentKind, await this.documents.draft(value));
        this.db.write(() => {
          first?.();
          for (const [kind, draft] of drafts) this.documents.attach(draft, id, kind);
        });
      } catch (error) {
        void this.tidy();
        throw error;
      }
    });
  }

  accept(summary: ExperimentSummary, experiment: Experiment, source: StoredSource): void {
    this.db.write(() => {
      const sql = 'INSERT INTO experiments (id, status, summary) VALUES (?, ?, ?)';
      this.db.run(sql, summary.id, summary.status, JSON.stringify(summary));
      this.documents.attach(this.documents.draftAtOnce(experiment), summary.id, 'experiment');
      this.documents.attach(this.documents.draftAtOnce(source), summary.id, 'source');
    });
  }

  /** `samples` replace all from `firstSample` on. */
  advance(
    summary: ExperimentSummary,
    cluster: ClusterState,
    firstSample: number,
    samples: Sample[],
    logs: LogPart[] = [],
  ): void {
    const { id } = summary;
    const { db } = this;
    db.write(() => {
      this.update(summary, cluster);
      db.run('DELETE FROM samples WHERE id = ? AND sample >= ?', id, firstSample);
      samples.forEach((sample, i) => insertSample(db, id, firstSample + i, sample));
      if (!cluster.run) db.run('DELETE FROM logs WHERE id = ?', id);
      for (const part of logs) insertLogPart(db, id, part);
    });
  }

  keep(id: string, kind: DocumentKind, value: unknown): Promise<void> {
    return this.commit(id, { [kind]: value });
  }

  async finish(summary: ExperimentSummary, outcome: FinalDocuments): Promise<void> {
    const { id } = summary;
    await this.commit(id, outcome, () => {
      for (const table of ['samples', 'logs']) this.db.run(`DELETE FROM ${table} WHERE id = ?`, id);
      this.documents.discard(id, 'experiment', 'source');
      this.update(summary, null);
    });
    void this.tidy();
  }

  /** Changes what is said of an experiment, and keeps all that it has. */
  restate(summary: ExperimentSummary, cluster?: ClusterState): void {
    this.db.write(() => this.update(summary, cluster ?? null));
  }

  async delete(id: string): Promise<void> {
    await this.commit(id, {}, () => {
      for (const table of ['experiments', 'samples', 'logs'])
        this.db.run(`DELETE FROM ${table} WHERE id = ?`, id);
      this.documents.discard(id);
    });
    await this.tidy();
  }

  /** The newest first. */
  summaries(): ExperimentSummary[] {
    const rows = this.db.all<{ summary: string }>(
      'SELECT summary FROM experiments ORDER BY position DESC',
    );
    return rows.map(({ summary }) => JSON.parse(summary));
  }

  summary(id: string): ExperimentSummary | undefined {
    const [row] = this.db.all<{ summary: string }>(
      'SELECT summary FROM experiments WHERE id = ?',
      id,
    );
    return row && JSON.parse(row.summary);
  }

  /** As JSON. */
  document(id: string, kind: DocumentKind): JsonParts | undefined {
    return this.documents.read(id, kind);
  }

  async value<T>(id: string, kind: DocumentKind): Promise<T | undefined> {
    const parts = this.document(id, kind);
    return parts && parseChunked(parts);
  }

  samples(id: string): Sample[] {
    return samplesOf(this.db, id);
  }

  logs(id: string): LogPart[] {
    return logsOf(this.db, id);
  }

  /** In the order of their arrival. `cluster` is set for one that was under way. */
  unfinished(): { summary: ExperimentSummary; cluster?: ClusterState }[] {
    const sql =
      "SELECT summary, fleet AS cluster FROM experiments WHERE status IN ('queued', 'running') ORDER BY position";
    return this.db
      .all<{ summary: string; cluster: string | null }>(sql)
      .map(({ summary, cluster }) => ({
        summary: JSON.parse(summary),
        cluster: JSON.parse(cluster ?? 'null') ?? undefined,
      }));
  }

  close(): Promise<void> {
    this.closed = true;
    return this.long.run(() => this.db.close());
  }
}
