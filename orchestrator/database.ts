import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'libsql';
import { InputError, messageOf } from '../core/errors.js';

type Value = string | number | Buffer;
export type Migration = (db: Database) => void;

/** A write failed, and left the store as it was. */
export class StoreError extends Error {}

/** `peergrad.db`, held by this process alone and brought up to date as it is opened. */
export class Database {
  private readonly db: Sqlite.Database;
  private readonly statements = new Map<string, Sqlite.Statement>();

  constructor(
    private readonly stateDir: string,
    migrations: Migration[],
  ) {
    try {
      mkdirSync(stateDir, { recursive: true, mode: 0o700 });
      const path = join(stateDir, 'peergrad.db');
      // A folder that was there before may be open to other users.
      closeSync(openSync(path, 'a', 0o600));
      this.db = new Sqlite(path);
      // The lock keeps a second orchestrator out, and dies with the process.
      this.exec('PRAGMA locking_mode = EXCLUSIVE');
      this.migrate(migrations);
    } catch (error) {
      const cause = /locked/.test(messageOf(error))
        ? 'another orchestrator is using it'
        : messageOf(error);
      throw new InputError(`cannot open the store in ${stateDir}: ${cause}`);
    }
  }

  private migrate(migrations: Migration[]): void {
    const [{ user_version: version }] = this.all<{ user_version: number }>('PRAGMA user_version');
    if (version > migrations.length) {
      throw new Error(`its schema version is ${version}, from a later release than this one`);
    }
    // With no write-ahead log, the file alone holds all that is committed, also after a kill.
    this.exec(
      'PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL',
    );
    this.write(() => {
      for (const migration of migrations.slice(version)) migration(this);
      if (version < migrations.length) this.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }

  private statement(sql: string): Sqlite.Statement {
    if (!this.statements.has(sql)) this.statements.set(sql, this.db.prepare(sql));
    return this.statements.get(sql)!;
  }

  exec(sql: string): void {
    this.db.exec(sql);
  }

  // libsql takes its values as one array: a lone Buffer would abort the process.
  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.statement(sql).all(values) as Row[];
  }

  run(sql: string, ...values: Value[]): Sqlite.RunResult {
    return this.statement(sql).run(values);
  }

  /** All or nothing. libsql's own `transaction` hides a full disk behind its failed rollback. */
  write<T>(work: () => T): T {
    try {
      this.exec('BEGIN IMMEDIATE');
      const outcome = work();
      this.exec('COMMIT');
      return outcome;
    } catch (error) {
      if (this.db.inTransaction) this.exec('ROLLBACK');
      // A statement that failed may not be used again.
      this.statements.clear();
      throw new StoreError(`cannot write to ${this.stateDir}: ${messageOf(error)}`, {
        cause: error,
      });
    }
  }

  close(): void {
    this.statements.clear();
    this.db.close();
  }
}
