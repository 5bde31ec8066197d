// How the servers start on the hosts that they meet.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { authority } from '../hosts/lan.js';
import { Cluster } from '../support/cluster.js';
import { small } from '../support/experiments.js';
import { cleanUp, eventually, peergrad, root, scratch, written } from '../support/processes.js';
import { freePort } from '../support/proxy.js';

afterEach(cleanUp);

test('a busy port ends a server with a status that its systemd unit restarts', async () => {
  const { port, url } = await Cluster.start(0);
  for (const args of [
    ['orchestrator', '--state-dir', scratch()],
    ['node', '--orchestrator', url],
  ]) {
    expect(await peergrad([...args, '--port', port])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(`cannot listen on 127.0.0.1:${port}: .*EADDRINUSE`),
    });
    const unit = readFileSync(join(root, `deploy/peergrad-${args[0]}.service`), 'utf8');
    expect(unit).toMatch(/^Restart=on-failure$[^]*^RestartPreventExitStatus=2$/m);
  }
});

test("a Service's address in PEERGRAD_PORT is passed over, and any other wrong port is refused", async () => {
  const cluster = await Cluster.start(0);
  cluster.startNode('pod', [], { env: { PEERGRAD_PORT: 'tcp://127.0.0.1:80' } });
  await cluster.registered(1);
  expect(await peergrad(['node'], { env: { PEERGRAD_PORT: 'eighty' } })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('PEERGRAD_PORT'),
  });
});

test('--tls-ca takes a bundle in PEM, and refuses DER and a damaged certificate', async () => {
  const { ca } = authority(scratch());
  const pem = readFileSync(ca, 'utf8');
  const der = execFileSync('openssl', ['x509', '-in', ca, '-outform', 'DER']);
  const cluster = Object.assign(new Cluster(), { url: `https://127.0.0.1:${await freePort()}` });
  const trusting = (text) =>
    cluster.startNode('a', ['--plain-links', '--tls-ca', written('ca', text)]);
  for (const text of [der, pem + pem.slice(0, 200)]) {
    expect(await trusting(text).ended).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/not a certificate in PEM.*openssl x509 -inform DER/),
    });
  }
  const node = trusting(`# ours\n${pem}\n# theirs\n${pem.replaceAll('\n', '\r\n')}`);
  await eventually(() => node.stderr.includes('trying again'));
});

test('--stall-timeout-ms is the default of experiments that give none', async () => {
  const cluster = await Cluster.start(1, { orchestratorArgs: ['--stall-timeout-ms', 900_000] });
  const alone = (network) => small({ topology: { kind: 'path', agents: 1 }, network });
  const timeouts = [];
  for (const network of [undefined, { computeMs: 1 }, { stallTimeoutMs: 60_000 }])
    timeouts.push((await cluster.run(alone(network))).experiment.network.stallTimeoutMs);
  expect(timeouts).toEqual([900_000, 900_000, 60_000]);
  await expect(cluster.submit(alone('fast'))).rejects.toThrow(/400.*network/);
});

test('after a kill, a copy of peergrad.db alone has all that was accepted', async () => {
  const [killed, copy] = [await Cluster.start(0), new Cluster()];
  const id = await killed.submit(small());
  await killed.orchestrator.stop('SIGKILL');
  cpSync(...[killed, copy].map(({ folder }) => join(folder, 'orchestrator/peergrad.db')));
  await copy.startOrchestrator();
  expect(await copy.get('/api/experiments')).toMatchObject([{ id, status: 'queued' }]);
});
