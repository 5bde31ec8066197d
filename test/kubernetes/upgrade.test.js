// Upgrades from the released chart, and of an orchestrator that never became ready.
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { small } from '../support/experiments.js';
import { cleanUp, eventually, root } from '../support/processes.js';
import { Namespace, output } from './namespace.js';

vi.setConfig({ testTimeout: 600_000 });

const space = new Namespace('upgrade');
const released = join(root, 'test/fixtures/chart-0.1.0.tar.gz');
const sound = { node: { replicas: 1, persistence: { enabled: false } } };
const broken = { ...sound, orchestrator: { env: [{ name: 'PEERGRAD_PORT', value: 'eighty' }] } };

beforeAll(() => space.create());
afterEach(async ({ task }) => {
  if (task.result.state === 'fail') console.error(await space.describe());
});
afterAll(() => space.delete().finally(cleanUp));

const failing = (release) =>
  eventually(async () => {
    const { status } = await space.get(`pod ${release}-orchestrator-0`);
    const { status: counts } = await space.get(`statefulset ${release}-orchestrator`);
    return status.containerStatuses[0].restartCount > 0 && !counts.readyReplicas;
  });
const connect = async (release) =>
  space.connect(`${release}-orchestrator`, await space.token(`${release}-token`));
const rollBack = (release, revision) =>
  output('helm', ['rollback', release, revision, '--namespace', space.name, '--wait']);

test('an upgrade mends an orchestrator that never became ready, and so does a rollback', async () => {
  await space.helm('install', 'new', broken, { wait: false });
  await failing('new');
  await space.helm('upgrade', 'new', sound);
  await space.helm('upgrade', 'new', broken, { wait: false });
  await failing('new');
  await rollBack('new', '2');
  await (await connect('new')).registered(1);
});

test('an upgrade mends one that the released chart installed', async () => {
  await space.helm('install', 'stuck', broken, { from: released, wait: false });
  await failing('stuck');
  await space.helm('upgrade', 'stuck', sound);
  await (await connect('stuck')).registered(1);
});

test('the released chart upgrades, is mended after a bad upgrade with its results, and rolls back', async () => {
  await space.helm('install', 'old', sound, { from: released });
  const api = await connect('old');
  const id = await api.simulate(small());
  const result = await api.result(id);
  const uid = async () => (await space.get('statefulset old-orchestrator')).metadata.uid;
  const before = await uid();
  await space.helm('upgrade', 'old', broken, { wait: false });
  expect(await uid()).toBe(before);
  await failing('old');
  await space.helm('upgrade', 'old', sound);
  expect(await eventually(() => api.result(id))).toEqual(result);
  await rollBack('old', '1');
  await api.registered(1);
});
