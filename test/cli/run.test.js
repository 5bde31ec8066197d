import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { bitsOf, named, online, small } from '../support/experiments.js';
import { cleanUp, eventually, peergrad, scratch, start, written } from '../support/processes.js';

afterAll(cleanUp);

const json = (folder, name = 'result.json') => JSON.parse(readFileSync(join(folder, name), 'utf8'));
const childrenOf = (pid) =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number))
    .filter(([, parent]) => parent === pid)
    .map(([child]) => child);

function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).includes(
      'Z',
    );
  } catch {
    return false;
  }
}

async function longRun() {
  const out = join(scratch(), 'out');
  const experiment = small({
    iterations: 20_000,
    algorithms: named(['dgd', 'extra'], 0.05),
    network: { computeMs: 1 },
  });
  const command = start(['run', written('long.json', experiment), '--out', out]);
  await eventually(() => /[1-9]% running/.test(command.stderr));
  const nodes = childrenOf(command.child.pid);
  expect(nodes).toHaveLength(4);
  return { command, nodes, out };
}

test('run prints a summary, writes its folder, and shows divergence as a finding', async () => {
  const cwd = scratch();
  const file = written(
    'two.json',
    small({ algorithms: [...named(['diffusion'], 0.05), ...named(['dgd'], 50)] }),
  );
  const { status, stdout, stderr } = await peergrad(
    ['run', file, '--set', 'algorithms.diffusion.stepSize=1e-2'],
    { cwd },
  );
  expect(status).toBe(0);
  expect(stderr).toMatch(/^Warning: The step 50 of dgd is past/);
  expect(stdout).toMatch(/diffusion +completed[^]*dgd +diverged/);
  const out = join(cwd, 'results', readdirSync(join(cwd, 'results'))[0]);
  expect(readdirSync(out)).toEqual(
    expect.arrayContaining(['result.json', 'report.html', 'msd.csv', 'msd.svg']),
  );
  expect(json(out)).toMatchObject({ formatVersion: 2, engine: 'network' });
  expect(json(out).experiment.algorithms[0].stepSize).toBe(0.01);
});

test('bad usage and bad input exit with 2, one message and no stack trace', async () => {
  const file = written('bad.yaml', 'iterations: 5\nitterations: 6\n');
  const good = written('good.json', small());
  const taken = scratch();
  written('links.csv', 'mine', taken);
  for (const [args, message] of [
    [['run', file], /itterations: unknown key/],
    [['run', 'nowhere.yaml'], /nowhere.yaml/],
    [['validate', good, '--set', 'trials'], /--set/],
    [['run', good, '--out', good], /--out/],
    [['run', good, '--out', taken], /holds links.csv/],
    [['run', good, '--plugin', file], /plugin/],
    [['node', '--port', 'x'], /--port/],
    [['node', '--tls-cert', good], /--tls-key/],
    [['replay', taken], /replay.json/],
  ]) {
    const { status, stdout, stderr } = await peergrad(args, { cwd: scratch() });
    expect([status, stdout, stderr.trim().split('\n').length], stderr).toEqual([2, '', 1]);
    expect(stderr).toMatch(message);
  }
  expect(readFileSync(join(taken, 'links.csv'), 'utf8')).toBe('mine');
});

test('nodes whose files disagree are named before anything runs', async () => {
  const folder = scratch();
  written('0.csv', 'a,b,y\n.1,5,2\n.7,3,1\n.4,8,5\n', folder);
  written('1.csv', 'a,c,y\n.3,5,2\n.9,1,1\n.2,4,5\n', folder);
  const file = written(
    'it.json',
    small({ topology: { kind: 'path', agents: 2 }, data: { kind: 'file', path: '{agent}.csv' } }),
    folder,
  );
  const { status, stderr } = await peergrad(['run', file, '--out', join(folder, 'out')]);
  expect(status).toBe(2);
  expect(stderr).toMatch(/1\.csv/);
  expect(existsSync(join(folder, 'out'))).toBe(false);
});

test('a node that dies fails the run by name, with the curves so far', async () => {
  const { command, nodes, out } = await longRun();
  process.kill(nodes[2], 'SIGKILL');
  const { status, stderr } = await command.ended;
  expect(status).toBe(1);
  expect(stderr).toMatch(/dgd failed: node \d died \(SIGKILL\)/);
  expect(json(out).runs.map(({ status }) => status)).toEqual(['failed', 'failed']);
  expect(json(out).runs[0].msd.length).toBeGreaterThan(10);
  expect(nodes.filter(isRunning)).toEqual([]);
});

test('Ctrl-C keeps the curves so far and leaves no process behind', async () => {
  const { command, nodes, out } = await longRun();
  for (const pid of [command.child.pid, ...nodes]) process.kill(pid, 'SIGINT');
  expect((await command.ended).status).toBe(130);
  expect(json(out).runs[0].status).toBe('cancelled');
  expect(nodes.filter(isRunning)).toEqual([]);
});

test('nor does kill -9 of the command', async () => {
  const { command, nodes } = await longRun();
  await command.stop('SIGKILL');
  await expect(eventually(() => !nodes.some(isRunning))).resolves.toBe(true);
});

test('replay repeats a stale run on files bit for bit, and notices changed data and a damaged record', async () => {
  const folder = scratch();
  const rows = Array.from(
    { length: 40 },
    (_, i) => `${Math.sin(i)},${Math.cos(3 * i)},${Math.sin(7 * i)}`,
  );
  written('rows.csv', `a,b,y\n${rows.join('\n')}\n`, folder);
  const stale = { maxStaleness: 4, stepSize: 0.02 };
  const experiment = online({
    ...{ iterations: 300, trials: 2, data: { kind: 'file', path: 'rows.csv' } },
    algorithms: [
      { name: 'saddle-point', ...stale, feedbackDelay: { kind: 'uniform', max: 2 } },
      { name: 'dgd', ...stale },
      { name: 'diffusion', ...stale, stepSize: 1e9, ignoreDomain: true },
    ],
    network: { delay: { kind: 'exponential', meanMs: 1 }, computeMs: 0.5 },
  });
  const [first, second] = [join(folder, 'first'), join(folder, 'second')];
  expect(
    (await peergrad(['run', written('it.json', experiment, folder), '--out', first])).status,
  ).toBe(0);
  expect(json(first).runs.map(({ status }) => status)).toEqual([
    'completed',
    'completed',
    'diverged',
  ]);
  expect(json(first).runs[0].staleness.mean).toBeGreaterThan(0.5);
  expect(json(first, 'replay.json').runs[0].ages.join('').length).toBeLessThan(2400);

  const moved = `${folder}/moved`;
  const replay = (...more) => peergrad(['replay', first, '--out', second, ...more]);
  expect((await replay()).stdout).toContain('bit for bit');
  expect(json(second).engine).toBe('simulator');
  expect(bitsOf(json(second))).toEqual(bitsOf(json(first)));

  renameSync(scratch(), moved);
  written('rows.csv', `a,b,y\n${rows.toReversed().join('\n')}\n`, moved);
  expect(await replay('--data-dir', moved)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not what the recorded run read'),
  });

  const record = json(first, 'replay.json');
  for (const [change, status, message] of [
    [(it) => it.runs[1].ages.reverse(), 1, /differs .* in dgd/],
    [(it) => (it.runs[1].ages[0] = 'AAAA'), 2, /damaged/],
    [(it) => (it.formatVersion = 3), 2, /format version 3/],
  ]) {
    const changed = structuredClone(record);
    change(changed);
    writeFileSync(join(first, 'replay.json'), JSON.stringify(changed));
    expect(await replay()).toMatchObject({ status, stderr: expect.stringMatching(message) });
  }
});

test('predict and validate run nothing, and say what they found', async () => {
  const file = written('it.json', small({ topology: { kind: 'ring', agents: 6 } }));
  expect((await peergrad(['validate', file])).stdout).toContain('6 agents, 6 edges, λ₂ = 0.666667');
  expect((await peergrad(['predict', file, '--target-db', '-20'])).stdout).toMatch(
    /stable step +for -20 dB/,
  );
  const { runs } = JSON.parse((await peergrad(['predict', file, '--json'])).stdout);
  expect(runs[0].largestStableStep).toBeGreaterThan(0.5);
});

test('replay refuses a changed held-out row, and compares every figure that timing has no part in', async () => {
  const folder = scratch();
  const rows = Array.from(
    { length: 24 },
    (_, i) => `${Math.sin(i)},${2 * Math.sin(i) + Math.cos(5 * i) / 30}`,
  );
  const save = (all) => written('rows.csv', `a,y\n${all.join('\n')}\n`, folder);
  save(rows);
  const data = { kind: 'file', path: 'rows.csv', holdout: 0.5 };
  const experiment = small({ topology: { kind: 'path', agents: 2 }, data });
  const out = join(folder, 'out');
  await peergrad(['run', written('it.json', experiment, folder), '--simulate', '--out', out]);
  const replay = () => peergrad(['replay', out, '--out', scratch()]);
  expect((await replay()).stdout).toContain('bit for bit.');

  const result = json(out);
  for (const change of [
    (run) => (run.model.holdout.rmse = 129),
    (run) => run.bytes++,
    (run) => (run.agents[1].msd = 0),
  ]) {
    const changed = structuredClone(result);
    change(changed.runs[0]);
    written('result.json', changed, out);
    expect(await replay()).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/differs .* in diffusion: (model|bytes|agents)\./),
    });
  }

  // A held-out row is one that the iterates do not depend on.
  const spoilt = (i) => rows.with(i, `${Math.sin(i)},500`);
  let held = 0;
  while (
    save(spoilt(held)) &&
    (await simulate(experiment, { folder })).runs[0].msd[0] !== result.runs[0].msd[0]
  )
    held++;
  expect(await replay()).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not what the recorded run read'),
  });
});

test("users' escape sequences reach the terminal from no command", async () => {
  const nasty = '\x1b]0;title\x07\x9b31m\u202e';
  const good = written('good.json', small({ name: nasty }));
  for (const args of [
    ['validate', written('key.json', { ...small(), [nasty]: 1 })],
    ['validate', `${nasty}.yaml`],
    ['validate', good, '--set', `topology.${nasty}=1`],
    ['validate', written('path.json', small({ data: { kind: 'file', path: nasty } }))],
    ['validate', good, '--plugin', written('it.js', `throw new Error(${JSON.stringify(nasty)})`)],
    ['run', good, `--${nasty}`],
    ['run', good, '--simulate', '--out', join(scratch(), nasty)],
    ['predict', good, '--json', '--set', `algorithms.0.label=${JSON.stringify(nasty)}`],
    ['replay', nasty],
  ]) {
    const { stdout, stderr } = await peergrad(args, { cwd: scratch() });
    expect(stdout + stderr).toContain('title');
    expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  }
});
