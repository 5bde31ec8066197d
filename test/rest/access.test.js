import { once } from 'node:events';
import {
  mkdirSync,
  readdirSync,
  renameSync,
  utimesSync,
  writeFileSync,
  readFileSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { simulate } from '../../dist/index.js';
import { encodeFromNode, MAX_CONTROL_FRAME_BYTES, wire } from '../../dist/proto/codec.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, small } from '../support/experiments.js';
import { cleanUp, peergrad, scratch, written } from '../support/processes.js';
import { freePort } from '../support/proxy.js';

afterEach(cleanUp);

const token = 'a-long-secret-for-this-test';
const pair = { kind: 'path', agents: 2 };
const statusOf = async (url, headers) =>
  (await once(get(url, { headers }), 'response'))[0].resume().statusCode;
const upgrade = (url, headers) =>
  new Promise((resolve) => {
    const socket = new WebSocket(url.replace(/^http/, 'ws'), { headers });
    socket.on('error', () => {}).on('open', () => resolve(socket));
    socket.on('unexpected-response', (_, response) => resolve(response.resume().statusCode));
  });

test('a token is made and kept even on loopback, and nobody gets in without it', async () => {
  const cluster = await Cluster.start(0);
  const { url, folder } = cluster;
  expect(cluster.token).toMatch(/^[0-9a-f]{48}$/);
  expect(readFileSync(join(folder, 'orchestrator/token'), 'utf8').trim()).toBe(cluster.token);
  for (const name of ['token', 'peergrad.db'])
    expect(statSync(join(folder, 'orchestrator', name)).mode & 0o077).toBe(0);
  for (const headers of [
    {},
    { origin: url },
    { host: 'example.org' },
    { authorization: 'Bearer ' },
  ]) {
    expect(await statusOf(`${url}/api/nodes`, headers)).toBe(401);
    expect(await upgrade(`${url}/control`, headers)).toBe(401);
  }
  await cluster.orchestrator.stop();
  await cluster.startOrchestrator();
  expect(cluster.link).toBe(`${url}/#token=${cluster.token}`);
});

test("the same user's nodes and commands find their way in, and another user's do not", async () => {
  const [home, elsewhere] = [scratch(), scratch()].map((HOME) => ({
    env: { HOME, XDG_STATE_HOME: '' },
    cwd: scratch(),
  }));
  const cluster = new Cluster({ orchestratorArgs: ['--token', token] });
  cluster.token = token;
  await cluster.startOrchestrator(home);
  const url = cluster.url.replace('127.0.0.1', 'localhost');
  const file = written('it.json', small({ topology: pair }));
  for (const name of 'ab') cluster.startNode(name, ['--orchestrator', url], home);
  expect((await peergrad(['run', file, '--url', url], home)).status).toBe(0);
  for (const args of [
    ['run', file, '--url', url],
    ['node', '--orchestrator', url],
  ])
    expect(await peergrad(args, elsewhere)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('PEERGRAD_TOKEN'),
    });

  const keys = join(home.env.HOME, '.local/state/peergrad');
  const keyFile = join(keys, readdirSync(keys)[0]);
  const key = readFileSync(keyFile, 'utf8');
  expect([statSync(keyFile).mode & 0o077, key === token]).toEqual([0, false]);
  await cluster.orchestrator.stop();
  await cluster.startOrchestrator(home);
  await cluster.registered(2);
  expect(await statusOf(`${url}/api/nodes`, { authorization: `Bearer ${key}` })).toBe(401);
  // As a kill leaves it, under the other address that would serve.
  const [live, stale] = [keyFile.replace('127.0.0.1', '0.0.0.0'), keyFile];
  renameSync(keyFile, live);
  writeFileSync(stale, key);
  utimesSync(stale, 1, 1);
  expect((await peergrad(['validate', file, '--url', url], home)).status).toBe(0);
  renameSync(live, keyFile);
  await cluster.orchestrator.stop('SIGTERM');
  expect(readdirSync(keys)).toEqual([]);
});

test("a user's token is never printed: not from its file at a later start, and not if it is refused", async () => {
  const tokenFile = join(scratch(), 'token');
  const cluster = new Cluster({ orchestratorArgs: ['--token-file', tokenFile] });
  for (const env of [{ PEERGRAD_TOKEN: token }, {}]) {
    await cluster.startOrchestrator({ env });
    expect(await statusOf(`${cluster.url}/api/nodes`, { authorization: `Bearer ${token}` })).toBe(
      200,
    );
    const { stdout, stderr } = await cluster.orchestrator.stop('SIGTERM');
    expect(stdout).toContain('Bearer $PEERGRAD_TOKEN');
    expect(stdout + stderr).not.toContain(token);
  }
  const { status, stderr } = await peergrad(['node'], { env: { PEERGRAD_TOKEN: `${token} x` } });
  expect([status, stderr.includes(token)]).toEqual([2, false]);
});

test('a setting that asks for TLS is never answered without it', async () => {
  const [empty, file] = [written('empty.pem', '\n'), written('it.json', small())];
  const closed = `127.0.0.1:${await freePort()}`;
  const [plain, secure] = [`http://${closed}`, `https://${closed}`];
  const server = ['orchestrator', '--port', 0, '--state-dir', scratch()];
  for (const [args, env, message] of [
    [[...server, '--tls-cert', empty, '--tls-key', empty], {}, /--tls-cert: .* is empty/],
    [[...server, '--tls-cert', '', '--tls-key', ''], {}, /--tls-cert/],
    ...['false', '0'].map((PEERGRAD_PLAIN_HTTP) => [
      ['node', '--orchestrator', 'http://hub.invalid', '--token', 'short'],
      { PEERGRAD_PLAIN_HTTP },
      /too short.*16 characters/,
    ]),
    [
      ['node', '--orchestrator', secure],
      { PEERGRAD_PLAIN_LINKS: 'perhaps' },
      /must be true or false/,
    ],
    [
      ['node', '--orchestrator', secure, '--tls-ca', file],
      { PEERGRAD_PLAIN_LINKS: 'true' },
      /not a certificate/,
    ],
    [['node', '--orchestrator', plain, '--tls-ca', file], {}, /in the clear/],
    [['run', file, '--url', plain], { PEERGRAD_TLS_CA: file }, /in the clear/],
    [['predict', file, '--url', secure, '--tls-ca', empty], {}, /is empty/],
  ]) {
    expect(await peergrad(args, { env, cwd: scratch() })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
  }
});

test("no log holds a user's escape sequence, and each line is still JSON", async () => {
  const nasty = 'a\x1b[2J\x9b31m\u202e';
  const cluster = await Cluster.start([nasty]);
  const data = { kind: 'file', path: nasty };
  await cluster.until(
    await cluster.submit(small({ name: nasty, topology: { kind: 'path', agents: 1 }, data })),
  );
  for (const server of [cluster.nodes.get(nasty), cluster.orchestrator]) {
    const lines = (await server.stop('SIGTERM')).stderr.trim().split('\n');
    expect(lines.join('')).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(lines.map((line) => JSON.parse(line).name)).toContain(nasty);
  }
});

test('with a token, REST and nodes need it, and it appears in no log, result or report', async () => {
  const cluster = await Cluster.start(2, { token, orchestratorArgs: ['--log-level', 'debug'] });
  const { url } = cluster;
  for (const path of ['/api/nodes', '/%61pi/nodes', '/metrics', `/api/nodes?token=${token}`]) {
    expect(await statusOf(url + path, { authorization: `Bearer ${token}x` }), path).toBe(401);
  }
  expect((await (await fetch(`${url}/api/nodes`)).json()).detail).toMatch(
    /Bearer TOKEN.*docker compose exec/,
  );
  expect(await statusOf(`${url}/healthz`)).toBe(200);
  expect(await upgrade(`${url}/control`)).toBe(401);
  expect(
    await peergrad(['node', '--orchestrator', url], { env: { PEERGRAD_TOKEN: 'wrong' } }),
  ).toMatchObject({ status: 2, stderr: expect.stringContaining('401') });

  const id = await cluster.submit(small({ topology: pair }));
  await cluster.until(id);
  const served = await Promise.all(
    ['result', 'replay', 'report.html'].map(async (it) =>
      (await cluster.fetch(`/api/experiments/${id}/${it}`)).text(),
    ),
  );
  const logs = [cluster.orchestrator, ...cluster.nodes.values()].map(
    ({ stdout, stderr }) => stdout + stderr,
  );
  expect(logs[0]).toContain('"status":401');
  for (const text of [...served, ...logs]) expect(text).not.toContain(token);
  expect(cluster.link).toBe(`${url}/`);
});

test('strangers and bad frames close their own connection, and the run goes on', async () => {
  const cluster = await Cluster.start(2, { token });
  const experiment = small({ topology: pair, iterations: 1500, network: { computeMs: 2 } });
  const id = await cluster.submit(experiment);
  await cluster.reached(id, 0.01);
  const headers = { authorization: `Bearer ${token}` };
  for (const { address } of await cluster.get('/api/nodes')) {
    expect([await upgrade(address), await upgrade(address, headers)]).toEqual([401, 401]);
  }
  const oversized = Buffer.from([0x82, 0xff, ...new Array(12).fill(0)]);
  oversized.writeUInt32BE(MAX_CONTROL_FRAME_BYTES + 1, 6);
  for (const [send, code] of [
    [(socket) => socket.send(Buffer.from([0xff, 0xff, 0xff])), 1002],
    [(socket) => socket.send(encodeFromNode({ report: {} })), 1002],
    [(socket) => socket.send(wire.FromNode.encode({ version: 99 }).finish()), 4000],
    [
      (socket) => socket.send(encodeFromNode({ registration: { name: 'x', address: 'file:///' } })),
      4000,
    ],
    [(socket) => socket._socket.write(oversized), 1009],
  ]) {
    const socket = await upgrade(`${cluster.url}/control`, headers);
    send(socket);
    expect((await once(socket, 'close'))[0]).toBe(code);
  }
  const result = await cluster.result(id);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment)));
  expect(result.runs[0].events).toEqual([]);
});

test('a node reads only inside --data-dir, and the orchestrator reads no file at all', async () => {
  const outside = scratch();
  const inside = join(outside, 'data');
  mkdirSync(inside);
  const secret = written('secret.csv', 'a,y\n.1,2\n.5,3\n.2,9\n.8,1\n', outside);
  symlinkSync(secret, join(inside, 'link.csv'));
  symlinkSync(outside, join(inside, 'folder'));
  const cluster = await Cluster.start(0);
  cluster.startNode('with', ['--data-dir', inside]);
  cluster.startNode('without');
  await cluster.registered(2);
  const reading = async (path, agent) =>
    (
      await cluster.until(
        await cluster.submit(
          small({ topology: { kind: 'path', agents: [agent] }, data: { kind: 'file', path } }),
        ),
      )
    ).detail;
  for (const path of [secret, '../secret.csv', '../nothing.csv', 'link.csv', 'folder/secret.csv']) {
    expect(await reading(path, 'with')).toMatch(
      /^data.path: node with: .* is outside this node's --data-dir/,
    );
  }
  expect(await reading('secret.csv', 'without')).toMatch(/reads no data files/);
  for (const fields of [
    { topology: { kind: 'file', path: secret } },
    { topology: { kind: 'geometric', radius: 1, positions: secret } },
    { network: { delay: { kind: 'file', path: secret } } },
    { weights: secret },
    { sweep: { weights: ['metropolis', secret] } },
    { sweep: { topology: [{ kind: 'file', path: secret }] } },
  ]) {
    await expect(cluster.submit(small(fields))).rejects.toThrow(/400.*reads no files/);
  }
});
