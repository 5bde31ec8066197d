// The pings that come during a slow gradient wait, and are then read all at once.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { acceptNodes } from '../../dist/backends/cluster/accept.js';
import { Registry } from '../../dist/backends/cluster/registry.js';
import { Connection } from '../../dist/node/connection.js';
import { Control } from '../../dist/node/control.js';
import { Listener } from '../../dist/node/listener.js';
import { silent } from '../../dist/system/log.js';

/** Those of ten minutes. */
const PINGS = 2400;

function connection() {
  const made = new Connection({ attempt: 1, exchanges: 1 }, { message() {}, opened() {} });
  onTestFinished(() => made.close());
  return made;
}

async function calledBy(call) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => server.close());
  await once(server, 'listening');
  call(`127.0.0.1:${server.address().port}`);
  return (await once(server, 'connection'))[0];
}

async function calling(url) {
  const socket = new WebSocket(url, { headers: { authorization: 'Bearer s' } });
  await once(socket, 'open');
  return socket;
}

const ends = {
  'a link that a node opened': () =>
    calledBy((host) => connection().dial({ address: `ws://${host}`, secret: 's' })),
  async 'a link that a node accepted'() {
    const accepted = connection();
    const listener = new Listener({}, { secrets: [], admit: () => accepted });
    onTestFinished(() => listener.close());
    return calling(await listener.open('127.0.0.1'));
  },
  "a node's connection to the orchestrator": () =>
    calledBy((host) => {
      const stop = new AbortController();
      onTestFinished(() => stop.abort());
      const access = { url: `http://${host}`, token: 's', trust: {} };
      void new Control({ ...access, log: silent, hello: async () => ({}) }).keepUp(stop.signal);
    }),
  async "the orchestrator's connection to a node"() {
    const server = createServer();
    onTestFinished(() => server.close());
    acceptNodes(server, new Registry(silent), ['s']);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return calling(`ws://127.0.0.1:${server.address().port}/control`);
  },
};

test.each(Object.keys(ends))('%s answers all the pings that have waited', async (end) => {
  const socket = await ends[end]();
  for (let k = 1; k <= PINGS; k++) socket.ping(String(k));
  const outcome = await new Promise((resolve) => {
    socket.on('pong', (data) => String(data) === String(PINGS) && resolve('answered'));
    socket.on('error', () => {}).on('close', () => resolve('closed'));
  });
  socket.terminate();
  expect(outcome).toBe('answered');
});
