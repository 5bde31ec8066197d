// Uses whatever `docker compose` is at hand, under a project name of its own. Port 8080 must be free.
import { afterAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, named, small } from '../support/experiments.js';
import {
  cleanUp,
  eventually,
  launch,
  peergrad,
  root,
  scratch,
  written,
} from '../support/processes.js';

async function output(command, args, options) {
  const { status, stdout, stderr } = await launch(command, args, options).ended;
  if (status !== 0) throw new Error(`${command} ${args.join(' ')}: ${stderr}`);
  return stdout.trim();
}

const env = { PEERGRAD_TOKEN: '' };
const docker = (...args) => output('docker', args, { cwd: root, env });
const compose = (...args) =>
  docker('compose', '--project-name', `peergrad-test-${process.pid}`, ...args);
const containers = async (...services) => (await compose('ps', '--quiet', ...services)).split('\n');
const api = Object.assign(new Cluster(), { url: 'http://127.0.0.1:8080' });

afterAll(() => compose('down', '--volumes').finally(cleanUp));

test(
  'up runs the first experiments by itself, and logs summaries and curl lines that work',
  { timeout: 900_000 },
  async () => {
    await compose('up', '--detach');
    const log = await eventually(
      async () => {
        const text = await compose('logs', '--no-log-prefix', 'orchestrator');
        return /saddle-point.html[^]*Dashboard[^]*api\/experiments'/.test(text) && text;
      },
      'the first run',
      240_000,
    );
    expect(log).toMatch(/exact-diffusion +completed[^]*regret[^]*asynchronous +completed/);
    api.token = await compose('exec', '-T', 'orchestrator', 'cat', '/token/token');
    expect(log).toContain(`${api.url}/#token=${api.token}`);
    expect((await fetch(`${api.url}/api/nodes`)).status).toBe(401);
    expect(await (await fetch(api.url)).text()).toContain('<title>');

    const lines = new Set(log.match(/^curl .*$/gm));
    expect(lines.size).toBe(7);
    const cwd = scratch();
    for (const line of lines) await output('sh', ['-c', `${line} --fail`], { cwd });
    const nodes = await api.get('/api/nodes');
    expect(new Set(nodes.map(({ address }) => new URL(address).hostname)).size).toBe(8);
  },
);

test('every container is healthy and not root, and a node cannot write to its mounts', async () => {
  const all = await containers();
  expect(all).toHaveLength(9);
  await eventually(async () =>
    (await docker('inspect', '--format', '{{.State.Health.Status}}', ...all))
      .split('\n')
      .every((it) => it === 'healthy'),
  );
  const [node] = await containers('node');
  expect(await docker('exec', node, 'id', '-u')).toBe('1000');
  const mounts = await docker('exec', node, 'cat', '/proc/mounts');
  for (const folder of ['token', 'data', 'plugins'])
    expect(mounts).toMatch(new RegExp(` /${folder} \\S+ ro\\b`));
});

test("a node's container that is killed mid-run and started again changes no bit", async () => {
  const experiment = small({
    topology: { kind: 'ring', agents: 8 },
    iterations: 500,
    algorithms: named(['exact-diffusion'], 0.05),
    network: { computeMs: 50 },
  });
  const [victim] = await containers('node');
  const id = await api.submit(experiment);
  await api.holdAt(id, 0.08);
  await docker('kill', victim);
  await docker('start', victim);
  const result = await api.finish(id);
  expect(result.runs[0].events.map(({ kind }) => kind)).toContain('rollback');
  // The image may hold another major release of Node.js than this test, and the bits hold across them.
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment)));
});

test('an experiment short of nodes runs once they are scaled up', async () => {
  const id = await api.submit(small({ topology: { kind: 'ring', agents: 9 } }));
  expect((await api.get(`/api/experiments/${id}`)).detail).toContain('--scale node=9');
  await compose('up', '--detach', '--no-recreate', '--scale', 'node=9');
  expect((await api.until(id)).status).toBe('completed');
});

test('containers stop by themselves, results outlive down, and PEERGRAD_TOKEN sets the token', async () => {
  const [before, all] = [await api.get('/api/experiments'), await containers()];
  await compose('stop');
  // One that had to be killed after the grace period would have 137.
  expect(
    new Set((await docker('inspect', '--format', '{{.State.ExitCode}}', ...all)).split('\n')),
  ).toEqual(new Set(['0']));
  await compose('down');
  api.token = env.PEERGRAD_TOKEN = 'chosen-by-the-caller';
  await compose('up', '--detach', '--scale', 'node=2');
  await api.registered(2);
  expect(await api.get('/api/experiments')).toEqual(before);
});

test('on a LAN it takes only TLS, by its printed curl lines and by the token', async () => {
  const lan = ['--file', 'docker-compose.yml', '--file', 'deploy/compose.lan.yml'];
  await compose('down');
  await compose(...lan, 'up', '--detach');
  const line = await eventually(
    async () =>
      /^curl .*api\/nodes'$/m.exec(await compose('logs', '--no-log-prefix', 'orchestrator'))?.[0],
  );
  await eventually(() => api.get('/healthz'));
  expect((await api.fetch('/api/nodes')).status).toBe(403);
  expect(JSON.parse(await output('sh', ['-c', line], { env }))).toBeInstanceOf(Array);
  const args = ['validate', written('it.json', small()), '--url', 'https://127.0.0.1:8080'];
  expect(await peergrad(args, { env })).toMatchObject({ status: 0 });
});
