// What a plugin may draw, log and measure, and the checks of its cost.
import { afterAll, describe, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { reportFiles } from '../../dist/report/index.js';
import { online, small } from '../support/experiments.js';
import { cleanUp, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

const pluginOf = (lists) => ({ plugins: [written('plugin.js', `export default { ${lists} };`)] });
const algorithmOf = (body, more = '') =>
  pluginOf(`algorithms: [{ name: 'mine', description: '', exchanges: 0, init: () => ({}), ${more}
    *iterate(agent) { const trials = [...Array(agent.trials).keys()]; ${body} } }]`);
const mine = (fields) => small({ algorithms: [{ name: 'mine', stepSize: 0.01 }], ...fields });
const runOf = async (...all) => (await simulate(...all)).runs[0];

describe('agent.nextBatch', () => {
  const path = written('rows.csv', csvOf(rowsOf(36)));

  test.each([
    ['generated rows', {}],
    ["a file's rows in order", { data: { kind: 'file', path, order: 'file' }, batch: 2 }],
  ])('gives the rows that further iterations would, of %s', async (_, fields) => {
    const body =
      'for (const _ of [1, 2, 3]) { agent.nextBatch(); agent.descend(); } agent.nextBatch();';
    const thrice = await runOf(mine({ iterations: 10, ...fields }), algorithmOf(body));
    const algorithms = [{ name: 'non-cooperative', stepSize: 0.01 }];
    expect(thrice.finalIterates).toEqual(
      (await runOf(small({ iterations: 30, algorithms, ...fields }))).finalIterates,
    );
  });

  test('is refused where a round has one loss', async () => {
    const plugin = algorithmOf(
      'agent.nextBatch();',
      'accepts: { feedbackDelay: true, domain: true },',
    );
    expect((await runOf(online({ algorithms: [{ name: 'mine' }] }), plugin)).reason).toMatch(
      /a round has one loss/,
    );
  });
});

test('each agent and trial has its own generator, and a shared one, whatever the threads', async () => {
  const plugin = algorithmOf(`for (const t of trials) {
    agent.w[2 * t] = agent.random(t).normal();
    agent.w[2 * t + 1] = agent.sharedRandom(t).uniform();
    agent.log('square', t, agent.w[2 * t] ** 2);
  }`);
  const experiment = mine({ trials: 500, iterations: 3 });
  const [one, two] = [
    await runOf(experiment, plugin),
    await runOf(experiment, { ...plugin, threads: 2 }),
  ];
  expect(two).toEqual(one);
  expect([0, 1].map((i) => new Set(one.finalIterates.map((w) => w[i])).size)).toEqual([4, 1]);
  // The mean of 2,000 independent squares has a standard error of √(2 / 2000).
  const { mean, high } = one.curves.square;
  expect(Math.abs(mean[3] - 1)).toBeLessThan(0.1);
  expect((high[3] - mean[3]) / 1.96).toBeCloseTo(Math.sqrt(2 / 2000), 2);
  expect((await runOf({ ...experiment, seed: 2 }, plugin)).finalIterates).not.toEqual(
    one.finalIterates,
  );
});

test('a logged curve is the mean of what the agents logged last, and its name stays text', async () => {
  const plugin = algorithmOf(`const i = agent.iteration;
    agent.log('all', 0, i * agent.name);
    if (agent.name === '1' && i % 2) agent.log('__proto__', 0, i);
    agent.log('=<b>../x', 0, i === 1 && agent.name === '2' ? NaN : 1);`);
  const result = await simulate(
    mine({ iterations: 4, target: { curve: 'all', above: 2 } }),
    plugin,
  );
  const [{ status, curves, reached }] = result.runs;
  expect([status, curves.all.iterations, reached.iteration]).toEqual([
    'completed',
    [0, 1, 2, 3, 4],
    3,
  ]);
  expect(Object.entries(curves).map(([name, { mean }]) => [name, mean])).toEqual([
    ['=<b>../x', [null, 1, null, 1, 1]],
    ['__proto__', [null, null, 1, 1, 3]],
    ['all', [null, 0, 1.5, 3, 4.5]],
  ]);
  const files = reportFiles(result);
  expect(Object.keys(files).filter((name) => name.startsWith('curve-'))).toEqual([
    'curve-b-x.svg',
    'curve-proto.svg',
    'curve-all.svg',
  ]);
  expect(files['report.html']).not.toContain('=<b>');
  expect(files['curves.csv']).toContain(`,"'=<b>../x",`);
});

test.each([
  ["agent.log('loss', 0, 1)", /already a curve called "loss".*plugin.js, line 2/],
  ["agent.log('x', 1)", /needs a trial/],
  ["agent.log('x', 0, '1')", /agent.log\(name, trial, number\)/],
  ["agent.log('x' + agent.iteration, 0, 1)", /limit is 32 curves/],
  ['agent.random()', /agent.random\(trial\) needs a trial/],
])('%s fails the run, and says why', async (body, reason) => {
  expect(await runOf(mine(), algorithmOf(body))).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(reason),
  });
});

describe('a metric', () => {
  test('is measured on each agent or evaluated afterwards, where the run has what it needs', async () => {
    const plugin = pluginOf(`metrics: [
      { name: 'first', description: 'Of w.', measure: ({ w }) => w[0], combine: 'min' },
      { name: 'gap', description: '', needs: ['cost', 'optimum'], evaluate: (it) => it.loss - it.optimalLoss },
      { name: 'scored', description: '', needs: ['testClasses'], evaluate: () => 1 },
    ]`);
    const { runs, plugins } = await simulate(small(), plugin);
    const [{ curves, finalIterates, iterations }] = runs;
    expect(curves.first).toMatchObject({ iterations, description: 'Of w.' });
    expect(curves.first.mean.at(-1)).toBe(Math.min(...finalIterates.map(([x]) => x)));
    expect(curves.gap.mean).toEqual(curves.suboptimality.mean);
    expect(curves).not.toHaveProperty('scored');
    expect(plugins).toHaveProperty(['metric first']);
  });

  test('cannot change the run', async () => {
    const plugin = pluginOf(
      "metrics: [{ name: 'm', description: '', measure: ({ w }) => w.fill(0)[0] }]",
    );
    expect((await runOf(small(), plugin)).msd).toEqual((await runOf(small())).msd);
  });

  test.each(['measure', 'evaluate'])('that throws in %s is named', async (key) => {
    const plugin = pluginOf(
      `metrics: [{ name: 'm', description: '', ${key}() { throw new Error('no') } }]`,
    );
    expect((await runOf(small(), plugin)).reason).toMatch(/the metric m: no \(plugin.js, line 1\)/);
  });

  test.each([
    ["name: 'msd', measure: () => 1", /the metric name "msd" is taken/],
    ["name: 'm'", /lacks measure/],
    ["name: 'm', measure: () => 1, combine: 'median'", /one of mean, sum, min, max/],
    ["name: 'm', measure: () => 1, needs: 'cost'", /a list from optimum/],
  ])('with %s is refused', async (fields, message) => {
    await expect(
      simulate(small(), pluginOf(`metrics: [{ description: '', ${fields} }]`)),
    ).rejects.toThrow(message);
  });
});

describe("a plugin's cost", () => {
  const linear = (loss, slope, more = '', target = 'number') => ({
    ...pluginOf(`costs: [{ name: 'own', description: '', target: '${target}', ${more}
      loss: (p, y, _, e = p - y) => ${loss}, slope: (p, y, _, e = p - y) => ${slope}, curvature: () => 1 }]`),
  });
  const general = (gradient) =>
    pluginOf(`costs: [{ name: 'own', description: '', layouts: [{ columns: ['a', 'b', 'y'], dimension: 2 }],
      loss: (w, [a, b]) => (w[0] - a) ** 2 + (w[1] - b) ** 2, gradient(out, w, [a, b]) { ${gradient} } }]`);
  const tableOf = (scale) => ({
    kind: 'file',
    path: written('rows.csv', csvOf(rowsOf(24).map((row) => row.map((x) => scale * x)))),
    standardize: false,
  });
  const tried = (plugin, data = tableOf(1)) =>
    simulate(small({ cost: { kind: 'own' }, data, iterations: 1, optimum: 'never' }), plugin);

  test.each([
    ['a sign', linear('e * e / 2', '-e'), /slope is not the derivative/],
    ['a factor', linear('e * e', 'e'), /slope is not the derivative/],
    [
      'one branch',
      linear(
        'Math.abs(e) < 1 ? e * e / 2 : Math.abs(e) - 0.5',
        'Math.abs(e) < 1 ? e / 2 : Math.sign(e)',
      ),
      /wrong gradient/,
    ],
    ['no number', linear('e * e / 2', 'undefined'), /the slope is NaN/],
    [
      'one coordinate',
      general('out[0] = 2 * (w[0] - a); out[1] = 2 * (w[1] - a);'),
      /to out\[1\], and finite differences give/,
    ],
    [
      'nothing written',
      general('return [2 * (w[0] - a), 2 * (w[1] - b)];'),
      /writes 0 to out\[0\]/,
    ],
    [
      'out added to',
      general('out[0] += 2 * (w[0] - a); out[1] += 2 * (w[1] - b);'),
      /wrong gradient/,
    ],
    ['a false promise', linear('e ** 4', '4 * e ** 3', 'quadratic: true,'), /not linear in w/],
    [
      'a curvature',
      linear('e * e', '2 * e', 'quadratic: true,'),
      /curvature that is not the derivative/,
    ],
    ['a cap', linear('Math.min(2, e * e / 2)', 'Math.max(-2, Math.min(2, e))'), /wrong gradient/],
    ['no loss', linear('undefined', 'e'), /is NaN at every point/],
  ])('is refused before the run for %s', async (_, plugin, message) => {
    await expect(tried(plugin)).rejects.toMatchObject({
      field: 'cost.kind',
      message: expect.stringMatching(message),
    });
  });

  const classes = { kind: 'linear-model', dimension: 40, regressorVariance: 100 };
  test.each([
    ['a kink', linear('Math.abs(e)', 'Math.sign(e)')],
    ['a hinge', linear('Math.max(0, 1 - y * p)', 'y * p < 1 ? -y : 0', '', 'class'), classes],
    [
      'a careless logarithm',
      linear('Math.log(1 + Math.exp(-y * p))', '-y / (1 + Math.exp(y * p))', '', 'class'),
      classes,
    ],
    [
      'a clipped probability',
      linear(
        '-Math.log(Math.max(1e-7, 1 / (1 + Math.exp(-y * p))))',
        '-y / (1 + Math.exp(y * p))',
        '',
        'class',
      ),
      classes,
    ],
    [
      'a guarded logarithm',
      linear(
        '-Math.log(1e-8 + 1 / (1 + Math.exp(-y * p)))',
        '-y / (1 + Math.exp(y * p))',
        '',
        'class',
      ),
      classes,
    ],
    ['large values', linear('e * e / 2', 'e', 'quadratic: true,'), tableOf(1e9)],
    ['small values', linear('Math.log(Math.cosh(e))', 'Math.tanh(e)'), tableOf(1e-9)],
    [
      'a gradient that is meant to differ',
      linear('e * e / 2', 'Math.tanh(e)', 'checkGradient: false,'),
    ],
    ['a general cost', general('out[0] = 2 * (w[0] - a); out[1] = 2 * (w[1] - b);')],
  ])('passes with %s', async (_, plugin, data) => {
    expect((await tried(plugin, data)).runs[0].iterations).toEqual([0, 1]);
  });

  test('that throws is named with its line', async () => {
    await expect(tried(linear('sq(e)', 'e'))).rejects.toThrow(
      /sq is not defined \(plugin.js, line 2\)/,
    );
  });

  const onPoints = (loss, gradient, more = '') =>
    pluginOf(`costs: [{ name: 'own', description: '', ${more} layouts: [{ columns: ['a', 'b', 'y'], dimension: 2 }],
      loss: ([u, v], [a, b, y]) => ${loss}, gradient: (out, [u, v], [a, b, y]) => out.set(${gradient}) }]`);
  const onRows = (rows, fields) =>
    small({
      cost: { kind: 'own' },
      data: { kind: 'file', path: written('rows.csv', csvOf(rows)) },
      batch: 'full',
      ...fields,
    });

  test('keeps its w° if it is convex where it is defined', async () => {
    const plugin = onPoints(
      '-Math.log(1 + a * u + b * v)',
      '[a, b].map((x) => -x / (1 + a * u + b * v))',
    );
    const returns = Array.from({ length: 40 }, (_, r) => [
      0.3 * Math.sin(r),
      0.02 + 0.3 * Math.cos(2.3 * r),
      0.5,
    ]);
    const { optimum, runs } = await simulate(
      onRows(returns, { iterations: 1, start: 0.1 }),
      plugin,
    );
    expect(optimum).toHaveLength(2);
    expect(runs[0].curves.suboptimality.mean[0]).toBeGreaterThan(0);
  });

  test('is seen not to be convex far from 0, and a w° that it wrongly claims is exposed', async () => {
    // Anchors near one line leave a second minimum, mirrored in it.
    const anchors = Array.from({ length: 12 }, (_, r) => [
      400 + 17.5 * r,
      500 + 9 * Math.sin(r * r),
    ]);
    const rows = anchors.map(([a, b]) => [a, b, Math.hypot(500 - a, 600 - b)]);
    const ranges = (more) =>
      onPoints(
        '(Math.hypot(u - a, v - b) - y) ** 2',
        '[u - a, v - b].map((x) => 2 * x * (1 - y / Math.hypot(u - a, v - b)))',
        more,
      );
    const experiment = onRows(rows, { start: [500, 700], iterations: 300 });
    expect((await simulate(experiment, ranges())).optimum).toBeNull();
    const [{ curves, notes }] = (await simulate(experiment, ranges('convex: true,'))).runs;
    expect(curves.suboptimality.mean.at(-1)).toBeLessThan(0);
    expect(notes.join()).toContain('only local');
  });

  test('has no w° if it is not convex, though a solver would find a local minimum', async () => {
    const experiment = small({ cost: { kind: 'own' }, data: { ...tableOf(1), standardize: true } });
    const { optimum, notes, runs } = await simulate(
      experiment,
      linear('Math.log(1 + e * e)', '2 * e / (1 + e * e)'),
    );
    expect([optimum, runs[0].msd, notes]).toEqual([
      null,
      null,
      [expect.stringContaining('own is not convex')],
    ]);
    expect(runs[0].curves.loss.mean.at(-1)).toBeLessThan(runs[0].curves.loss.mean[0]);
    const convex = await simulate(experiment, linear('Math.hypot(1, e)', 'e / Math.hypot(1, e)'));
    expect(convex.notes.join()).not.toContain('not convex');
  });
});
