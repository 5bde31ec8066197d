import { once } from 'node:events';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { simulate } from '../../dist/index.js';
import { Liveness } from '../../dist/system/liveness.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, faultsOf, named, small } from '../support/experiments.js';
import { cleanUp, eventually, root, scratch, written } from '../support/processes.js';

afterEach(cleanUp);

const rows = (phase) =>
  `a,y\n${Array.from({ length: 12 }, (_, i) => `${Math.sin(i)},${Math.cos(i + phase)}`).join('\n')}`;

/** Kills the orchestrator and a node in the second of two runs, and restarts the orchestrator. */
async function interrupted(whileDown) {
  const folder = scratch();
  written('rows.csv', rows(0), folder);
  const cluster = await Cluster.start(2, { nodeArgs: ['--data-dir', folder] });
  const id = await cluster.submit(
    small({
      ...{
        iterations: 500,
        topology: { kind: 'path', agents: 2 },
        data: { kind: 'file', path: 'rows.csv' },
      },
      algorithms: named(['extra'], 0.05),
      sweep: { 'network.computeMs': [0, 30] },
    }),
  );
  await cluster.reached(id, 0.53);
  await cluster.committed('1');
  await cluster.holdAt(id, 0.53);
  await Promise.all([cluster.orchestrator.stop(), cluster.nodes.get('1').stop()]);
  whileDown?.(folder);
  await cluster.startOrchestrator();
  return { cluster, id };
}

test('the runs and curves so far outlive a restart, though a node never comes back', async () => {
  const { cluster, id } = await interrupted();
  await cluster.call('POST', `/api/experiments/${id}/cancel`);
  const { runs } = await cluster.result(id);
  expect(runs.map(({ status }) => status)).toEqual(['completed', 'cancelled']);
  expect(runs[1].msd.length).toBeGreaterThan(10);
});

test('a file that changed in the meantime fails the run, and is never mixed into the result', async () => {
  const { cluster, id } = await interrupted((folder) => written('rows.csv', rows(1), folder));
  cluster.startNode('1');
  const { runs } = await cluster.result(id);
  expect(runs.map(({ status }) => status)).toEqual(['completed', 'failed']);
  expect(runs[1].reason).toMatch(/rows of agent 1 have changed/);
});

const plugins = [join(root, 'examples/plugins/admm.ts')];
const flags = ['--plugin', ...plugins];
const paced = (name) =>
  small({
    iterations: 500,
    topology: { kind: 'path', agents: 2 },
    algorithms: named([name], 0.05),
    network: { computeMs: 30, stallTimeoutMs: 10_000 },
  });

async function restart(cluster, orchestratorArgs) {
  await cluster.orchestrator.stop();
  await Object.assign(cluster, { orchestratorArgs }).startOrchestrator();
  await cluster.registered(2);
}

/** Restarts the orchestrator without the plugin that its running experiment needs. */
async function parked() {
  const cluster = await Cluster.start(2, { orchestratorArgs: flags, nodeArgs: flags });
  const id = await cluster.submit(paced('admm'));
  await cluster.holdAt(id, 0.06);
  await restart(cluster, []);
  return { cluster, id };
}

/** The kinds of its events, once it has ended with the simulator's bits. */
async function eventsOf(cluster, id) {
  const result = await cluster.finish(id);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(result.experiment, { plugins })));
  return faultsOf(result.runs[0]).map(({ kind }) => kind);
}

test('a restart without the plugin loses nothing, and no restart blames a healthy node', async () => {
  const { cluster, id } = await parked();
  expect(await cluster.get(`/api/experiments/${id}`)).toMatchObject({
    status: 'queued',
    detail: expect.stringMatching(/"admm" is not one of.*restart it with that --plugin/),
  });
  await restart(cluster, flags);
  expect(await eventsOf(cluster, id)).toEqual(['resumed']);
});

test('an experiment that began meanwhile goes on, and the parked one then starts over', async () => {
  const { cluster, id } = await parked();
  const later = await cluster.submit(paced('diffusion'));
  await cluster.holdAt(later, 0.06);
  await restart(cluster, flags);
  expect(await eventsOf(cluster, later)).toEqual(['resumed']);
  expect(await eventsOf(cluster, id)).toContain('start-over');
});

test('the receiver of one long message keeps giving signs of life', async () => {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  server.on('connection', (socket, request) => new Liveness(socket, request.socket, () => {}));
  await once(server, 'listening');
  const sender = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
  await once(sender, 'open');
  let pongs = 0;
  sender.on('pong', () => pongs++);
  const drip = setInterval(() => sender.send('x', { fin: false }), 20);
  await expect(eventually(() => pongs >= 3).finally(() => clearInterval(drip))).resolves.toBe(true);
  sender.terminate();
  server.close();
});
