// Large experiments under a small heap. How long others wait meanwhile is shown by `npm run bench -- overload`.
import { once } from 'node:events';
import { copyFileSync, mkdirSync, statSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, small } from '../support/experiments.js';
import { cleanUp } from '../support/processes.js';

afterEach(cleanUp);

const heap = (mebibytes) => ({ env: { NODE_OPTIONS: `--max-old-space-size=${mebibytes}` } });
const databaseOf = ({ folder }) => join(folder, 'orchestrator/peergrad.db');

test('queued experiments hold no graphs, neither as they come nor after a restart', async () => {
  const cluster = new Cluster();
  await cluster.startOrchestrator(heap(256));
  const topology = { kind: 'erdos-renyi', agents: 500, p: 0.9 };
  const dense = small({ topology, sweep: { seed: [1, 2, 3, 4, 5, 6, 7] } });
  await Promise.all([1, 2, 3, 4, 5].map(() => cluster.submit(dense)));
  await cluster.orchestrator.stop();
  await cluster.startOrchestrator(heap(96));
  expect((await cluster.get('/api/experiments')).map(({ status }) => status)).toEqual(
    new Array(5).fill('queued'),
  );
});

test('a large result is stored whole, backed up by one file, held by no idle client, and deleted whole', async () => {
  const cluster = await Cluster.start(2);
  const data = { kind: 'linear-model', dimension: 200_000 };
  const experiment = small({
    name: 'größe 𝔸',
    iterations: 2,
    topology: { kind: 'path', agents: 2 },
    data,
  });
  const id = await cluster.submit(experiment);
  const result = await cluster.result(id);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment)));
  await cluster.orchestrator.stop('SIGTERM');

  const backup = new Cluster();
  mkdirSync(join(backup.folder, 'orchestrator'));
  copyFileSync(databaseOf(cluster), databaseOf(backup));
  await backup.startOrchestrator(heap(128));
  const resident = async () =>
    Number(
      /^process_resident_memory_bytes (\d+)/m.exec(
        await (await backup.fetch('/metrics')).text(),
      )[1],
    );
  const before = await resident();
  const headers = { authorization: `Bearer ${backup.token}` };
  const idle = ['events', 'result'].flatMap((part) =>
    Array.from({ length: 20 }, () =>
      get(`${backup.url}/api/experiments/${id}/${part}`, { headers }),
    ),
  );
  await Promise.all(idle.map((it) => once(it, 'response')));
  expect(JSON.stringify(await backup.result(id))).toBe(JSON.stringify(result));
  // One copy for each would be 40 times its size.
  expect((await resident()) - before).toBeLessThan(10 * JSON.stringify(result).length);
  for (const request of idle) request.destroy();

  expect(await (await backup.fetch(`/api/experiments/${id}/report.html`)).text()).toContain(
    'größe 𝔸',
  );
  await backup.fetch(`/api/experiments/${id}`, 'DELETE');
  expect(statSync(databaseOf(backup)).size).toBeLessThan(200_000);
});
