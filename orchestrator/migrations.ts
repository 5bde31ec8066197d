import type { Experiment } from '../core/experiment/types.js';
import type { Result } from '../core/result.js';
import { migrateCounters } from '../core/measurement/measurement.js';
import type { Finished } from '../runner/experiment-runner.js';
import type { StoredPrepared } from '../runner/prepared.js';
import type { ReplayRecord } from '../runner/record.js';
import { readingInProblems, readingInResult } from '../runner/upgrade-columns.js';
import {
  upgradeExperiment,
  upgradeRecord,
  upgradeResult,
  upgradeRun,
  upgradeRunRecord,
} from '../runner/upgrade.js';
import { hadDenseSums, preparedWithOldDefaults } from '../runner/upgrade-settings.js';
import type { Database, Migration } from './database.js';
import { split } from './json-parts.js';
import { blobOf, numbersIn } from './samples.js';

const version1: Migration = (db) =>
  db.exec(`CREATE TABLE experiments (
     position INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     status TEXT NOT NULL,
     summary TEXT NOT NULL,
     fleet TEXT
   );
   CREATE TABLE documents (id TEXT NOT NULL, kind TEXT NOT NULL, json TEXT NOT NULL, PRIMARY KEY (id, kind));
   CREATE TABLE runs (id TEXT NOT NULL, run INTEGER NOT NULL, json TEXT NOT NULL, PRIMARY KEY (id, run));
   CREATE TABLE samples (
     id TEXT NOT NULL,
     sample INTEGER NOT NULL,
     counters BLOB NOT NULL,
     trials BLOB NOT NULL,
     positions BLOB NOT NULL,
     PRIMARY KEY (id, sample)
   );`);

function addDocument(db: Database, id: string, kind: string, json: Buffer): void {
  const parts = [...split(json)];
  const added = db.run('INSERT INTO documents VALUES (NULL, ?, ?, ?)', id, kind, parts.length);
  parts.forEach((bytes, part) =>
    db.run('INSERT INTO parts VALUES (?, ?, ?)', Number(added.lastInsertRowid), part, bytes),
  );
}

/** Empty if there is no such document. */
function textOf(db: Database, id: string, kind: string): string {
  const sql =
    'SELECT bytes FROM parts JOIN documents ON document = key WHERE id = ? AND kind = ? ORDER BY part';
  return Buffer.concat(
    db.all<{ bytes: ArrayBuffer }>(sql, id, kind).map(({ bytes }) => Buffer.from(bytes)),
  ).toString();
}

/** Puts a changed document in the place of a stored one, and gives it. */
function rewrite<T>(db: Database, id: string, kind: string, change: (stored: T) => T): T {
  const changed = change(JSON.parse(textOf(db, id, kind)));
  const key = 'SELECT key FROM documents WHERE id = ? AND kind = ?';
  db.run(`DELETE FROM parts WHERE document = (${key})`, id, kind);
  db.run('DELETE FROM documents WHERE id = ? AND kind = ?', id, kind);
  addDocument(db, id, kind, Buffer.from(JSON.stringify(changed)));
  return changed;
}

/** Documents are kept in parts, and an unfinished experiment's runs are documents too. */
const version2: Migration = (db) => {
  db.exec(
    `ALTER TABLE documents RENAME TO whole;
     CREATE TABLE documents (key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, kind TEXT, parts INTEGER, UNIQUE (id, kind));
     CREATE TABLE parts (document INTEGER NOT NULL, part INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (document, part));`,
  );
  for (const [table, kind] of [
    ['whole', 'kind'],
    ['runs', "'run ' || run"],
  ]) {
    const listing = `SELECT rowid AS row, id, ${kind} AS kind FROM ${table}`;
    for (const { row, id, kind } of db.all<{ row: number; id: string; kind: string }>(listing)) {
      const sql = `SELECT CAST(json AS BLOB) AS json FROM ${table} WHERE rowid = ?`;
      addDocument(db, id, kind, Buffer.from(db.all<{ json: ArrayBuffer }>(sql, row)[0].json));
    }
    db.exec(`DROP TABLE ${table}`);
  }
};

/** All that the first release measured. */
const FIRST_CURVES = [
  'msd',
  'centroidError',
  'disagreement',
  'regret',
  'discrepancy',
  'distanceToTruth',
];

/** A sample names its curves, and holds one after another. It had them for each trial in turn. */
const version3: Migration = (db) => {
  const names = FIRST_CURVES;
  db.exec('ALTER TABLE samples ADD COLUMN curves TEXT');
  type Row = { row: number; counters: ArrayBuffer; trials: ArrayBuffer };
  for (const row of db.all<Row>('SELECT rowid AS row, counters, trials FROM samples')) {
    const byTrial = numbersIn(row.trials);
    const trials = byTrial.length / names.length;
    const byCurve = byTrial.map(
      (_, i) => byTrial[(i % trials) * names.length + Math.floor(i / trials)],
    );
    const blobs = [migrateCounters(numbersIn(row.counters), trials), byCurve].map(blobOf);
    const sql = 'UPDATE samples SET counters = ?, trials = ?, curves = ? WHERE rowid = ?';
    db.run(sql, ...blobs, JSON.stringify({ trials, names }), row.row);
  }
};

/** A summary names its engine and counts its diverged runs, and an experiment has a source. */
const version4: Migration = (db) => {
  for (const { id } of db.all<{ id: string }>('SELECT id FROM experiments')) {
    const diverged = textOf(db, id, 'result').split('"status":"diverged"').length - 1;
    const summary = "json_set(summary, '$.engine', 'network', '$.diverged', CAST(? AS INTEGER))";
    db.run(`UPDATE experiments SET summary = ${summary} WHERE id = ?`, diverged, id);

    // What its author wrote is not known. A label that was filled in would outlast a change of name.
    const experiment: { algorithms: { name: string; label?: string }[] } = JSON.parse(
      textOf(db, id, 'experiment'),
    );
    for (const it of experiment.algorithms) if (it.label === it.name) delete it.label;
    const source = { text: JSON.stringify(experiment), files: [], notes: [] };
    addDocument(db, id, 'source', Buffer.from(JSON.stringify(source)));
  }
};

/** Says how a run under way is sampled. The first release stored neither its place nor its curves. */
function stateSampling(db: Database, id: string, index: number, hasTable: boolean): void {
  // A table's distance to the truth was in other units.
  const metrics = FIRST_CURVES.filter((name) => name !== 'distanceToTruth' || !hasTable);
  const sql = `UPDATE experiments SET fleet = json_set(fleet, '$.run', json_patch(?, fleet -> 'run'))
     WHERE id = ? AND json_type(fleet, '$.run') = 'object'`;
  db.run(sql, JSON.stringify({ index, metrics, points: 0, spacing: 'even' }), id);
}

/** Results and records have format version 2. An experiment keeps the meaning that it was accepted with. */
const version5: Migration = (db) => {
  type Row = { row: number; counters: ArrayBuffer; trials: number };
  const samples = "SELECT rowid AS row, counters, curves ->> 'trials' AS trials FROM samples";
  for (const { row, counters, trials } of db.all<Row>(samples)) {
    const blob = blobOf(migrateCounters(numbersIn(counters), trials));
    db.run('UPDATE samples SET counters = ? WHERE rowid = ?', blob, row);
  }
  for (const { id } of db.all<{ id: string }>('SELECT id FROM experiments')) {
    const listing = 'SELECT kind FROM documents WHERE id = ?';
    const kinds = db.all<{ kind: string }>(listing, id).map(({ kind }) => kind);
    const experiment: Experiment = JSON.parse(textOf(db, id, 'experiment'));
    const read = <T>(kind: string) =>
      kinds.includes(kind) ? (JSON.parse(textOf(db, id, kind)) as T) : undefined;
    const result = read<Result>('result');
    const problems = read<StoredPrepared>('prepared')?.problems ?? [];
    const reading = result ? readingInResult(result) : readingInProblems(problems);
    const setups = problems.map(({ setup }) => setup);
    rewrite(db, id, 'experiment', () =>
      upgradeExperiment(experiment, reading, hadDenseSums(setups)),
    );
    if (kinds.includes('prepared')) rewrite(db, id, 'prepared', preparedWithOldDefaults);
    const finished = kinds.filter((it) => it.startsWith('run '));
    stateSampling(
      db,
      id,
      finished.length,
      setups.some(({ table }) => table),
    );
    for (const kind of finished)
      rewrite<Finished>(db, id, kind, ({ result, record }) => ({
        result: upgradeRun(result, experiment, record?.optimum),
        record: upgradeRunRecord(record),
      }));
    if (kinds.includes('replay'))
      rewrite<ReplayRecord>(db, id, 'replay', (record) => upgradeRecord(record, reading));
    if (!kinds.includes('result')) continue;
    const { runs } = rewrite(db, id, 'result', upgradeResult);
    const diverged = runs.filter(({ status }) => status === 'diverged').length;
    const summary = "json_set(summary, '$.diverged', CAST(? AS INTEGER))";
    db.run(`UPDATE experiments SET summary = ${summary} WHERE id = ?`, diverged, id);
  }
};

/** An asynchronous run under way has logs of events, which grow by parts. */
const version6: Migration = (db) =>
  db.exec(`CREATE TABLE logs (
     id TEXT NOT NULL,
     agent INTEGER NOT NULL,
     incarnation INTEGER NOT NULL,
     start INTEGER NOT NULL,
     bytes BLOB NOT NULL,
     PRIMARY KEY (id, agent, incarnation, start)
   );`);

/** The n-th takes the schema from version n − 1 to n. A released one is never edited. */
export const MIGRATIONS = [version1, version2, version3, version4, version5, version6];
