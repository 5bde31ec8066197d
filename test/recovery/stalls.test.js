// Connections that open, and then carry nothing.
import { once } from 'node:events';
import { afterEach, expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, small } from '../support/experiments.js';
import { FragileCluster } from '../support/fragile.js';
import { cleanUp } from '../support/processes.js';
import { freePort } from '../support/proxy.js';

afterEach(cleanUp);

/** Forwards WebSocket messages to a URL on loopback. `pass` is asked about each, with the count of those before it. */
async function relay(target, pass) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  server.on('connection', (near, { url, headers: { authorization } }) => {
    const far = new WebSocket(target + url, { headers: { authorization } });
    const cut = () => [near, far].forEach((it) => it.terminate());
    near.pause();
    far.on('open', () => near.resume());
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      let count = 0;
      from.on('error', cut).on('close', cut);
      from.on('message', (bytes) => pass({ count: count++, bytes, cut }) && to.send(bytes));
    }
  });
  await once(server, 'listening');
  onTestFinished(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

const experiment = (fields) =>
  small({
    topology: { kind: 'path', agents: 2 },
    network: { stallTimeoutMs: 2000, computeMs: 10 },
    ...fields,
  });

async function withLink(pass) {
  const cluster = await Cluster.start(['a']);
  const port = await freePort();
  cluster.startNode('b', [
    '--port',
    port,
    '--advertise',
    await relay(`ws://127.0.0.1:${port}`, pass),
  ]);
  await cluster.registered(2);
  return cluster;
}

const breaking = ({ cut }) => void setTimeout(cut, 400);
test.each([
  ['keeps reconnecting', breaking, {}],
  [
    'keeps reconnecting under staleness',
    breaking,
    { algorithms: [{ name: 'dgd', stepSize: 0.1, maxStaleness: 3 }] },
  ],
  ['answers pings and nothing else', () => false, {}],
  [
    'breaks before the end of every long message',
    ({ count, cut }) => count === 0 || breaking({ cut }),
    { data: { kind: 'linear-model', dimension: 200 }, trials: 1000 },
  ],
])('a link that %s fails the run by name', async (_, pass, fields) => {
  const cluster = await withLink(pass);
  const { status, detail } = await cluster.until(await cluster.submit(experiment(fields)));
  expect([status, detail]).toEqual([
    'failed',
    expect.stringMatching(/link 0–1 .*carried nothing.*stallTimeoutMs/),
  ]);
});

test('one that breaks as often, but carries something each time, only slows the run', async () => {
  const cluster = await withLink(({ count, cut }) => count < 12 || breaking({ cut }));
  const result = await cluster.run(experiment());
  expect(result.runs[0].seconds).toBeGreaterThan(2);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment())));
});

test.each([
  ['short', 2, 1, 0x40],
  ['long', 10_000, 7, 0x08],
])('a damaged length of a %s message changes no bit', async (_, dimension, at, flip) => {
  const cluster = await FragileCluster.start(2);
  onTestFinished(() => cluster.stop());
  const { link } = cluster.proxies.get('1');
  let frames = 0;
  link.tamper = (part) => {
    if (part[0] === 0x82 && part[1] >= 0x80 && ++frames === 5) part[at] ^= flip;
  };
  const damaged = experiment({
    data: { kind: 'linear-model', dimension },
    trials: 1,
    network: { stallTimeoutMs: 20_000 },
  });
  expect(bitsOf(await cluster.run(damaged))).toEqual(bitsOf(await simulate(damaged)));
  expect(link.accepted).toBe(2);
});

test.each([
  ['only ever registers', /node b has been gone/, (broken, { count }) => broken && count > 0],
  [
    'loses every assignment',
    /could not start .* node b/,
    (_, { bytes }) => bytes.includes('"samples"'),
  ],
])('a node that %s fails the run', async (_, message, breaks) => {
  const cluster = await Cluster.start(['a']);
  let broken = false;
  const control = await relay(
    cluster.url.replace('http', 'ws'),
    (it) => !breaks(broken, it) || it.cut(),
  );
  cluster.startNode('b', ['--orchestrator', `http://${control}`, '--token', cluster.token]);
  await cluster.registered(2);
  const id = await cluster.submit(experiment({ network: { stallTimeoutMs: 2000, computeMs: 50 } }));
  await cluster.until(id, ({ progress }) => progress > 0);
  broken = true;
  expect(await cluster.until(id)).toMatchObject({
    status: 'failed',
    detail: expect.stringMatching(message),
  });
});
