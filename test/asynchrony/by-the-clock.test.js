import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { CHORDS, columnMeans, sum } from '../schedules/helpers.js';
import { decibels, farthest } from '../support/experiments.js';
import { cleanUp, root, written } from '../support/processes.js';
import { byClock, countsOf, MODELS, runOf, timed } from './helpers.js';

afterAll(cleanUp);

test('by-the-clock.yaml holds to 1e-10, with the same counts of iterations', async () => {
  const file = join(root, 'test/reference/by-the-clock');
  const { runs } = await simulate(`${file}.yaml`);
  const wanted = JSON.parse(readFileSync(`${file}.expected.json`, 'utf8')).runs;
  expect(runs.map(({ label }) => label)).toEqual(Object.keys(wanted));
  for (const run of runs) {
    expect(farthest(run.finalIterates, wanted[run.label].finalIterates)).toBeLessThan(1e-10);
    expect(countsOf(run)).toEqual(wanted[run.label].iterationsByAgent);
  }
});

test.each([
  ['dgd', {}],
  ['diffusion', { momentum: 0.5, localSteps: 3 }],
  ['diffusion', { feedbackDelay: { kind: 'uniform', max: 3 } }],
  ['dgd', { stepSize: { kind: 'decaying', initial: 0.2 } }],
])('with one pace and no delay, %s %j is lock-step bit for bit', async (name, options) => {
  const algorithms = [true, false].map((asynchronous) =>
    byClock(name, { ...options, asynchronous, label: `${asynchronous}` }),
  );
  const fields = { seconds: 0.1, batch: 2, network: { computeMs: 1 }, algorithms };
  const [own, lockStep] = (await simulate(timed(fields))).runs;
  expect(own.finalIterates).toEqual(lockStep.finalIterates);
  expect([own.iterations, own.msd, own.bytesSent]).toEqual([
    lockStep.iterations,
    lockStep.msd,
    lockStep.bytesSent,
  ]);
});

test.each(['dgd', 'diffusion'])(
  '%s settles where lock-step does, whatever the paces',
  async (name) => {
    const own = await runOf(timed({ seconds: 15, algorithms: [byClock(name)] }));
    const lockStep = await runOf(
      timed({ iterations: 2000, seconds: null, algorithms: [{ name, stepSize: 0.05 }] }),
    );
    expect(farthest(own.finalIterates, lockStep.finalIterates)).toBeLessThan(1e-9);
  },
);

test.each([
  ['a ring', {}],
  ['a directed graph', { topology: CHORDS, data: { kind: 'linear-model', dimension: 2 } }],
])('push-pull reaches w° on %s, with drawn paces, delays and losses', async (_, fields) => {
  const network = {
    delay: { kind: 'exponential', meanMs: 3 },
    loss: 0.1,
    computeMs: { default: { kind: 'lognormal', medianMs: 2, sigma: 0.5 }, agents: { 0: 10 } },
  };
  const algorithms = [byClock('push-pull')];
  const { msd } = await runOf(timed({ seconds: 12, network, algorithms, ...fields }));
  expect(decibels(msd.at(-1))).toBeLessThan(-150);
});

test('a sample is of all agents as they stood at its time', async () => {
  const algorithms = [byClock('non-cooperative', { stepSize: 0.01 })];
  const evaluate = { points: 5 };
  const run = await runOf(
    timed({ seconds: 0.5, algorithms, evaluate, target: { curve: 'loss', below: 4.3 } }),
  );
  // Alone, an agent is at 1 − 0.99ⁿ of its model after n iterations.
  const countsAt = (seconds) => [20, 1, 1, 1].map((ms) => Math.floor((1000 * seconds + 1e-9) / ms));
  const stood = (seconds) =>
    countsAt(seconds).map((n, k) => MODELS[k].map((x) => x * (1 - 0.99 ** n)));
  const errorOf = ([x, y]) => (x - 1) ** 2 + y ** 2;
  expect(run.elapsedSeconds).toHaveLength(501);
  expect(run.iterations).toEqual(run.elapsedSeconds.map((it) => sum(countsAt(it)) / 4));
  const msd = run.elapsedSeconds.map((it) => sum(stood(it).map(errorOf)) / 4);
  expect(farthest(run.msd, msd)).toBeLessThan(1e-12);
  const gaps = [0, 0.125, 0.25, 0.375, 0.5].map((it) => errorOf(columnMeans(stood(it))) / 2);
  expect(farthest(run.curves.suboptimality.mean, gaps)).toBeLessThan(1e-12);
  expect([run.seconds, countsOf(run)]).toEqual([0.5, [25, 500, 500, 500]]);
});

test('samples with one mean count are one, and the last is still at the budget', async () => {
  const run = await runOf(
    timed({
      network: { computeMs: 300 },
      algorithms: [byClock('diffusion')],
      evaluate: { points: 20 },
    }),
  );
  expect([run.iterations, run.curves.loss.iterations]).toEqual([
    [0, 1, 2, 3],
    [0, 1, 2, 3],
  ]);
  expect(run.seconds).toBe(1);
});

test('a message is as old as its delay and the time that it lay', async () => {
  const run = await runOf(timed({ seconds: 4, algorithms: [byClock('diffusion')] }));
  const ageOf = (from, to) => run.links.find((it) => it.from === from && it.to === to).ageMs;
  // The straggler's message is used at 0, 1, … 19 ms after it came.
  expect(ageOf('0', '1')).toBeCloseTo(2 + 9.5, 1);
  expect([ageOf('1', '0'), ageOf('1', '2')]).toEqual([2, 2]);
  expect(run.staleness.max).toBe(21);
});

test('trials are the same on any threads', async () => {
  const network = {
    delay: { kind: 'exponential', meanMs: 2 },
    computeMs: { kind: 'uniform', minMs: 1, maxMs: 5 },
  };
  const experiment = timed({
    trials: 3,
    batch: 1,
    network,
    algorithms: ['push-pull', 'ad-psgd'].map((it) => byClock(it)),
  });
  for (const algorithm of experiment.algorithms) {
    const [one, two] = [1, 2].map((threads) =>
      runOf({ ...experiment, algorithms: [algorithm] }, { threads }),
    );
    expect(await two).toEqual(await one);
  }
});

describe('an unsent message gives way', () => {
  const pushing = (network, seconds = 8) =>
    runOf(timed({ seconds, network, algorithms: [byClock('push-pull', { stepSize: 0.02 })] }));

  test('on a narrow link, which then carries what it can and no more', async () => {
    // A message of 73 bytes takes 2.336 ms.
    const run = await pushing({ computeMs: 1, bandwidthMbps: 0.25 });
    for (const { messages, ageMs } of run.links) {
      expect(messages).toBe(Math.ceil(7999 / 2.336));
      expect(ageMs).toBeLessThan(2 * 2.336);
    }
    expect(run.messages / 8 - run.links[0].messages).toBeLessThanOrEqual(2);
    expect(decibels(run.msd.at(-1))).toBeLessThan(-100);
  });

  test('on a cut link, and no share is lost', async () => {
    const run = await pushing({
      computeMs: 1,
      partitions: [{ atMs: 100.5, forMs: 2000, links: [[0, 1]] }],
    });
    const messages = run.links.map((it) => it.messages).sort();
    expect(messages).toEqual([6001, 6001, ...Array(6).fill(8000)]);
    expect(decibels(run.msd.at(-1))).toBeLessThan(-150);
  });

  test('where a long delay would hold too many', async () => {
    const run = await pushing({ computeMs: 0.125, delay: { kind: 'constant', ms: 1024 } }, 2);
    expect(run.messages / 8).toBeCloseTo(2000, -1);
  });
});

describe('ad-psgd', () => {
  const averaging = { start: 'local', algorithms: [{ name: 'ad-psgd', stepSize: 0 }] };

  test('keeps the sum, also on narrow links', async () => {
    const network = {
      delay: { kind: 'exponential', meanMs: 3 },
      bandwidthMbps: 0.05,
      computeMs: 1,
    };
    const { finalIterates } = await runOf(timed({ ...averaging, seconds: 5, network }));
    expect(farthest(finalIterates, Array(4).fill([1, 0]))).toBeLessThan(1e-12);
  });

  test('settles at the optimum that its shares weigh, and says so', async () => {
    const network = { computeMs: { default: 1, agents: { 0: 4, 1: 2 } } };
    const run = await runOf(
      timed({ seconds: 20, network, algorithms: [{ name: 'ad-psgd', stepSize: 0.001 }] }),
    );
    const weighted = [0, 1].map((i) => sum([1, 2, 4, 4].map((p, k) => p * MODELS[k][i])) / 11);
    expect(farthest(columnMeans(run.finalIterates), weighted)).toBeLessThan(0.005);
    expect(run.notes.join()).toMatch('9.09% for agent 0, 18.2% for agent 1, 36.4% for agent 2');
  });

  test('closes a swap with a lost partner, and otherwise keeps it open', async () => {
    const network = {
      computeMs: 1,
      delay: { kind: 'constant', ms: 2 },
      links: [{ between: [0, 1], cut: true }],
    };
    const algorithms = [null, 50].map((ms) => ({
      name: 'ad-psgd',
      label: `${ms}`,
      stepSize: 0.01,
      neighbourTimeoutMs: ms,
    }));
    const [open, closed] = (await simulate(timed({ network, algorithms }))).runs;
    expect(closed.messages).toBeGreaterThan(1.8 * open.messages);
    expect(closed.events.map(({ kind, seconds }) => [kind, seconds])).toEqual([
      ['cut', 0],
      ['link-down', 0.05],
    ]);
  });
});

test('under a timeout a silent neighbour is left out until it is back', async () => {
  const network = { computeMs: 1, partitions: [{ atMs: 100, forMs: 1900, agents: [0] }] };
  const algorithms = [null, 50].map((ms) =>
    byClock('diffusion', { label: `${ms}`, neighbourTimeoutMs: ms }),
  );
  const [kept, left] = (await simulate(timed({ seconds: 1.9, network, algorithms }))).runs;
  expect(farthest(left.finalIterates[0], MODELS[0])).toBeLessThan(1e-9);
  expect(farthest(columnMeans(left.finalIterates.slice(1)), [0, 0])).toBeLessThan(1e-9);
  expect(farthest(kept.finalIterates[0], MODELS[0])).toBeGreaterThan(1);
  const back = await runOf(
    timed({ seconds: 4, network, algorithms: [byClock('push-pull', { neighbourTimeoutMs: 50 })] }),
  );
  expect(decibels(back.msd.at(-1))).toBeLessThan(-150);
  expect(back.events.filter(({ kind }) => kind.startsWith('link')).map((it) => it.seconds)).toEqual(
    [0.15, 0.15, 2, 2],
  );
});

test('a step that is too large makes it diverge', async () => {
  const run = await runOf(timed({ algorithms: [byClock('diffusion', { stepSize: 30 })] }));
  expect([run.status, run.reason]).toEqual([
    'diverged',
    expect.stringMatching(/^agent [123] blew up/),
  ]);
});

describe("a plugin's algorithm", () => {
  const plugin = (parts) => ({
    plugins: [
      written(
        'own.js',
        `export default { algorithms: [{ name: 'own', description: '', init: () => ({}), ${parts} }] };`,
      ),
    ],
  });
  const own = timed({ algorithms: [byClock('own')] });

  test('runs as it is, and is asked to declare that it can', async () => {
    const run = await runOf(
      own,
      plugin('exchanges: 1, *iterate(a) { a.descend(); (yield [a.w]).mix(a.w); }'),
    );
    expect(run.finalIterates).toEqual(
      (await runOf(timed({ algorithms: [byClock('diffusion')] }))).finalIterates,
    );
    expect(run.notes.join()).toMatch('declare accepts: { asynchrony: true }');
  });

  test('acts when a message arrives, in the middle of an iteration', async () => {
    const counting = `exchanges: 0, *iterate(a) { a.send(0, 'ping', a.vector(1).fill(1)); },
      on: { ping(a, state, j, v) { a.w[0] += v[0]; } }`;
    const run = await runOf({ ...own, seconds: 0.019 }, plugin(counting));
    // Agents 1 and 3 send to agent 0, which has yet to end its first iteration.
    expect([run.finalIterates.map(([x]) => x), countsOf(run)[0]]).toEqual([[34, 17, 0, 0], 0]);
  });

  test.each([
    ["exchanges: 0, *iterate(a) { a.send(0, 'x', a.w); }, on: { y() {} }", /no handler "x"/],
    ["exchanges: 0, *iterate(a) { a.send(5, 'y', a.w); }, on: { y() {} }", /neighbour's place/],
    ["exchanges: 1, *iterate(a) { a.send(0, 'y', a.w); }", /needs a handler/],
    [
      "exchanges: 0, *iterate(a) { a.send(0, 'y', a.w); }, on: { y() { throw new Error('mine'); } }",
      /^agent \d, iteration \d: mine \(own.js/,
    ],
    [
      "exchanges: 0, init: (a) => ({ x: a.send(0, 'y', a.w) }), *iterate() {}, on: { y() {} }",
      /cannot be called in init/,
    ],
  ])('fails with its cause: %s', async (parts, reason) => {
    expect((await runOf(own, plugin(parts))).reason).toMatch(reason);
  });

  test('fails where its handlers answer each other and no time passes', async () => {
    const echo =
      "exchanges: 0, *iterate(a) { a.send(0, 'y', a.w); }, on: { y(a, s, j, v) { a.send(j, 'y', v); } }";
    const { reason } = await runOf({ ...own, network: { computeMs: 1 } }, plugin(echo));
    expect(reason).toMatch(/no time passes. Set network.delay/);
  });

  test('is refused with handlers that are no functions, or if it says that it needs rounds', async () => {
    await expect(
      simulate(own, plugin('exchanges: 0, *iterate() {}, on: { y: 1 }')),
    ).rejects.toThrow(/needs functions by name in on/);
    await expect(
      simulate(own, plugin('exchanges: 0, *iterate() {}, accepts: { asynchrony: false }')),
    ).rejects.toThrow(/without common rounds/);
  });
});

test.each([
  [{ algorithms: [byClock('extra')] }, /asynchronous: needs an algorithm .* Set force: true/],
  [
    { algorithms: [byClock('gradient-push')] },
    /asynchronous: needs an algorithm .* Set force: true/,
  ],
  [{ algorithms: [byClock('centralized', { force: true })] }, /needs the graph's links/],
  [{ algorithms: [byClock('dgd', { maxStaleness: 2 })] }, /to go without maxStaleness/],
  [
    { algorithms: [byClock('dgd', { compress: { kind: 'sign' } })] },
    /does not go with asynchronous/,
  ],
  [
    { algorithms: [byClock('dgd')], data: { kind: 'linear-model', dimension: 2, drift: 1e-4 } },
    /to go without drift/,
  ],
  [{ algorithms: [byClock('dgd')], schedule: { kind: 'gossip' } }, /to go without a schedule/],
  [{ algorithms: [byClock('ad-psgd', { asynchronous: false })] }, /asynchronous: must be true/],
  [{ algorithms: [byClock('dgd')], seconds: null, iterations: 10 }, /^seconds: is missing/],
  [{ algorithms: [byClock('dgd')], network: {} }, /^network.computeMs: nothing in dgd takes time/],
  [
    { algorithms: [byClock('dgd')], network: { computeMs: { agents: { 0: 5 } } } },
    /agent 1, 2, 3 take no time/,
  ],
  [
    {
      algorithms: [byClock('dgd')],
      network: { computeMs: 1, changes: [{ atMs: 50, computeMs: 0 }] },
    },
    /from 50 ms on/,
  ],
  [{ algorithms: [byClock('dgd')], network: { computeMs: 1e-6 } }, /^seconds: .* the limit is/],
])('%j is refused', async (fields, message) => {
  await expect(simulate(timed(fields))).rejects.toThrow(message);
});

test('only its seconds end it, and at least one iteration must fit into those', async () => {
  const algorithms = [byClock('dgd')];
  expect((await runOf(timed({ algorithms, iterations: 20 }))).notes).toEqual([
    expect.stringMatching(/went past the 20 iterations/),
  ]);
  expect((await runOf(timed({ algorithms, seconds: 0.0005 }))).reason).toMatch(
    /not one iteration .* Raise seconds/,
  );
});

test('a forced algorithm runs, and says so', async () => {
  const run = await runOf(
    timed({ algorithms: [byClock('diging', { force: true, stepSize: 0.001 })] }),
  );
  expect([countsOf(run), run.notes[0]]).toEqual([
    [50, 1000, 1000, 1000],
    expect.stringMatching(/forced to run/),
  ]);
});

test.each([
  ['straggler', 0.3, 0.45],
  ['like-agents', 1.1, 1.3],
])(
  "in the example %s, asynchrony takes from %f to %f of lock-step's time",
  async (name, least, most) => {
    const { runs } = await simulate(join(root, `examples/networks/${name}.yaml`));
    const [lockStep, own] = runs.map(({ reached }) => reached.seconds);
    expect(own / lockStep).toBeGreaterThan(least);
    expect(own / lockStep).toBeLessThan(most);
  },
);

test.each(['push-pull', 'ad-psgd'])(
  '%s is the same where the simulator cannot look ahead',
  async (name) => {
    const network = {
      delay: { kind: 'uniform', minMs: 3, maxMs: 9 },
      computeMs: { kind: 'exponential', meanMs: 1 },
      loss: 0.1,
    };
    // A timeout that never passes changes nothing but the way through the simulator.
    const algorithms = [null, 5000].map((ms) =>
      byClock(name, { label: `${ms}`, stepSize: 0.005, neighbourTimeoutMs: ms }),
    );
    const [ahead, inOrder] = (await simulate(timed({ network, algorithms, batch: 1 }))).runs;
    expect([ahead.finalIterates, ahead.msd]).toEqual([inOrder.finalIterates, inOrder.msd]);
  },
);
