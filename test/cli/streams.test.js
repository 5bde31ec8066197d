import {
  appendFileSync,
  linkSync,
  writeFileSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, named, online, small } from '../support/experiments.js';
import {
  cleanUp,
  eventually,
  peergrad,
  root,
  scratch,
  sleep,
  start,
  written,
} from '../support/processes.js';

afterAll(cleanUp);

const lines = (first, count) =>
  Array.from({ length: count }, (_, i) => first + i)
    .map((i) => `${Math.sin(i)},${Math.cos(3 * i)},${2 * Math.sin(i) + Math.sin(7 * i) / 10}\n`)
    .join('');
const HEADER = 'a,b,y\n';
const algorithms = [
  { name: 'saddle-point', stepSize: 0.05, feedbackDelay: { kind: 'uniform', max: 2 } },
  ...named(['diffusion'], 0.05),
];
const path = (agents) => ({ kind: 'path', agents });
const resultIn = (folder) => JSON.parse(readFileSync(join(folder, 'result.json'), 'utf8'));
const endsOf = ({ runs }) =>
  runs.map(({ finalIterates, regret }) => [finalIterates, regret?.at(-1)]);

/** The same rows as a file that is read in order. */
const fromFile = (experiment, file, iterations, folder) =>
  simulate(
    {
      ...experiment,
      iterations,
      data: { kind: 'file', path: file, order: 'file', standardize: false },
    },
    { folder },
  );

test('rows from standard input give what a file gives, end with the input, and replay', async () => {
  const folder = scratch();
  const input = HEADER + lines(0, 3 * 150 + 2);
  written('rows.csv', input, folder);
  const experiment = online({
    iterations: 100_000,
    topology: path(3),
    data: { kind: 'stream', path: '-' },
    algorithms,
  });
  const file = written('it.json', experiment, folder);
  const [real, simulated] = [join(folder, 'real'), join(folder, 'simulated')];
  expect((await peergrad(['run', file, '--out', real], { input })).status).toBe(0);
  expect((await peergrad(['run', file, '--simulate', '--out', simulated], { input })).status).toBe(
    0,
  );

  const result = resultIn(real);
  expect(
    result.runs.map(({ status, msd, iterations }) => [status, msd, iterations.at(-1)]),
  ).toEqual(new Array(2).fill(['completed', null, 150]));
  expect(result.runs[0].events.map(({ kind }) => kind)).toEqual(['input-ended']);
  expect(bitsOf(resultIn(simulated))).toEqual(bitsOf(result));
  expect(endsOf(result)).toEqual(endsOf(await fromFile(experiment, 'rows.csv', 150, folder)));
  expect((await peergrad(['replay', real, '--out', join(folder, 'again')])).stdout).toContain(
    'bit for bit',
  );
});

test('an unreadable row fails the run by its line', async () => {
  const file = written(
    'it.json',
    online({ topology: path(2), data: { kind: 'stream', path: '-' }, algorithms }),
  );
  const { status, stderr } = await peergrad(['run', file, '--out', scratch()], {
    input: `${HEADER + lines(0, 60)}1,oops,3\n${lines(0, 9)}`,
  });
  expect(status).toBe(1);
  expect(stderr).toMatch(/line 62/);
});

test('a node waits for a growing file without being taken for dead, and recovers from its record', async () => {
  const folder = scratch();
  for (const agent of [0, 1]) written(`${agent}.csv`, HEADER + lines(1000 * agent, 120), folder);
  const cluster = await Cluster.start(2, { nodeArgs: ['--data-dir', folder] });
  const experiment = online({
    iterations: 400,
    topology: path(2),
    data: { kind: 'stream', path: '{agent}.csv' },
    algorithms,
    network: { stallTimeoutMs: 1000 },
  });
  const id = await cluster.submit(experiment);
  await cluster.until(id, ({ detail }) => /waiting for data/.test(detail));
  await sleep(2500);
  await cluster.call('PUT', `/api/experiments/${id}/network`, { stallTimeoutMs: 60_000 });
  await cluster.nodes.get('1').stop();
  cluster.startNode('1');
  appendFileSync(join(folder, '0.csv'), lines(120, 100));
  appendFileSync(join(folder, '1.csv'), lines(1120, 81));
  const wanted = await fromFile(experiment, '{agent}.csv', 201, folder);
  for (const agent of [0, 1]) appendFileSync(join(folder, `${agent}.csv`), 'EOF\n');
  const result = await cluster.result(id);
  expect(endsOf(result)).toEqual(endsOf(wanted));
  expect(result.runs[0].events.map(({ kind }) => kind)).toContain('rollback');
});

const recordsIn = (state) =>
  readdirSync(join(state, 'streams')).map((name) => join(state, 'streams', name));
const cutShort = (file, rows) => truncateSync(file, statSync(file).size - 24 * rows);
const rowsIn = (file) => (statSync(file).size - readFileSync(file).indexOf('\n') - 1) / 24;

describe.each([
  ['on nodes', [], 'diffusion'],
  ['simulated', ['--simulate'], 'diffusion'],
  ['simulated with a plugin', ['--simulate'], 'admm'],
])('a live stream, %s', (_, engine, name) => {
  const plugins = name === 'admm' ? [join(root, 'examples/plugins/admm.ts')] : [];
  const experiment = small({
    ...{ iterations: 1_000_000, topology: path(2), algorithms: named([name], 0.05) },
    data: { kind: 'stream', path: 'live.csv' },
  });

  /** Once it has used all 2 × 350 rows, and waits for more. */
  async function waiting() {
    const folder = scratch();
    const out = join(folder, 'out');
    written('live.csv', HEADER + lines(0, 700), folder);
    const flags = [...engine, ...plugins.flatMap((it) => ['--plugin', it])];
    const command = start(['run', written('it.json', experiment, folder), ...flags, '--out', out]);
    const rows = written('rows.csv', HEADER + lines(0, 700));
    const data = { kind: 'file', path: rows, order: 'file', standardize: false };
    const [wanted] = (await simulate({ ...experiment, iterations: 350, data }, { plugins })).runs;
    await eventually(() => recordsIn(join(out, 'state')).map(rowsIn).join() === '350,350');
    // Nodes say where they are five times a second.
    await sleep(1500);
    const keptUntilTheEnd = (status) =>
      expect(resultIn(out).runs[0]).toMatchObject({
        ...{
          status,
          model: wanted.model,
          finalIterates: wanted.finalIterates,
          bytes: wanted.bytes,
        },
        iterations: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 100, 350],
        events: [],
      });
    return { folder, command, keptUntilTheEnd };
  }

  test('keeps its model and its curves through Ctrl-C', async () => {
    const { command, keptUntilTheEnd } = await waiting();
    expect((await command.stop('SIGINT')).status).toBe(130);
    keptUntilTheEnd('cancelled');
  });

  test.each([
    [
      'overwritten',
      (folder) =>
        writeFileSync(join(folder, 'live.csv'), HEADER + lines(5000, 900), { flag: 'r+' }),
    ],
    [
      'replaced by another file',
      (folder) => {
        linkSync(join(folder, 'live.csv'), join(folder, 'live.1.csv'));
        renameSync(written('next.csv', HEADER + lines(0, 900), folder), join(folder, 'live.csv'));
      },
    ],
  ])('stops with what it has when its file is %s', async (how, change) => {
    const { folder, command, keptUntilTheEnd } = await waiting();
    change(folder);
    expect(await command.ended).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`live.csv was ${how}`),
    });
    keptUntilTheEnd('failed');
  });
});

test('a record of rows that is cut short or changed does not replay, also with no result to compare', async () => {
  const [out, state] = [scratch(), scratch()];
  const file = written(
    'it.json',
    online({ topology: path(2), data: { kind: 'stream', path: '-' }, algorithms }),
  );
  await peergrad(['run', file, '--simulate', '--out', out, '--state-dir', state], {
    input: HEADER + lines(0, 100),
  });
  const replay = () => peergrad(['replay', out, '--out', scratch()]);
  expect((await replay()).stdout).toContain('bit for bit');
  rmSync(join(out, 'result.json'));
  const [record] = recordsIn(state);
  cutShort(record, 1);
  const refused = { status: 2, stderr: expect.stringContaining('cut short or damaged') };
  expect(await replay()).toMatchObject(refused);
  appendFileSync(record, Buffer.alloc(24));
  expect(await replay()).toMatchObject(refused);
});

test.each([
  ['goes on', false],
  ['is restarted', true],
])(
  'a node that %s with a record of standard input that was cut short fails the run',
  async (_, restarted) => {
    const cluster = await Cluster.start(1);
    const feed = (text) => cluster.nodes.get('0').child.stdin.write(text);
    const id = await cluster.submit(
      small({ iterations: 400, topology: path(1), data: { kind: 'stream', path: '-' } }),
    );
    feed(HEADER + lines(0, 200));
    await cluster.reached(id, 0.5);
    await sleep(1500);
    if (restarted) await cluster.nodes.get('0').stop();
    cutShort(recordsIn(cluster.stateOf('0'))[0], 150);
    if (restarted) cluster.startNode('0');
    feed(lines(200, 400));
    const [{ status, reason }] = (await cluster.result(id)).runs;
    expect([status, reason]).toEqual(['failed', expect.stringContaining('cut short or damaged')]);
  },
);
