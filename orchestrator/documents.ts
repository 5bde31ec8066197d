import { setImmediate } from 'node:timers/promises';
import { StoreError, type Database } from './database.js';
import { jsonParts, paced, split, type JsonParts } from './json-parts.js';

export type DocumentKind =
  'experiment' | 'source' | 'prepared' | `run ${number}` | 'result' | 'replay';

/** Written or deleted in one transaction, which holds the event loop. */
const BATCH_PARTS = 4;

/** A document that belongs to no experiment yet. Its `last` parts are still to be written. */
export interface DocumentDraft {
  key?: number;
  written: number;
  last: Buffer[];
}

/**
 * Experiments' JSON documents. A large one takes many short transactions, and appears whole in the
 * last. One with no `id` is a draft or has been discarded, so nothing reads it.
 */
export class Documents {
  constructor(private readonly db: Database) {}

  private append(draft: DocumentDraft): number {
    const { db } = this;
    draft.key ??= Number(db.run('INSERT INTO documents DEFAULT VALUES').lastInsertRowid);
    for (const bytes of draft.last.splice(0))
      db.run('INSERT INTO parts VALUES (?, ?, ?)', draft.key, draft.written++, bytes);
    return draft.key;
  }

  async draft(value: unknown): Promise<DocumentDraft> {
    const draft: DocumentDraft = { written: 0, last: [] };
    for await (const part of jsonParts(value))
      if (draft.last.push(part) === BATCH_PARTS) this.db.write(() => this.append(draft));
    return draft;
  }

  /** For a value that is known to be small. */
  draftAtOnce(value: unknown): DocumentDraft {
    return { written: 0, last: [...split(Buffer.from(JSON.stringify(value)))] };
  }

  /** Within a transaction. */
  attach(draft: DocumentDraft, id: string, kind: DocumentKind): void {
    const key = this.append(draft);
    const sql = 'UPDATE documents SET id = ?, kind = ?, parts = ? WHERE key = ?';
    this.db.run(sql, id, kind, draft.written, key);
  }

  /** Within a transaction: all of an experiment's but those of these kinds. */
  discard(id: string, ...kept: DocumentKind[]): void {
    const sql = `UPDATE documents SET id = NULL WHERE id = ? AND kind NOT IN (${kept.map(() => '?')})`;
    this.db.run(sql, id, ...kept);
  }

  /** Frees the room of drafts and of what was discarded. No draft may be under way. */
  async sweep(): Promise<void> {
    const { db } = this;
    const unowned = 'FROM documents WHERE id IS NULL';
    const some = `SELECT rowid FROM parts WHERE document IN (SELECT key ${unowned}) ORDER BY document DESC, part DESC LIMIT ${BATCH_PARTS}`;
    const deleteSome = () =>
      db.run(`DELETE FROM parts WHERE rowid IN (${some})`).changes < BATCH_PARTS &&
      db.run(`DELETE ${unowned}`);
    try {
      while (!db.write(deleteSome)) await setImmediate();
    } catch (error) {
      // On a full disk they wait for the next sweep.
      if (!(error instanceof StoreError)) throw error;
    }
  }

  /** Each part is fetched only when it is wanted. */
  read(id: string, kind: DocumentKind): JsonParts | undefined {
    const { db } = this;
    const sql = 'SELECT key, parts FROM documents WHERE id = ? AND kind = ?';
    const [found] = db.all<{ key: number; parts: number }>(sql, id, kind);
    function* fetch() {
      for (let part = 0; part < found.parts; part++) {
        const sql = 'SELECT bytes FROM parts WHERE document = ? AND part = ?';
        const [row] = db.all<{ bytes: ArrayBuffer }>(sql, found.key, part);
        if (!row) throw new Error(`experiment ${id} was deleted while its ${kind} was read`);
        yield Buffer.from(row.bytes);
      }
    }
    return found && paced(fetch());
  }
}
