// Files as a release wrote them. They are never edited: a new format version adds a folder.
import { cpSync, readdirSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import Database from 'libsql';
import { afterEach, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { farthest } from '../support/experiments.js';
import { cleanUp, peergrad, root, scratch, written } from '../support/processes.js';

afterEach(cleanUp);

const fixtures = join(root, 'test/fixtures/version-1');

test('a version 1 store opens whole, and its interrupted run goes on from version 1 checkpoints', async () => {
  const cluster = new Cluster();
  cpSync(fixtures, cluster.folder, { recursive: true });
  await cluster.startOrchestrator();
  for (const name of '01') cluster.startNode(name);
  const summaries = await cluster.get('/api/experiments');
  expect(summaries.map(({ name }) => name)).toEqual(['interrupted', 'completed']);
  expect(summaries[1]).toMatchObject({ engine: 'network', diverged: 0 });
  const { text } = await cluster.get(`/api/experiments/${summaries[1].id}/source`);
  expect(text).not.toContain('label');
  expect((await cluster.call('POST', '/api/validate', text)).experiment).toEqual({
    ...(await cluster.get(`/api/experiments/${summaries[1].id}/experiment`)),
    optimum: 'auto',
  });
  const results = await Promise.all(summaries.map(({ id }) => cluster.result(id)));
  for (const { experiment, runs } of results) {
    expect(farthest(runs[0].msd, (await simulate(experiment)).runs[0].msd)).toBeLessThan(1e-12);
  }
  expect(results[0].runs[0].events.map(({ kind }) => kind)).toContain('rollback');
  for (const { runs } of results) expect(runs[0]).not.toHaveProperty('samplesUsed');
});

test("a version 1 result, replay record and stream's rows replay", async () => {
  const [folder, out] = [scratch(), scratch()];
  cpSync(join(fixtures, 'output'), folder, { recursive: true });
  await peergrad(['replay', folder, '--out', out]);
  const [then, now] = [folder, out].map(
    (it) => JSON.parse(readFileSync(join(it, 'result.json'), 'utf8')).runs[0],
  );
  expect(farthest([now.finalIterates, now.regret], [then.finalIterates, then.regret])).toBeLessThan(
    1e-9,
  );
});

test("a version 1 run of several trials goes on with one trial's bytes, after the run that had ended", async () => {
  const cluster = new Cluster();
  cpSync(join(fixtures, 'trials'), cluster.folder, { recursive: true });
  await cluster.startOrchestrator();
  for (const name of '01') cluster.startNode(name);
  const [{ id }] = await cluster.get('/api/experiments');
  const { experiment, runs } = await cluster.result(id);
  const wanted = (await simulate(experiment)).runs;
  expect(runs[1].events.map(({ kind }) => kind)).toContain('rollback');
  expect(runs[1]).toMatchObject({ bytesSent: wanted[1].bytesSent, wireBytes: wanted[1].wireBytes });
  for (const i of [0, 1]) expect(farthest(runs[i].msd, wanted[i].msd)).toBeLessThan(1e-12);
  expect(runs[0].bytes).toBe(wanted[0].wireBytes);
  expect(await (await cluster.fetch(`/api/experiments/${id}/report.html`)).text()).toContain(
    'bytes are those of all trials',
  );
});

test('a version 1 run whose agents held out different rows of one file replays, and its folder can be used again', async () => {
  const [folder, out] = [scratch(), scratch()];
  cpSync(join(fixtures, 'holdout'), folder, { recursive: true });
  const recorded = join(folder, 'out');
  const { stdout } = await peergrad(['replay', recorded, '--out', out]);
  const [then, now] = [recorded, out].map((it) =>
    JSON.parse(readFileSync(join(it, 'result.json'), 'utf8')),
  );
  expect(farthest(now.runs[0].finalIterates, then.runs[0].finalIterates)).toBe(0);
  expect(stdout).toMatch(/bit for bit, apart from bytes, bytesSent, holdout, distanceToTruth,/);
  expect(now.notes.join()).toContain('held-out score is too good');

  written('regret.csv', 'mine', recorded);
  await peergrad([
    'run',
    written('it.json', then.experiment, folder),
    '--simulate',
    '--out',
    recorded,
  ]);
  expect(readdirSync(recorded).filter((name) => /^(model|regret)/.test(name))).toEqual([
    'model.csv',
    'regret.csv',
  ]);
});

test("a version 1 record of a stream's rows that is cut short does not replay", async () => {
  const folder = scratch();
  cpSync(join(fixtures, 'output'), folder, { recursive: true });
  const streams = join(folder, 'state/streams');
  const record = join(streams, readdirSync(streams)[0]);
  truncateSync(record, statSync(record).size - 100);
  const { status, stderr } = await peergrad(['replay', folder, '--out', scratch()]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('cut short')]);
});

test('a store from a later release is refused', async () => {
  const folder = scratch();
  new Database(join(folder, 'peergrad.db')).exec('PRAGMA user_version = 99');
  const { status, stderr } = await peergrad(['orchestrator', '--port', 0, '--state-dir', folder]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('from a later release')]);
});

test('a version 1 run on a drifting source replays against the w° that it recorded', async () => {
  const folder = join(fixtures, 'drift');
  const plugin = ['--plugin', join(folder, 'drift.js')];
  const { status, stdout } = await peergrad(['replay', folder, ...plugin, '--out', scratch()]);
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/only if they repeat[^]*bit for bit/),
  ]);
});

test.each(['narrow', 'wide'])(
  'a version 1 run on %s, standardized LIBSVM rows replays bit for bit',
  async (name) => {
    const [folder, out] = [scratch(), scratch()];
    cpSync(join(fixtures, 'libsvm'), folder, { recursive: true });
    const unpacked = (file) => gunzipSync(readFileSync(join(folder, name, `${file}.gz`)));
    for (const file of ['result.json', 'replay.json'])
      written(file, unpacked(file), join(folder, name));
    await peergrad(['replay', join(folder, name), '--out', out]);
    const [then, now] = [unpacked('result.json'), readFileSync(join(out, 'result.json'))].map(
      (it) => JSON.parse(it).runs,
    );
    expect(now.map((run) => run.finalIterates)).toEqual(then.map((run) => run.finalIterates));
  },
);
