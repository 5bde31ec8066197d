import { X509Certificate } from 'node:crypto';
import { lookup } from 'node:dns';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { Connection } from '../../dist/node/connection.js';
import { Listener } from '../../dist/node/listener.js';
import { ownCertificate } from '../../dist/orchestrator/certificate.js';
import { acceptTls } from '../../dist/orchestrator/tls-port.js';
import { accepting, tokenKey } from '../../dist/system/keyed-tls.js';
import { failureOf, routeTo } from '../../dist/system/route.js';
import { cleanUp, eventually, scratch } from '../support/processes.js';

afterAll(cleanUp);

const token = 'a-long-secret-for-this-test';

/** Without `tls` it speaks only plain HTTP. */
async function serve(tls) {
  const heard = [];
  const server = http.createServer(({ headers }, response) => {
    heard.push(headers.authorization);
    response.end();
  });
  const end = tls && acceptTls(server, tls);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { heard, server, end, port: server.address().port };
}

/** By a name that is not loopback's, though it leads there. */
async function send(scheme, { port }) {
  const route = routeTo(`${scheme}://hub.test:${port}/`, token, {});
  const request = https.get(route.url, {
    ...route.tls,
    agent: false,
    headers: { authorization: token },
    lookup: (_, options, found) => lookup('127.0.0.1', options, found),
  });
  return once(request, 'response').then(
    ([response]) => response.resume().statusCode,
    (error) => failureOf(error, route),
  );
}

test.each([
  ['http://127.0.0.1:8080/', 'http://127.0.0.1:8080/'],
  ['http://127.8.9.1/', 'http://127.8.9.1/'],
  ['http://localhost:1/', 'http://localhost:1/'],
  ['http://[::1]:1/', 'http://[::1]:1/'],
  ['http://127.0.0.1.example:1/', 'https://127.0.0.1.example:1/'],
  ['http://localhost.example/a/b?c', 'https://localhost.example:80/a/b?c'],
  ['http://10.0.0.1:8080/', 'https://10.0.0.1:8080/'],
  ['http://[fd77::1]:8080/', 'https://[fd77::1]:8080/'],
])('%s is reached as %s, and as it is written under --plain-http', (address, url) => {
  expect(routeTo(address, token, {}).url).toBe(url);
  expect(routeTo(address, 'short', { plain: true }).url).toBe(address);
});

test('the token goes only to a server that has it already', async () => {
  const { cert, key } = await ownCertificate(scratch(), 'hub.test');
  const knowing = (it) => accepting(() => [tokenKey(it)]);
  for (const tls of [knowing(token), { ...knowing(token), cert, key }]) {
    const server = await serve(tls);
    expect([await send('http', server), await send('https', server)]).toEqual([200, 200]);
  }
  const guessing = { ...knowing(token), pskCallback: () => tokenKey('some-other-token') };
  for (const [tls, reason] of [
    [{ cert, key }, /did not prove/],
    [knowing('some-other-token'), /did not prove/],
    [{ cert, key, maxVersion: 'TLSv1.2' }, /protocol version/],
    [guessing, /alert/],
    [undefined, /does not speak TLS.*--plain-http/],
  ]) {
    const server = await serve(tls);
    expect((await send('http', server)).reason).toMatch(reason);
    expect(await send('https', server)).toHaveProperty('reason');
    expect(server.heard).toEqual([]);
  }
});

test('a connection that has sent nothing, or half a handshake, does not hold up a stop', async () => {
  const { server, port, end } = await serve({});
  for (const bytes of [[], [0x16, 3]]) {
    connect(port, '127.0.0.1')
      .on('error', () => {})
      .write(Buffer.from(bytes));
    await once(server, 'connection');
  }
  end();
  await expect(once(server.close(), 'close')).resolves.toEqual([]);
});

test('a link has TLS unless it stays on loopback, and opens only with the secret of its edge', async () => {
  const quiet = () => new Connection({ attempt: 1, exchanges: 1 }, { message() {}, opened() {} });
  const [near, far] = [quiet(), quiet()];
  const edges = { secrets: ['another', 'ours'], admit: vi.fn(() => far) };
  const [local, keyed] = [{}, { advertise: 'node.test' }].map((it) => new Listener(it, edges));
  onTestFinished(() => [near, far, local, keyed].forEach((it) => it.close()));
  expect(await local.open('127.0.0.1')).toMatch(/^ws:/);
  const address = (await keyed.open('127.0.0.1')).replace('wss://node.test', 'wss://127.0.0.1');
  near.dial({ address, secret: 'guessed' });
  await eventually(() => /did not prove/.test(near.error));
  expect(edges.admit).not.toHaveBeenCalled();
  near.dial({ address: `${address}/path`, secret: 'ours' });
  await eventually(() => near.up && far.up);
  expect(edges.admit).toHaveBeenCalledWith('ours', '/path');
});

test('a certificate is kept, and renewed with the same key before it ends', async () => {
  const folder = scratch();
  const first = await ownCertificate(folder, 'hub.test');
  const parsed = new X509Certificate(first.cert);
  expect([parsed.ca, parsed.checkHost('hub.test'), parsed.checkIP('127.0.0.1')]).toEqual([
    false,
    'hub.test',
    '127.0.0.1',
  ]);
  expect(statSync(join(folder, 'certificate.key')).mode & 0o077).toBe(0);
  expect(await ownCertificate(folder, 'hub.test')).toEqual(first);
  vi.setSystemTime(Date.parse(parsed.validTo) - 86_400_000);
  onTestFinished(() => vi.useRealTimers());
  const renewed = await ownCertificate(folder, 'hub.test');
  expect([renewed.pin === first.pin, renewed.cert === first.cert]).toEqual([true, false]);
});
