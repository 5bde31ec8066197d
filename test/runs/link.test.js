// A real node, with this test as its orchestrator and its neighbour.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, expect, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { Catalogue } from '../../dist/core/catalogue.js';
import { Connection } from '../../dist/node/connection.js';
import { Run } from '../../dist/runner/run.js';
import { planExperiment } from '../../dist/runner/plan.js';
import { Assignments } from '../../dist/backends/cluster/assignments.js';
import * as codec from '../../dist/proto/codec.js';
import { small } from '../support/experiments.js';
import { cleanUp, eventually, start } from '../support/processes.js';
import { framesOf } from '../wire/frames.js';

afterAll(cleanUp);

test("a neighbour's malformed, oversized or foreign frame closes that link alone, and nothing is lost", async () => {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  start(['node', '--orchestrator', `http://127.0.0.1:${server.address().port}`]);
  const [control] = await once(server, 'connection');
  const heard = [];
  control.on('message', (frame) => heard.push(codec.decodeFromNode(frame)));
  const { registration } = await eventually(() => heard[0]);

  const input = small({ topology: { kind: 'path', agents: 2 }, iterations: 2 });
  const [plan] = (await planExperiment(input, new Catalogue(), () => {})).runPlans;
  const run = new Run(0, plan, {
    setup: { id: 'x', ...plan.experiment, agents: ['0', '1'] },
    dimension: 2,
  });
  const assignment = new Assignments(run, 5, [{ registration }, { registration }]).of(1, 0);
  for (const message of [{ welcome: {} }, { request: { id: 1, assignment } }])
    control.send(codec.encodeToNode(message));
  await eventually(() => heard.some(({ reply }) => reply));
  control.send(codec.encodeToNode({ start: { attempt: 5 } }));

  const iterate = ({ attempt = 5, iteration = 0, exchange = 0 }) =>
    framesOf(
      { attempt, exchanges: 2 },
      { sequence: 2 * iteration + exchange, payload: new Uint8Array(16) },
    )[0];
  const link = async () => {
    const socket = new WebSocket(registration.address, {
      headers: { authorization: `Bearer ${assignment.peers[0].secret}` },
    });
    const [first] = await once(
      socket.on('error', () => {}),
      'message',
    );
    expect(codec.wire.Iterate.decode(first)).toMatchObject({ attempt: 5, iteration: 0 });
    return socket;
  };
  for (const frame of [
    Buffer.from('not protobuf'),
    Buffer.alloc(codec.MAX_LINK_FRAME_BYTES + 1),
    codec.wire.Iterate.encode({ version: 1, values: [] }).finish(),
    ...[{ attempt: 6 }, { iteration: 1000 }, { exchange: 1 }].map(iterate),
  ]) {
    const socket = await link();
    socket.send(frame);
    await new Promise((resolve) => socket.on('close', resolve));
  }
  const socket = await link();
  for (const iteration of [1, 0, 0]) socket.send(iterate({ iteration }));
  const { report } = await eventually(() => heard.find(({ report }) => report?.iteration === 2));
  expect(report.failure).toBe('');
  socket.terminate();
  control.terminate();
  server.close();
});

test('a link whose handshake gets no answer is dialled again', async () => {
  const accepted = [];
  const server = createServer((socket) => accepted.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const connection = new Connection({ attempt: 1, exchanges: 1 }, { message() {}, opened() {} });
  connection.dial({ address: `ws://127.0.0.1:${server.address().port}`, secret: 's' });
  await eventually(() => accepted.length === 2);
  expect(connection.error).toMatch(/timed out/);
  connection.close();
  for (const socket of accepted) socket.destroy();
  server.close();
});
