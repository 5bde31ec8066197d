// Curves, starts and plugins' state on real nodes: through kills, a cancel, REST and a replay.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { resultSchema } from '../../dist/core/result.js';
import { run, simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, small } from '../support/experiments.js';
import { cleanUp, peergrad, root, scratch, written } from '../support/processes.js';
import { classesOf, csvOf, rowsOf } from '../support/tables.js';

const folder = scratch();
// No agent has every tree.
const tableOf = (rows) =>
  csvOf(
    classesOf(rows).map((row, r) => [['oak', 'pine', 'yew'][r % 3], ...row]),
    'tree,a,b,y',
  );
written('train.csv', tableOf(rowsOf(60)), folder);
written('test.csv', tableOf(rowsOf(30, 100)), folder);
const plugins = [join(root, 'examples/plugins/langevin.js')];
const experimentOf = (fields, data = { test: { path: 'test.csv' } }) =>
  small({
    ...{ iterations: 300, trials: 2, topology: { kind: 'path', agents: 3 } },
    cost: { kind: 'logistic', l2: 0.05 },
    data: { kind: 'file', path: 'train.csv', order: 'file', ...data },
    algorithms: [{ name: 'langevin', stepSize: 0.01, steps: 3 }],
    ...fields,
  });

// Each iteration takes three batches.
const network = { computeMs: 8 };

let cluster;
beforeAll(async () => {
  const flags = ['--plugin', ...plugins];
  cluster = await Cluster.start(3, {
    orchestratorArgs: flags,
    nodeArgs: [...flags, '--data-dir', folder],
  });
});
afterAll(cleanUp);

test('draws, batches, logs and evaluated points outlive a killed node and a killed orchestrator', async () => {
  const experiment = experimentOf({
    network,
    start: 'local',
    target: { curve: 'suboptimality', below: 1 },
  });
  const id = await cluster.submit(experiment);
  await cluster.holdAt(id, 0.1);
  await cluster.killOnceSaved('1');
  cluster.startNode('1');
  await cluster.change(id, { links: [] });
  await cluster.holdAt(id, 0.25);
  await cluster.orchestrator.stop();
  await cluster.startOrchestrator();
  const result = await cluster.finish(id);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment, { folder, plugins })));
  const [{ events, curves }] = result.runs;
  expect(events.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['rollback', 'resumed']));
  expect(Object.keys(curves)).toEqual(
    expect.arrayContaining(['worstTestAccuracy', 'largestNorm', 'squared gradient']),
  );
  expect(resultSchema.parse(result)).toEqual(result);

  const report = `/api/experiments/${id}/reports/curves`;
  expect((await cluster.get(report)).runs[0].curves.loss).toMatchObject(curves.loss);
  expect(await (await cluster.fetch(`${report}?format=csv`)).text()).toContain(
    ',squared gradient,300,',
  );
  expect(await (await cluster.fetch(`${report}?format=svg`)).text()).toContain('Test accuracy');
  expect(JSON.stringify(await cluster.get('/docs/json'))).toContain('worstTestRmse');
});

test('a node that comes back without the iterates that it had put aside makes them again', async () => {
  const experiment = experimentOf({ network });
  const id = await cluster.submit(experiment);
  await cluster.holdAt(id, 0.2);
  await cluster.nodes.get('2').stop();
  rmSync(join(cluster.stateOf('2'), 'iterates'), { recursive: true });
  cluster.startNode('2');
  const result = await cluster.finish(id);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment, { folder, plugins })));
  expect(result.runs[0].events.map(({ kind }) => kind)).toContain('start-over');
});

test('a cancelled run has the held-out scores that it had come to', async () => {
  const experiment = experimentOf({ network, cost: { kind: 'sigmoid' } }, { holdout: 0.3 });
  const id = await cluster.submit(experiment);
  await cluster.holdAt(id, 0.2);
  await cluster.call('POST', `/api/experiments/${id}/cancel`);
  const [{ status, msd, curves }] = (await cluster.result(id)).runs;
  const whole = (await simulate(experiment, { folder, plugins })).runs[0].curves.testAccuracy;
  const { mean } = curves.testAccuracy;
  expect([status, msd, mean.length > 2]).toEqual(['cancelled', null, true]);
  expect(mean).toEqual(whole.mean.slice(0, mean.length));
});

test('a run in which timing mattered replays with all its curves, and a changed one is noticed', async () => {
  const plugin = written(
    'stale.js',
    readFileSync(plugins[0], 'utf8').replace(
      'exchanges: 1,',
      'exchanges: 1, accepts: { staleness: true },',
    ),
  );
  const algorithms = [{ name: 'langevin', stepSize: 0.05, maxStaleness: 3 }];
  const start = [0, 1, 2].map((k) => [k, -k, 1, 0, 0]);
  const experiment = experimentOf({
    iterations: 100,
    algorithms,
    start,
    network: { delay: { kind: 'exponential', meanMs: 2 } },
  });
  const out = scratch();
  await peergrad(['run', written('it.json', experiment, folder), '--plugin', plugin, '--out', out]);
  const replay = () => peergrad(['replay', out, '--plugin', plugin, '--out', scratch()]);
  expect((await replay()).stdout).toMatch(/equals .* bit for bit\.\n$/);

  const result = JSON.parse(readFileSync(join(out, 'result.json'), 'utf8'));
  result.runs[0].curves['squared gradient'].mean[5] += 1e-9;
  written('result.json', result, out);
  expect((await replay()).stderr).toMatch(/differs .* langevin: curves/);
});

test('a run that is stopped while it is evaluated keeps its record, and the replay has its curves', async () => {
  const broken = written('broken', '');
  const plugin = written(
    'fragile.js',
    `import { existsSync } from 'node:fs';
    export default { metrics: [{ name: 'fragile', description: 'The iteration', evaluate({ iteration }) {
      if (iteration > 40 && existsSync(${JSON.stringify(broken)})) throw new Error('broken');
      return iteration;
    } }] };`,
  );
  const experiment = experimentOf({
    iterations: 100,
    algorithms: [{ name: 'diffusion', stepSize: 0.05, maxStaleness: 3 }],
    network: { delay: { kind: 'exponential', meanMs: 2 } },
  });
  const [out, again] = [scratch(), scratch()];
  const runIn = (dir) => JSON.parse(readFileSync(join(dir, 'result.json'), 'utf8')).runs[0];
  await peergrad(['run', written('it.json', experiment, folder), '--plugin', plugin, '--out', out]);
  expect(runIn(out)).toMatchObject({ status: 'failed', reason: expect.stringMatching(/broken/) });

  rmSync(broken);
  const { stdout } = await peergrad(['replay', out, '--plugin', plugin, '--out', again]);
  expect(stdout).toMatch(/bit for bit\.\nThe curves of diffusion were not compared/);
  expect(runIn(again).finalIterates).toEqual(runIn(out).finalIterates);
  expect(runIn(again).curves.fragile.mean.at(-1)).toBe(100);
});

test('a node that cannot write the iterates that it puts aside says so, and the run goes on', async () => {
  const iterates = join(cluster.stateOf('0'), 'iterates');
  rmSync(iterates, { recursive: true });
  writeFileSync(iterates, '');
  const experiment = experimentOf({ iterations: 40, network });
  const result = await cluster.result(await cluster.submit(experiment));
  rmSync(iterates);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment, { folder, plugins })));
  expect(result.runs[0].events.map(({ kind }) => kind)).toContain('storage');
});

test("no row is scored before the run's last iteration, on the nodes that hold the rows", async () => {
  // The cost notes each call for a loss, which only an evaluation makes once the run has begun.
  const trace = written('trace', '');
  const plugin = written(
    'traced.js',
    `import { appendFileSync } from 'node:fs';
    const note = (what) => appendFileSync(${JSON.stringify(trace)}, process.pid === ${process.pid} ? '!' : what);
    export default {
      algorithms: [{ name: 'traced', description: '', exchanges: 1, init: () => ({}),
        *iterate(agent) { note('i'); agent.descend(); (yield [agent.w]).mix(agent.w); } }],
      costs: [{ name: 'own', description: '', target: 'class', checkGradient: false, convex: false,
        loss: (p, y) => (note('l'), -p * y), slope: (p, y) => -y, curvature: () => 0 }],
    };`,
  );
  const algorithms = [{ name: 'traced', stepSize: 0.01 }];
  await run(experimentOf({ iterations: 30, trials: 1, algorithms, cost: { kind: 'own' } }), {
    folder,
    plugins: [plugin],
  });
  expect(readFileSync(trace, 'utf8')).toBe('i'.repeat(3 * 30) + 'l'.repeat(60 * 20));
});

test('nodes that each see their own rows count the repeated test rows as the simulator does', async () => {
  written('repeats.csv', tableOf([...rowsOf(9), ...rowsOf(6, 100)]), folder);
  const experiment = experimentOf({ iterations: 5 }, { test: 'repeats.csv' });
  const { notes } = await cluster.result(await cluster.submit(experiment));
  expect(notes.join()).toContain('9 of the 15 rows of repeats.csv are among the training rows');
  expect(notes).toEqual((await simulate(experiment, { folder, plugins })).notes);
});
