import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { authority } from '../hosts/lan.js';
import { Cluster } from '../support/cluster.js';
import { small } from '../support/experiments.js';
import { cleanUp, peergrad, scratch, written } from '../support/processes.js';

afterEach(cleanUp);

test.each(['INVOCATION_ID', 'JOURNAL_STREAM', 'KUBERNETES_SERVICE_HOST'])(
  'where %s shows that its output is a log, the orchestrator prints where the token is',
  async (name) => {
    const cluster = new Cluster();
    await cluster.startOrchestrator({ env: { [name]: '1' } });
    const { stdout, stderr } = await cluster.orchestrator.stop('SIGTERM');
    const file = join(cluster.folder, 'orchestrator/token');
    expect(stdout).toContain(file);
    expect(stdout + stderr).not.toContain(readFileSync(file, 'utf8').trim());
  },
);

test("with a user's certificate any token serves, and even loopback gets only /healthz without TLS", async () => {
  const { ca, issue } = authority(scratch());
  const orchestratorArgs = issue('hub', 'IP:127.0.0.1');
  const cluster = new Cluster({ token: 'short', orchestratorArgs, nodeArgs: ['--tls-ca', ca] });
  await cluster.startOrchestrator();
  cluster.startNode('0', issue('node', 'IP:127.0.0.1'));
  cluster.startNode('1');
  const file = written('it.json', small({ topology: { kind: 'path', agents: 2 } }));
  const args = ['run', file, '--url', cluster.url, '--token', 'short', '--out', scratch()];
  expect(await peergrad([...args, '--tls-ca', ca])).toMatchObject({ status: 0 });
  expect((await peergrad(args)).stderr).toMatch(/certificate.*--tls-ca/);
  cluster.url = cluster.url.replace('https', 'http');
  expect((await cluster.fetch('/healthz')).status).toBe(200);
  expect((await cluster.fetch('/api/nodes')).status).toBe(403);
});
