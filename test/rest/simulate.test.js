import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, named, online, small } from '../support/experiments.js';
import { npy } from '../support/models.js';
import { cleanUp, eventually, root, scratch, written } from '../support/processes.js';

let cluster;
const data = scratch();
const plugin = join(root, 'test/fixtures/version-1/drift/drift.js');
beforeAll(async () => {
  cluster = await Cluster.start(0, { orchestratorArgs: ['--data-dir', data, '--plugin', plugin] });
});
afterAll(cleanUp);

const endless = small({ iterations: 1e8 });
const sweep = small({ iterations: 200_000, sweep: { seed: [1, 2, 3, 4, 5, 6, 7, 8] } });
const plain = (value) => JSON.parse(JSON.stringify(value));

/** The processes that simulate an experiment: `[pid, niceness]` of each. */
const processesOf = (id) =>
  String(execFileSync('ps', ['-A', '-ww', '-o', 'pid=,nice=,args=']))
    .split('\n')
    .filter((line) => line.endsWith(`child-process.js ${id}`))
    .map((line) => line.trim().split(/\s+/, 2).map(Number));

test("with no nodes it gives the command's own result, past the limit of real nodes too, and replays", async () => {
  const { experiment: plugged } = JSON.parse(readFileSync(join(plugin, '../result.json'), 'utf8'));
  const algorithms = [{ name: 'saddle-point', stepSize: 0.02, maxStaleness: 2 }];
  const late = online({ algorithms, network: { delay: { kind: 'exponential', meanMs: 3 } } });
  const large = small({
    topology: { kind: 'ring', agents: 600 },
    algorithms: named(['dgd', 'extra'], 0.05),
  });
  let id;
  for (const experiment of [plugged, large, late]) {
    id = await cluster.simulate(experiment);
    expect(await cluster.result(id)).toEqual(await simulate(experiment, { plugins: [plugin] }));
  }
  expect(await cluster.until(id)).toMatchObject({ status: 'completed', engine: 'simulator' });
  expect(await cluster.replay(id)).toContain('bit for bit');
});

test("it reads only under the orchestrator's --data-dir, and its streams' rows go with it", async () => {
  const rows = Array.from({ length: 40 }, (_, i) => `${Math.sin(i)},${Math.cos(i)}\n`);
  written('rows.csv', `a,y\n${rows.join('')}EOF\n`, data);
  const on = async (kind, path) =>
    cluster.until(await cluster.simulate(small({ data: { kind, path } })));
  expect((await on('file', 'rows.csv')).status).toBe('completed');
  expect(await on('file', written('other.csv', 'a,y\n1,2\n'))).toMatchObject({
    ...{ status: 'failed', field: 'data.path' },
    detail: expect.stringContaining("outside this orchestrator's --data-dir"),
  });
  await expect(on('stream', '-')).rejects.toThrow(/400.*no standard input/);
  const { id, status } = await on('stream', 'rows.csv');
  const folder = join(cluster.folder, 'orchestrator/simulations', id);
  expect([status, existsSync(folder)]).toEqual(['completed', true]);
  await cluster.fetch(`/api/experiments/${id}`, 'DELETE');
  expect(existsSync(folder)).toBe(false);
});

test('a short one passes a long one, which is cancelled with its curves and leaves no process', async () => {
  const long = await cluster.simulate(endless);
  await cluster.reached(long, 1e-9);
  expect(processesOf(long)).toEqual([[expect.any(Number), 19]]);
  expect((await cluster.until(await cluster.simulate(small()))).status).toBe('completed');
  const path = `/api/experiments/${long}`;
  expect((await cluster.fetch(`${path}/disturbances`, 'POST', { action: 'heal-all' })).status).toBe(
    409,
  );
  expect((await cluster.call('POST', `${path}/cancel`)).status).toBe('cancelled');
  expect((await cluster.result(long)).runs[0].msd.length).toBeGreaterThan(1);
  await eventually(() => processesOf(long).length === 0);
});

test('it survives a kill of its process and of the orchestrator, with the same bits', async () => {
  const id = await cluster.simulate(sweep);
  await cluster.reached(id, 0.15);
  process.kill(processesOf(id)[0][0], 'SIGKILL');
  await cluster.reached(id, 0.4);
  await cluster.orchestrator.stop();
  await eventually(() => processesOf(id).length === 0);
  await cluster.startOrchestrator();
  const resumed = await cluster.until(id, ({ progress }) => progress > 0);
  expect(resumed.progress).toBeGreaterThanOrEqual(0.25);
  expect(await cluster.result(id)).toEqual(await simulate(sweep));
});

test('a process that keeps dying fails the runs that are left, and keeps those that had ended', async () => {
  const id = await cluster.simulate(small({ sweep: { iterations: [100, 1e8] } }));
  await cluster.reached(id, 1e-5);
  const killed = new Set();
  while (killed.size < 3) {
    const [pid] = await eventually(() => processesOf(id).find(([it]) => !killed.has(it)));
    process.kill(pid, 'SIGKILL');
    killed.add(pid);
  }
  expect((await cluster.until(id)).detail).toMatch(/died 3 times \(SIGKILL\)/);
  expect((await cluster.result(id)).runs.map(({ status }) => status)).toEqual([
    'completed',
    'failed',
  ]);
});

test('it goes on beside a real run, slowed for as long as that lasts', async () => {
  for (const name of '01') cluster.startNode(name, ['--plugin', plugin]);
  const long = await cluster.simulate(endless);
  const pair = { topology: { kind: 'path', agents: 2 } };
  const real = await cluster.submit(
    small({ ...pair, iterations: 1e5, network: { computeMs: 20 } }),
  );
  await cluster.until(long, ({ detail }) => detail.includes('slowly'));
  const short = await cluster.result(await cluster.simulate(small()));
  expect(bitsOf(short)).toEqual(bitsOf(await simulate(small())));
  expect((await cluster.call('POST', `/api/experiments/${real}/cancel`)).status).toBe('cancelled');
  expect((await cluster.until(long, ({ detail }) => !detail.includes('slowly'))).status).toBe(
    'running',
  );
  await cluster.fetch(`/api/experiments/${long}`, 'DELETE');
});

function formOf(experiment, files) {
  const form = new FormData();
  form.append('experiment', JSON.stringify(experiment));
  for (const [name, contents] of files) form.append('file', new Blob([contents]), name);
  return form;
}

test('uploaded files are read as the command reads them, with their notes, and are kept', async () => {
  const files = [
    ['places.txt.gz', gzipSync('\ufeffa 0 0\r\nb 1 0\r\nc 2 0\r\n')],
    ['pings.csv', 'from,to,ms\na,b,7\nb,c,9\n'],
    [
      'w.npy',
      npy([
        [0.75, 0.25, 0],
        [0.25, 0.5, 0.25],
        [0, 0.25, 0.75],
      ]),
    ],
  ];
  const experiment = small({
    topology: { kind: 'geometric', positions: 'places.txt.gz', radius: 1.5 },
    weights: 'w.npy',
    network: { delay: { kind: 'file', path: './pings.csv' } },
  });
  const folder = scratch();
  for (const [name, contents] of files) written(name, contents, folder);
  const id = await cluster.simulate(formOf(experiment, files));
  const result = await cluster.result(id);
  expect(result).toEqual(plain(await simulate(experiment, { folder })));
  expect(result.graph.lambda2).toBeCloseTo(0.75, 12);
  expect(result.notes.join()).toContain('places.txt.gz: ');
  const source = await cluster.get(`/api/experiments/${id}/source`);
  expect(JSON.parse(source.text)).toEqual(experiment);
  expect(Buffer.from(source.files[0].base64, 'base64')).toEqual(files[0][1]);
});

test('an upload that is missing, ambiguous, unreadable or unused is named', async () => {
  const from = (...paths) =>
    small({ topology: { kind: 'file', path: paths[0] }, sweep: { 'topology.path': paths } });
  const said = async (...form) =>
    (await cluster.fetch('/api/validate', 'POST', formOf(...form))).json();
  const graph = ['g.edges', '0 1\n'];
  const refusals = [
    [
      from(written('secret.edges', '0 1\n')),
      [graph],
      /secret.edges is not among the uploaded files/,
    ],
    [from('a/g.edges', 'b/g.edges'), [graph], /two files are called g.edges/],
    [from('g.edges'), [graph, graph], /two files are called g.edges/],
    [from('g.edges'), [['g.edges', Buffer.from('é ü\n', 'latin1')]], /g.edges: it is not UTF-8/],
  ];
  for (const [experiment, files, detail] of refusals)
    expect(await said(experiment, files)).toMatchObject({
      field: 'topology',
      detail: expect.stringMatching(detail),
    });
  expect((await said(small(), [['rows.csv', '1,2\n']])).warnings).toEqual([
    expect.stringContaining('rows.csv is not used'),
  ]);
});
