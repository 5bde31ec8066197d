// From a sweep to its best values, and on from where it was stopped.
import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { predict, simulate } from '../../dist/index.js';
import { named, small } from '../support/experiments.js';
import { blobs, times } from '../support/models.js';
import { cleanUp, eventually, peergrad, scratch, start, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

const fileOf = (experiment, folder) => written('sweep.json', JSON.stringify(experiment), folder);
const resultIn = (folder) => JSON.parse(readFileSync(join(folder, 'result.json'), 'utf8'));
const tunedIn = (folder) => parse(readFileSync(join(folder, 'tuned.yaml'), 'utf8'));

test('tune picks the steps that the exact theory ranks best', async () => {
  const steps = [0.002, 0.006, 0.02, 0.06, 0.2, 3];
  const algorithms = named(
    ['dgd', 'diging', 'exact-diffusion', 'centralized', 'non-cooperative'],
    1,
  );
  const experiment = small({
    iterations: 300,
    trials: 20,
    algorithms,
    sweep: { 'algorithms.*.stepSize': steps, seed: [1, 2, 3] },
  });
  const out = scratch();
  const { stdout } = await peergrad(['tune', fileOf(experiment), '--out', out]);
  const { runs } = await predict(experiment);
  const expected = (name, step) =>
    runs
      .filter((run) => run.label === name && run.stepSize === step)
      .reduce(
        (sum, run) => sum + (run.iterations.at(-1) === 300 ? run.curves.msd.at(-1) : Infinity),
        0,
      );
  const best = algorithms.map(({ name }) => ({
    name,
    stepSize: steps.reduce((a, b) => (expected(name, b) < expected(name, a) ? b : a)),
  }));
  expect(tunedIn(out)).toMatchObject({ algorithms: best, sweep: { seed: [1, 2, 3] } });
  expect(new Set(best.map(({ stepSize }) => stepSize)).size).toBeGreaterThan(1);
  expect(stdout).toMatch(/exact-diffusion +stepSize=0.02/);
});

test('tuned.yaml runs from anywhere and repeats the best runs, and an edited one is kept', async () => {
  const [folder, out, elsewhere] = [scratch(), scratch(), scratch()];
  written('trees.csv', csvOf(blobs(80), 'a,b,c,kind'), folder);
  written('test.csv', csvOf(blobs(40, 3, undefined, 2), 'a,b,c,kind'), folder);
  written('ring.edges', 'a b\nb c\nc a\n', folder);
  const experiment = {
    ...small({ cost: { kind: 'softmax' }, topology: { kind: 'file', path: 'ring.edges' } }),
    data: { kind: 'file', path: 'trees.csv', test: 'test.csv', validation: 0.2 },
    algorithms: [
      { name: 'dgd', label: 'μ=0.1', stepSize: 1 },
      { name: 'diffusion', stepSize: 0.1 },
    ],
    sweep: { 'algorithms.μ=0.1.stepSize': [0, 0.1], 'algorithms.0.momentum': [0, 0.5] },
  };
  const args = ['tune', fileOf(experiment, folder), '--by', 'testAccuracy', '--out', out];
  expect((await peergrad(args)).stdout).toMatch(/stepSize of μ=0.1, 0.1, is at the edge/);
  renameSync(join(out, 'tuned.yaml'), join(elsewhere, 'tuned.yaml'));
  const { runs } = await simulate(join(elsewhere, 'tuned.yaml'));
  const accuracy = (run) => run.curves.validationAccuracy.mean.at(-1);
  const swept = resultIn(out).runs.filter(({ label }) => label === 'μ=0.1');
  expect(runs.map(({ label }) => label)).toEqual(['μ=0.1', 'diffusion']);
  expect(accuracy(runs[0])).toBe(Math.max(...swept.map(accuracy)));

  await peergrad(args);
  await peergrad(['run', join(out, 'tuned.yaml'), '--simulate', '--out', out]);
  appendFileSync(join(out, 'tuned.yaml'), '# mine\n');
  expect((await peergrad(args)).stdout).toContain('tuned.peergrad.yaml');
  expect(readFileSync(join(out, 'tuned.yaml'), 'utf8')).toContain('# mine');
});

const sweep = { 'algorithms.0.stepSize': [0.01, 0.05, 0.6] };

test('a curve that is not evaluated by default can be tuned by', async () => {
  const out = scratch();
  await peergrad(['tune', fileOf(small({ sweep })), '--by', 'loss', '--out', out]);
  expect(tunedIn(out).algorithms[0].stepSize).toBe(0.05);
});

test.each([
  [{}, [], /sweep: tune needs values/],
  [{ sweep: { seed: [1, 2] } }, [], /sweep: tune needs values/],
  [{ sweep }, ['--by', 'bytes'], /--by bytes needs a target/],
  [{ sweep }, ['--by', 'los'], /--by los: there is no such curve.*"loss"/],
  [{ sweep }, ['--by', 'testAccuracy'], /needs test rows/],
])('tune refuses %j with %j before it runs', async (fields, args, reason) => {
  const out = scratch();
  const { status, stderr } = await peergrad(['tune', fileOf(small(fields)), ...args, '--out', out]);
  expect([status, stderr, readdirSync(out)]).toEqual([2, expect.stringMatching(reason), []]);
});

describe('an interrupted sweep', () => {
  const folder = scratch();
  const data = { kind: 'file', path: written('rows.csv', csvOf(rowsOf(40)), folder) };
  const experiment = small({ data, iterations: 40_000, sweep: { seed: times(24, (i) => i) } });
  const file = fileOf(experiment, folder);
  const command = (out) => ['run', file, '--simulate', '--threads', '2', '--out', out];
  const ended = (out) =>
    existsSync(join(out, 'result.json'))
      ? resultIn(out).runs.filter(({ status }) => status === 'completed').length
      : 0;
  const asideIn = (out) =>
    join(out, readdirSync(out).find((name) => name.startsWith('run-')) ?? 'none');

  async function interrupt(out, signal, placeOf = () => out) {
    const before = ended(placeOf());
    const started = start(command(out));
    await eventually(() => ended(placeOf()) > before, 'another stored run');
    started.child.kill(signal);
    await started.ended;
    expect(ended(placeOf())).toBeLessThan(24);
    return started;
  }

  test('goes on after a kill and after Ctrl-C, to the result of one that was never stopped', async () => {
    const out = scratch();
    await interrupt(out, 'SIGKILL');
    expect((await interrupt(out, 'SIGINT')).stdout).toContain(`--out ${out}`);
    const kept = ended(out);
    expect((await peergrad(command(out))).stderr).toContain(`${kept} of 24 runs are kept`);
    expect(resultIn(out)).toEqual(await simulate(file));
    expect((await peergrad(['replay', out, '--out', scratch()])).stdout).toMatch(
      /replay equals .* bit for bit/,
    );
  });

  test('goes on from beside an earlier result, but not with other settings or other rows', async () => {
    const out = scratch();
    await peergrad([...command(out), '--set', 'iterations=5']);
    await interrupt(out, 'SIGINT', () => asideIn(out));
    expect((await peergrad([...command(out), '--set', 'iterations=6'])).stderr).not.toContain(
      'kept',
    );
    written('rows.csv', csvOf(rowsOf(40, 1)), folder);
    expect((await peergrad(command(out))).stderr).toMatch(
      /0 of 24 runs are kept. The data of .* has changed/,
    );
    expect([ended(out), existsSync(asideIn(out))]).toEqual([24, false]);
  });
});

test("tuned.yaml keeps a file's own settings, though its paths are written in full", async () => {
  const folder = scratch();
  written('t.csv', 'a,b,c\n1,5,2\n2,3,4\n4,4,9\n7,1,15\n3,8,5\n5,2,11\n', folder);
  const experiment = small({
    topology: { kind: 'path', agents: 2 },
    data: { kind: 'file', path: 't.csv', files: { 't.csv': { target: 'b' } } },
    sweep: { 'algorithms.*.stepSize': [0.01, 0.1] },
  });
  const out = scratch();
  await peergrad(['tune', fileOf(experiment, folder), '--out', out]);
  expect((await simulate(tunedIn(out))).model.target).toBe('b');
});
