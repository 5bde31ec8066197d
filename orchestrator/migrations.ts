import { migrateCounters } from '../core/measurement/measurement.js';
import type { Migration } from './database.js';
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
      const parts = [...split(Buffer.from(db.all<{ json: ArrayBuffer }>(sql, row)[0].json))];
      const added = db.run('INSERT INTO documents VALUES (NULL, ?, ?, ?)', id, kind, parts.length);
      parts.forEach((bytes, part) =>
        db.run('INSERT INTO parts VALUES (?, ?, ?)', Number(added.lastInsertRowid), part, bytes),
      );
    }
    db.exec(`DROP TABLE ${table}`);
  }
};

/** A sample names its curves, and holds one after another. It had these six for each trial in turn. */
const version3: Migration = (db) => {
  const names = [
    'msd',
    'centroidError',
    'disagreement',
    'regret',
    'discrepancy',
    'distanceToTruth',
  ];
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

/** The n-th takes the schema from version n − 1 to n. A released one is never edited. */
export const MIGRATIONS = [version1, version2, version3];
