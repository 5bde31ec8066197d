// The documented commands for separate machines, with everything sent through a relay that listens in.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { bitsOf, small } from '../support/experiments.js';
import {
  cleanUp,
  eventually,
  launch,
  peergrad,
  root,
  scratch,
  start,
  written,
} from '../support/processes.js';
import { authority, Lan } from './lan.js';

const lan = new Lan(['hub', 'a', 'b', 'user', 'relay']);
const direct = `${lan.address('hub')}:8080`;
const relayed = `${lan.address('relay')}:8080`;
const LINK_PORTS = { a: 7001, b: 7002 };
const pair = (fields) => small({ topology: { kind: 'path', agents: ['a', 'b'] }, ...fields });
const on = (host, token = '') => ({
  through: lan.on(host),
  env: token ? { PEERGRAD_TOKEN: token } : {},
});
/** Another machine has none of the keys that an orchestrator leaves for its own. */
const away = (host, token, more) => ({
  through: lan.on(host),
  env: { ...on(host, token).env, XDG_STATE_HOME: scratch(), ...more },
});

beforeAll(() => lan.build());
afterEach(cleanUp);
afterAll(() => lan.destroy());

function launchOn(host, ...words) {
  const [command, ...args] = [...lan.on(host), ...words];
  return launch(command, args);
}
const shell = (host, line) => launchOn(host, 'sh', '-c', line).ended;

async function startHub(more = [], stateDir = scratch()) {
  const hub = start(
    ['orchestrator', '--host', '0.0.0.0', '--state-dir', stateDir, ...more],
    on('hub'),
  );
  await eventually(() => hub.stdout.endsWith('\n\n'));
  return Object.assign(hub, { stateDir, token: /Token: +(\w+)/.exec(hub.stdout)?.[1] });
}

/** Gives a way to read what has passed a port. */
async function startRelay() {
  const folder = scratch();
  const links = Object.entries(LINK_PORTS).map(
    ([name, port]) => `${port}=${lan.address(name)}:7000`,
  );
  const script = join(root, 'test/hosts/relay.js');
  const relay = launchOn('relay', process.execPath, script, folder, `8080=${direct}`, ...links);
  await eventually(() => relay.stdout.trim().split('\n').length === 3);
  return (port) => readFileSync(join(folder, String(port)), 'latin1');
}

function startNode(name, token, more = []) {
  const advertise = `${lan.address('relay')}:${LINK_PORTS[name]}`;
  const where = ['--orchestrator', `http://${relayed}`, '--port', 7000, '--advertise', advertise];
  return start(['node', '--name', name, ...where, ...more], away(name, token));
}

async function run(experiment, token, more = []) {
  const out = scratch();
  const args = ['run', written('it.json', experiment), '--url', `http://${relayed}`, '--out', out];
  await peergrad([...args, ...more], away('user', token));
  return JSON.parse(readFileSync(join(out, 'result.json'), 'utf8'));
}

test.each([
  ['by default a relay sees no token and nothing readable', []],
  ['with --plain-http the same relay sees both', ['--plain-http']],
])('%s', async (_, flags) => {
  const [{ token }, heard] = await Promise.all([startHub(flags), startRelay()]);
  for (const name of 'ab') startNode(name, token, flags);
  // Under this timeout, the heartbeat threads open connections too.
  const experiment = pair({
    algorithms: [{ name: 'diffusion', stepSize: 0.05, neighbourTimeoutMs: 20_000 }],
  });
  expect(bitsOf(await run(experiment, token, flags))).toEqual(bitsOf(await simulate(experiment)));
  const [control, links] = [heard(8080), heard(LINK_PORTS.a) + heard(LINK_PORTS.b)];
  const found = [
    ...[token, 'GET /control', 'POST /api', 'linear-model'].map((it) => control.includes(it)),
    ...['Bearer', 'websocket'].map((it) => links.includes(it)),
  ];
  expect(found).toEqual(found.map(() => flags.length > 0));
  expect(Math.min(control.length, links.length)).toBeGreaterThan(2000);
});

test('a node with TLS opens no link to one without, and says why', async () => {
  const [{ token }] = await Promise.all([startHub(), startRelay()]);
  startNode('a', token);
  startNode('b', token, ['--plain-links']);
  const { runs } = await run(pair({ network: { stallTimeoutMs: 3000 } }), token);
  expect(runs[0].reason).toMatch(/node a cannot reach node b .*--plain-http to both/);
});

test('the printed curl line verifies the certificate, and plain HTTP gets only /healthz', async () => {
  const [hub, heard] = await Promise.all([startHub(), startRelay()]);
  const line = /^curl .*api\/nodes'$/m.exec(hub.stdout)[0].replace('127.0.0.1:8080', relayed);
  expect(await shell('user', line)).toMatchObject({ status: 0, stdout: '[]' });
  expect(heard(8080)).not.toContain(hub.token);

  const curl = async (host, words) =>
    (
      await shell(
        host,
        `curl -s -o /dev/null -w '%{http_code}' -H 'Authorization: Bearer ${hub.token}' ${words}`,
      )
    ).stdout;
  const certificate = join(hub.stateDir, 'certificate.pem');
  expect(await curl('user', `--cacert ${certificate} https://${direct}/api/nodes`)).toBe('200');
  expect(await curl('user', `http://${direct}/healthz`)).toBe('200');
  for (const path of ['', 'api/nodes', 'metrics', 'docs/', 'openapi.json', 'nothing'])
    expect(await curl('user', `http://${direct}/${path}`), path).toBe('403');
  const upgrade = "-H 'Connection: Upgrade' -H 'Upgrade: websocket'";
  expect(await curl('user', `${upgrade} http://${direct}/control`)).toBe('403');
  // As a proxy on its machine comes, and `kubectl port-forward`.
  expect(await curl('hub', 'http://127.0.0.1:8080/api/nodes')).toBe('200');

  await hub.stop('SIGTERM');
  const again = await startHub([], hub.stateDir);
  expect(again.stdout).toBe(hub.stdout);
  await again.stop('SIGTERM');
  await startHub();
  const PIN_DIFFERS = 90;
  expect((await shell('user', line)).status).toBe(PIN_DIFFERS);
});

test("the dashboard's https address takes the token as proof, and the orchestrator's own user needs none", async () => {
  const early = start(['node', '--orchestrator', `http://${direct}`, '--name', 'own'], on('hub'));
  const { token } = await startHub();
  const far = start(
    ['node', '--orchestrator', `https://${direct}`, '--name', 'far'],
    away('a', token),
  );
  await eventually(() => [early, far].every(({ stderr }) => stderr.includes('"registered"')));
  const file = written('it.json', small({ topology: { kind: 'path', agents: 2 } }));
  const args = ['run', file, '--url', `http://${direct}`, '--out', scratch()];
  expect(await peergrad(args, on('hub'))).toMatchObject({ status: 0 });
});

const clients = () => [
  ['node', '--orchestrator', `http://${direct}`],
  ['validate', written('it.json', small()), '--url', `http://${direct}`],
];

test('a wrong token, a missing one and a short one are refused with the reason', async () => {
  const short = ['orchestrator', '--host', '0.0.0.0', '--state-dir', scratch()];
  expect(await peergrad(short, on('hub', 'hunter2'))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('too short'),
  });
  await startHub();
  for (const [token, message] of [
    ['not-the-token-of-this-hub', /did not prove.*PEERGRAD_TOKEN/],
    ['', /did not prove.*PEERGRAD_TOKEN/],
    ['hunter2', /too short/],
  ]) {
    for (const args of clients())
      expect(await peergrad(args, away('user', token))).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(message),
      });
  }
});

test('a server without the token is sent no request, even with a certificate that the client trusts', async () => {
  const trusted = authority(scratch());
  const own = trusted.issue('other', `IP:${lan.address('hub')}`);
  const other = await startHub([...own, '--log-level', 'debug']);
  const trusting = { NODE_EXTRA_CA_CERTS: trusted.ca, NODE_TLS_REJECT_UNAUTHORIZED: '0' };
  for (const args of clients())
    expect(await peergrad(args, away('user', 'the-token-of-another-hub', trusting))).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('did not prove'),
    });
  expect(other.stderr).not.toContain('"request"');
});

test('a working node outlasts a stranger at the address of its orchestrator', async () => {
  const hub = await startHub();
  const node = start(clients()[0], away('a', hub.token));
  const registrations = () => node.stderr.split('"registered"').length - 1;
  await eventually(() => registrations() === 1);
  await hub.stop('SIGTERM');
  const stranger = await startHub();
  await eventually(() => node.stderr.includes('did not prove'));
  await stranger.stop('SIGTERM');
  await startHub([], hub.stateDir);
  await eventually(() => registrations() === 2);
});
