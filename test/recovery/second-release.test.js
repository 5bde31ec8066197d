// Files as the release with database version 4 wrote them. They are never edited.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterEach, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { cleanUp, peergrad, root, scratch, written } from '../support/processes.js';

afterEach(cleanUp);

const fixtures = join(root, 'test/fixtures/version-2');
const resultIn = (folder) => JSON.parse(readFileSync(join(folder, 'result.json'), 'utf8'));

/** A copy of an output folder, beside its data and plugins. */
function unpacked(name) {
  const folder = join(scratch(), name);
  cpSync(join(fixtures, 'outputs'), join(folder, '..'), { recursive: true });
  for (const file of readdirSync(folder).filter((it) => it.endsWith('.gz')))
    written(file.slice(0, -3), gunzipSync(readFileSync(join(folder, file))), folder);
  return folder;
}

test.each([
  'target',
  'ridge',
  'online',
  'outage',
  'batches',
  'stream',
  'climb',
  'lost',
  'centred',
  'centred-swept',
])('the output folder "%s" replays with its iterates, and is drawn again', async (name) => {
  const [folder, out] = [unpacked(name), scratch()];
  const plugin = ['--plugin', join(folder, '../batches.js')];
  const { status, stdout, stderr } = await peergrad(['replay', folder, ...plugin, '--out', out]);
  expect([status, stdout], stderr).toEqual([0, expect.stringContaining('bit for bit')]);
  const [then, now] = [folder, out].map(resultIn);
  expect([then.formatVersion, now.formatVersion]).toEqual([1, 2]);
  expect(now.runs.map((run) => run.finalIterates)).toEqual(
    then.runs.map((run) => run.finalIterates),
  );
  expect((await peergrad(['report', folder])).status).toBe(0);
});

test('its store opens whole, and the interrupted sweep goes on from its checkpoints', async () => {
  const folder = join(fixtures, 'store/data');
  const dataDir = ['--data-dir', folder];
  const cluster = new Cluster({ orchestratorArgs: dataDir, nodeArgs: dataDir });
  cpSync(join(fixtures, 'store'), cluster.folder, { recursive: true });
  await cluster.startOrchestrator();
  for (const name of '01') cluster.startNode(name);
  const summaries = await cluster.get('/api/experiments');
  expect(summaries.map(({ name }) => name)).toEqual(['waiting', 'interrupted', 'completed']);
  expect(summaries[2].diverged).toBe(1);
  const results = await Promise.all(summaries.map(({ id }) => cluster.result(id)));
  for (const { formatVersion, experiment, runs } of results) {
    expect(formatVersion).toBe(2);
    const again = (await simulate(experiment, { folder })).runs;
    expect(runs.map((run) => run.finalIterates)).toEqual(again.map((run) => run.finalIterates));
  }
  const [waiting, interrupted] = results;
  expect(waiting.experiment.cost.l2Intercept).toBe(true);
  expect(interrupted.runs.map(({ status }) => status)).toEqual(['completed', 'completed']);
  expect(interrupted.runs[1].events.map(({ kind }) => kind)).toContain('rollback');
  expect(interrupted.runs.map((run) => run.samplesUsed)).toEqual([undefined, undefined]);
  expect(waiting.runs[0].samplesUsed.at(-1)).toBeGreaterThan(0);
  for (const { id } of summaries)
    expect(await cluster.replay(id, dataDir)).toContain('bit for bit');
});
