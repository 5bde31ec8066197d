import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { run, simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, byLabel, online, small } from '../support/experiments.js';
import { cleanUp, peergrad, root, scratch, written } from '../support/processes.js';

afterAll(cleanUp);

const example = (name) => join(root, 'examples/plugins', name);
const plugins = [example('')];
const pair = { kind: 'path', agents: 2 };
/** An algorithm called "mine", kept outside any project. */
const plugin = (body, more = 'exchanges: 1') =>
  written(
    'mine.js',
    `export default { algorithms: [{ name: 'mine', description: '', init: () => ({}), ${more}, *iterate(agent) { ${body} } }] };`,
  );
const mine = [{ name: 'mine', stepSize: 0.1 }];

test('ADMM, in TypeScript, reaches w° on real nodes for every swept penalty', async () => {
  const result = await run(example('admm.yaml'), {
    plugins: [example('admm.ts')],
    set: ['warmUp=never'],
  });
  const admm = result.runs.filter(({ label }) => label === 'admm');
  expect(admm.map(({ msd }) => msd.at(-1) < 1e-20)).toEqual([true, true, true]);
  expect(Object.keys(result.plugins)).toEqual(['algorithm admm']);
  expect(bitsOf(await simulate(example('admm.yaml'), { plugins: [example('admm.ts')] }))).toEqual(
    bitsOf(result),
  );
});

test('the Huber cost converges on a source with outliers, far closer than least squares', async () => {
  const [huber, squares] = (await simulate(example('huber.yaml'), { plugins, threads: 2 })).runs;
  expect(huber.distanceToTruth.at(-1)).toBeLessThan(0.05);
  expect(huber.msd.at(-1)).toBeLessThan(squares.msd.at(-1) / 100);
});

test('the asynchronous example converges, reports regret, and replays', async () => {
  const { 'age-weighted': aged } = byLabel(
    await simulate(example('age-weighted.yaml'), { plugins }),
  );
  expect(aged.msd.at(-1)).toBeLessThan(aged.msd[0] / 200);
  const algorithms = [
    { name: 'age-weighted', maxStaleness: 3, feedbackDelay: { kind: 'uniform', max: 2 } },
  ];
  const [out, again] = [scratch(), scratch()];
  const flags = ['--plugin', example('age-weighted.js')];
  await peergrad(['run', written('it.json', online({ algorithms })), '--out', out, ...flags]);
  expect(JSON.parse(readFileSync(join(out, 'result.json'), 'utf8')).runs[0].regret).toHaveLength(
    101,
  );
  expect((await peergrad(['replay', out, '--out', again])).stderr).toMatch(
    /algorithm age-weighted: give its file by --plugin/,
  );
  expect((await peergrad(['replay', out, '--out', again, ...flags])).stdout).toContain(
    'bit for bit',
  );
});

test("a plugin's parameters are validated", async () => {
  const algorithms = [{ name: 'admm', stepSize: 1, rho: 0 }];
  await expect(simulate(small({ algorithms }), { plugins })).rejects.toThrow(
    'algorithms.0.rho: must be above 0',
  );
});

test('each neighbour can get its own values', async () => {
  const body = `const received = yield [agent.neighbours.map(({ name }) => agent.vector().fill(10 * agent.name + +name))];
    agent.w.set([received.from(0)[0], received.from(1)[0]]);`;
  const { runs } = await run(small({ algorithms: mine, iterations: 1 }), {
    plugins: [plugin(body)],
  });
  expect(runs[0].finalIterates).toEqual([
    [10, 30],
    [1, 21],
    [12, 32],
    [3, 23],
  ]);
});

test.each([
  [
    "\n\nif (agent.name === '1' && agent.iteration === 3) throw new Error('oops'); yield [agent.w];",
    /agent 1, iteration 3: oops \(mine\.js, line 3\)$/,
  ],
  ['yield [agent.w]; yield [agent.w];', /declares exchanges: 1, but yielded 2/],
  ['yield agent.w;', /yield a list of fields/],
  ['\n(yield [agent.w]).from(0, 1);', /no field 1 \(mine\.js, line 2\)$/],
])('a plugin that does %j fails its own run only, on either engine', async (body, reason) => {
  const experiment = small({
    topology: pair,
    algorithms: [...mine, { name: 'dgd', stepSize: 0.1 }],
  });
  for (const engine of [run, simulate]) {
    const { runs } = await engine(experiment, { plugins: [plugin(body)] });
    expect(runs.map(({ status }) => status)).toEqual(['failed', 'completed']);
    expect(runs[0].reason).toMatch(reason);
  }
});

test('a gradient that holds a node for longer than the stall timeout is not taken for death', async () => {
  const slow = `if (agent.name === '0' && agent.iteration === 1) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 6000);
    (yield [agent.w]).mix(agent.w);`;
  const experiment = small({
    topology: pair,
    iterations: 3,
    algorithms: mine,
    network: { stallTimeoutMs: 3000 },
  });
  const [{ status, seconds, events }] = (await run(experiment, { plugins: [plugin(slow)] })).runs;
  expect([status, seconds > 6]).toEqual(['completed', true]);
  expect(events.filter(({ kind }) => kind !== 'node-lost')).toEqual([]);
});

test('a node that lacks a plugin, or has another version, is named before the run', async () => {
  const [file, other] = [plugin('yield [agent.w];'), plugin('yield [agent.played];')];
  const cluster = await Cluster.start(0, { orchestratorArgs: ['--plugin', file] });
  cluster.startNode('good', ['--plugin', file]);
  for (const [flags, message] of [
    [[], /missing on node odd\./],
    [['--plugin', other], /another version on node odd\./],
  ]) {
    const node = cluster.startNode('odd', flags);
    await cluster.registered(2);
    const summary = await cluster.until(
      await cluster.submit(small({ topology: pair, algorithms: mine })),
    );
    expect(summary).toMatchObject({
      status: 'failed',
      progress: 0,
      detail: expect.stringMatching(message),
    });
    await node.stop();
    await cluster.registered(1);
  }
});

test.each([
  ['exchanges: 1, accept: {}', /unknown key accept. Did you mean "accepts"/],
  ['exchanges: 1, unified: {}', /needs a function for unified/],
  [
    "exchanges: 1, parameters: { a: { type: 'number', default: 5, max: 1 } }",
    /default outside its range/,
  ],
])('a plugin that declares %j is refused as it loads', async (more, message) => {
  await expect(simulate(small(), { plugins: [plugin('yield [agent.w];', more)] })).rejects.toThrow(
    message,
  );
});

test.each(['js', 'mjs', 'ts'])(
  'the library runs a plugin.%s as it is now, with the files that it imports',
  async (ending) => {
    const folder = scratch();
    written('package.json', { type: 'module' }, folder);
    const optimumWith = async (own, imported, json) => {
      written(`helper.${ending}`, `export const imported = ${imported};`, folder);
      written('helper.json', { json }, folder);
      const file = written(
        `plugin.${ending}`,
        `import { imported } from './helper.${ending}';
      import numbers from './helper.json';
      export default { sources: [{ name: 'mine', description: '', shape: () => ({ dimension: 1, width: 2 }),
        open: () => ({ sample: (rows, at) => rows.set([1, ${own} + imported + numbers.json], at) }) }] };`,
        folder,
      );
      const { optimum, runs } = await simulate(small({ data: { kind: 'mine' }, iterations: 900 }), {
        plugins: [file],
      });
      expect(runs[0].msd.at(-1)).toBeLessThan(1e-20);
      return Math.round(optimum[0]);
    };
    expect([await optimumWith(1, 10, 100), await optimumWith(2, 20, 200)]).toEqual([111, 222]);
  },
);

test('a plugin may await at its top level, and what it prints is not lost', async () => {
  const file = plugin("console.log('at', agent.iteration); yield [agent.w];", 'exchanges: await 1');
  const experiment = written('it.json', small({ topology: pair, algorithms: mine }));
  const { stdout } = await peergrad([
    'run',
    experiment,
    '--simulate',
    '--plugin',
    file,
    '--out',
    scratch(),
  ]);
  expect(stdout.match(/^at \d+$/gm)).toHaveLength(200);
});
