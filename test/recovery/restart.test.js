import { once } from 'node:events';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { simulate } from '../../dist/index.js';
import { Liveness } from '../../dist/runtime/liveness.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, named, small } from '../support/experiments.js';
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
        iterations: 700,
        topology: { kind: 'path', agents: 2 },
        data: { kind: 'file', path: 'rows.csv' },
      },
      ...{ algorithms: named(['dgd', 'extra'], 0.05), network: { computeMs: 5 } },
    }),
  );
  await cluster.reached(id, 0.7);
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

test('a restart without the plugin loses nothing, and no restart blames a healthy node', async () => {
  const plugins = [join(root, 'examples/plugins/admm.ts')];
  const flags = ['--plugin', ...plugins];
  const cluster = await Cluster.start(2, { orchestratorArgs: flags, nodeArgs: flags });
  const experiment = small({
    iterations: 700,
    topology: { kind: 'path', agents: 2 },
    algorithms: named(['admm'], 0.05),
    network: { computeMs: 5 },
  });
  const id = await cluster.submit(experiment);
  await cluster.reached(id, 0.3);
  const restart = async (orchestratorArgs) => {
    await cluster.orchestrator.stop();
    await Object.assign(cluster, { orchestratorArgs }).startOrchestrator();
    await cluster.registered(2);
  };
  await restart([]);
  expect(await cluster.get(`/api/experiments/${id}`)).toMatchObject({
    status: 'queued',
    detail: expect.stringMatching(/"admm" is not one of.*Restart it with the plugins/),
  });
  await restart(flags);
  const result = await cluster.result(id);
  expect(result.runs[0].events.map(({ kind }) => kind)).toEqual(['resumed']);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment, { plugins })));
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
