import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, named, small } from '../support/experiments.js';
import { cleanUp, eventually, scratch, start, written } from '../support/processes.js';

test('a full disk is a clear error, damages nothing, and loses no running experiment', async ({
  onTestFinished,
}) => {
  const cluster = new Cluster();
  // On one disk, the nodes would make room for the orchestrator by deleting old checkpoints.
  const disks = [cluster.folder, join(cluster.folder, 'orchestrator')];
  for (const disk of disks) {
    mkdirSync(disk, { recursive: true });
    execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=8m', 'tmpfs', disk]);
  }
  onTestFinished(async () => {
    await cluster.stop();
    execFileSync('umount', disks.toReversed());
    await cleanUp();
  });
  await cluster.startOrchestrator();
  for (const name of '0123') cluster.startNode(name);
  const early = await cluster.submit(small());
  const stored = await cluster.result(early);
  const experiment = small({
    iterations: 800,
    algorithms: named(['dgd', 'extra'], 0.05),
    network: { computeMs: 3 },
  });
  const id = await cluster.submit(experiment);
  await cluster.reached(id, 0.1);

  const ballast = disks.map((disk) => join(disk, 'ballast'));
  for (const file of ballast)
    expect(() => writeFileSync(file, Buffer.alloc(9e6))).toThrow(/ENOSPC/);
  await expect(cluster.submit(small())).rejects.toThrow(/507.*disk is full/);
  const result = await cluster.result(id);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment)));
  expect(result.runs[0].events).toMatchObject([
    { kind: 'storage', detail: expect.stringContaining('ENOSPC') },
  ]);
  const warnings = async () => (await cluster.get(`/api/experiments/${id}`)).warnings.join();
  expect(await warnings()).toMatch(/Not stored yet.*disk is full/);
  expect(await cluster.result(early)).toEqual(stored);

  for (const file of ballast) rmSync(file);
  await eventually(async () => (await warnings()) === '');
  await cluster.orchestrator.stop();
  await cluster.startOrchestrator();
  expect([await cluster.result(early), await cluster.result(id)]).toEqual([stored, result]);
  expect(await cluster.get('/api/experiments')).toHaveLength(2);
});

test('a local result waits for room on a full disk', async ({ onTestFinished }) => {
  const disk = scratch();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=4m', 'tmpfs', disk]);
  const [ballast, out] = ['ballast', 'out'].map((name) => join(disk, name));
  expect(() => writeFileSync(ballast, Buffer.alloc(5e6))).toThrow(/ENOSPC/);
  const args = ['run', written('it.json', small()), '--simulate', '--out', out];
  const command = start(args, { env: { TMPDIR: disk } });
  onTestFinished(async () => {
    await command.stop();
    execFileSync('umount', [disk]);
    await cleanUp();
  });
  await eventually(() => command.stderr.includes('kept until there is room'));
  rmSync(ballast);
  expect((await command.ended).status).toBe(0);
  expect(JSON.parse(readFileSync(join(out, 'result.json'), 'utf8'))).toEqual(
    await simulate(small()),
  );
});
