import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { countOf, readerOf } from '../../core/data/row-set.ts';
import { leastSquares } from '../../core/objectives/least-squares.ts';
import { mergeSchemas } from '../../formats/shares/merge-schemas.ts';
import { fileDataSchema } from '../../core/data/table-schema.ts';
import { AgentFiles } from '../../formats/shares/index.ts';

export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'peergrad-tables-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

export const numbered = (count) => Array.from({ length: count }, (_, k) => String(k));
export function inRows(rows, width) {
  const read = readerOf(rows, width);
  return Array.from({ length: countOf(rows, width) }, (_, r) => [...read(r)]);
}

/** Opens a table as the simulator does or, with `apart`, as one node after another. */
export async function loadFrom(folder, fields, options = {}) {
  const { cost = leastSquares, agents = ['0'], seed = 1, apart = false, inFull = true } = options;
  const setting = {
    data: fileDataSchema.parse({ kind: 'file', ...fields }),
    cost,
    seed,
    agents,
  };
  const open = (wanted) =>
    AgentFiles.open(
      setting,
      wanted,
      async (path) => join(folder, path),
      () => {},
    );
  const groups = apart ? agents.map((_, k) => [k]) : [[...agents.keys()]];
  const files = await Promise.all(groups.map(open));
  const found = JSON.parse(JSON.stringify(await Promise.all(files.map((it) => it.unusable()))));
  const unusable = found.every(Boolean) ? found : undefined;
  const shares = (await Promise.all(files.map((it) => it.shares({ seed, unusable })))).flat();
  const summaries = JSON.parse(JSON.stringify(shares.map((share) => share.summary)));
  const plan = JSON.parse(JSON.stringify(mergeSchemas(summaries, setting)));
  const parts = shares.map((share) => share.rows(plan));
  return {
    plan,
    summaries,
    parts,
    rows: inFull && parts.map((part) => inRows(part.training, plan.width)),
  };
}

export const load = (text, fields, options) =>
  loadFrom(folderWith({ 't.csv': text }), { path: 't.csv', ...fields }, options);

/** One file for each agent. */
export const loadEach = (texts, fields, options) =>
  loadFrom(
    folderWith(Object.fromEntries(texts.map((text, k) => [`${k}.csv`, text]))),
    { path: '{agent}.csv', ...fields },
    { agents: numbered(texts.length), apart: true, ...options },
  );

export const RAW = { standardize: false, intercept: false };
export const lines = (rows) => rows.map((row) => `${[row].flat().join(',')}\n`).join('');
