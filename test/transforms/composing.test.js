// Features in pairs, against loops written from their definitions.
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { simulate, validate } from '../../dist/index.js';
import { bitsOf, decibels, farthest, small } from '../support/experiments.js';
import { cleanUp, root, scratch, written } from '../support/processes.js';
import { csvOf } from '../support/tables.js';

afterAll(cleanUp);

const plugins = ['examples/plugins/clip.js', 'test/support/composing-plugin.js'].map((it) =>
  join(root, it),
);
const [STEP, ROUNDS, ROWS] = [0.05, 25, 5];
const AGENTS = [0, 1, 2, 3];
const ARCS = [...AGENTS.map((k) => [k, (k + 1) % 4]), [0, 2]];
const directed = { topology: { kind: 'edges', directed: true, edges: ARCS } };
const constant = (rounds) => ({ kind: 'constant', rounds });
const sum = (list) => list.reduce((a, b) => a + b, 0);

const rowOf = (k, round) => [1 + Math.sin(k + 3 * (round % ROWS)) / 2, k + Math.cos(round % ROWS)];
const folder = scratch();
for (const k of AGENTS) {
  const rows = Array.from({ length: ROWS }, (_, i) => rowOf(k, i));
  written(`${k}.csv`, csvOf(rows, 'x,y'), folder);
}
const table = {
  iterations: ROUNDS,
  data: { kind: 'file', path: '{agent}.csv', order: 'file', standardize: false, intercept: false },
};
function gradient(k, round, w) {
  const [x, y] = rowOf(k, round);
  return x * (x * w - y);
}
const ringMix = (v) => v.map((own, k) => (v[(k + 3) % 4] + own + v[(k + 1) % 4]) / 3);

const experimentOf = (name, options, fields) =>
  small({ ...fields, algorithms: [{ name, stepSize: STEP, ...options }] });
async function runOf(name, options, fields, more) {
  // Loading a plugin takes longer than most of these runs.
  const plugged = (options?.transforms || name.startsWith('skip')) && { plugins };
  const given = { folder, threads: 1, ...plugged, ...more };
  return (await simulate(experimentOf(name, options, fields), given)).runs[0];
}
const expectIterates = (run, wanted) =>
  expect(farthest(run.finalIterates, wanted), run.reason).toBeLessThan(1e-12);

/** Diffusion on the ring. `past` has the iterates of every round so far. */
function diffusion(gradientOf, combine = ringMix) {
  const past = [[0, 0, 0, 0]];
  for (let t = 0; t < ROUNDS; t++)
    past.push(combine(past[t].map((w, k) => w - STEP * gradientOf(k, t, w, past))));
  return past.at(-1);
}

const CHANGING = {
  directed,
  sequence: {
    schedule: { kind: 'sequence', edges: [0, 1].map((i) => [ARCS[i], ARCS[i + 2]]) },
  },
  gossip: { schedule: { kind: 'gossip' } },
  matching: { schedule: { kind: 'matching' } },
  'one-peer': { topology: { kind: 'exponential', agents: 4 }, schedule: { kind: 'one-peer' } },
  'random-links': { schedule: { kind: 'random-links', p: 0.6 } },
  'random-agents': { schedule: { kind: 'random-agents', p: 0.7 } },
  drops: { ...directed, schedule: { kind: 'drops', rate: 0.2 } },
};
const exact = { batch: 'full', iterations: 2500, trials: 2 };
const jitter = { network: { delay: { kind: 'exponential', meanMs: 3 }, computeMs: 1 } };

describe.each(Object.entries(CHANGING))('on %s links', (_, links) => {
  test.each([
    { compress: { kind: 'top-k', k: 1, consensusStep: 0.3 } },
    { linkDelay: { kind: 'uniform', max: 3 } },
    { maxStaleness: 3 },
  ])('push-pull reaches w° with %j', async (option) => {
    const fields = { ...exact, ...links, ...(option.maxStaleness && jitter) };
    const run = await runOf('push-pull', { stepSize: 0.02, ...option }, fields);
    expect(decibels(run.msd.at(-1))).toBeLessThan(-100);
    if (!option.compress) expect(run.staleness.max).toBeGreaterThan(0);
  });

  test('a timeout that never passes changes no iterate and no count', async () => {
    const [plain, timed] = [
      await runOf('push-pull', { localSteps: 2 }, links),
      await runOf('push-pull', { localSteps: 2, neighbourTimeoutMs: 500 }, links),
    ];
    expectIterates(timed, plain.finalIterates);
    expect([timed.messages, timed.bytes]).toEqual([plain.messages, plain.bytes]);
  });
});

test.each(['sequence', 'gossip', 'matching', 'random-links'])(
  'compressed mixing keeps the sum on %s links',
  async (kind) => {
    const fields = { ...CHANGING[kind], iterations: 15, start: AGENTS.map((k) => [k * k, -k]) };
    const options = { stepSize: 1e-300, compress: { kind: 'sign', consensusStep: 0.3 } };
    const { finalIterates } = await runOf('diffusion', options, fields);
    const sums = [0, 1].map((i) => sum(finalIterates.map((w) => w[i])));
    expect(farthest(sums, [14, -6])).toBeLessThan(1e-12);
    expect(finalIterates[3][0]).toBeLessThan(8);
  },
);

test('compressed push-diging reaches w° on fixed arcs, and needs force where links change', async () => {
  const options = { stepSize: 0.02, compress: { kind: 'top-k', k: 1, consensusStep: 0.3 } };
  const run = await runOf('push-diging', options, { ...exact, ...directed });
  expect(decibels(run.msd.at(-1))).toBeLessThan(-100);
  await expect(runOf('push-diging', options, CHANGING.gossip)).rejects.toThrow(/stalls.*force/);
  const forced = await runOf('push-diging', { ...options, force: true }, CHANGING.gossip);
  expect(forced.iterations.at(-1)).toBe(100);
});

test.each(['gradient-push', 'push-diging'])(
  '%s blows up under uneven delays even at a small step, and so needs force',
  async (name) => {
    const options = { stepSize: 0.002, linkDelay: { kind: 'uniform', max: 20 } };
    const fields = { ...exact, ...directed };
    await expect(runOf(name, options, fields)).rejects.toThrow(/dwindles.*force/);
    expect((await runOf(name, { ...options, force: true }, fields)).status).toBe('diverged');
  },
);

test('push-pull under linkDelay mixes the late value, and pushes each share once', async () => {
  const into = (k) => ARCS.filter(([, to]) => to === k).map(([from]) => from);
  const share = (k) => 1 / (1 + ARCS.filter(([from]) => from === k).length);
  let [w, y, last] = [0, 0, 0].map(() => [0, 0, 0, 0]);
  const sent = [];
  for (let t = 0; t < ROUNDS; t++) {
    const g = w.map((own, k) => gradient(k, t, own));
    y = y.map((own, k) => own + g[k] - last[k]);
    last = g;
    sent.push({ w: w.map((own, k) => own - STEP * y[k]), y });
    const late = sent[Math.max(0, t - 2)];
    const isNew = t === 0 || t > 2;
    w = sent[t].w.map(
      (own, k) => (own + sum(into(k).map((l) => late.w[l]))) / (1 + into(k).length),
    );
    y = y.map((own, k) => own * share(k) + isNew * sum(into(k).map((l) => late.y[l] * share(l))));
  }
  expectIterates(
    await runOf('push-pull', { linkDelay: constant(2) }, { ...table, ...directed }),
    w,
  );
});

test.each([undefined, 'saga'])(
  'late feedback is the gradient of its round, at that iterate, with the estimator %s',
  async (estimator) => {
    const kept = AGENTS.map(() => new Array(ROWS).fill(0));
    const wanted = diffusion((k, t, _, past) => {
      const round = Math.max(0, t - 3);
      const g = gradient(k, round, past[round][k]);
      const corrected = g - kept[k][round % ROWS] + sum(kept[k]) / ROWS;
      kept[k][round % ROWS] = g;
      return estimator ? corrected : g;
    });
    const options = { feedbackDelay: constant(3), estimator };
    expectIterates(await runOf('diffusion', options, table), wanted);
  },
);

test('a sleeper takes no step, and its late feedback is still that of its round', async () => {
  const fields = { ...table, ...CHANGING['random-agents'] };
  const options = { feedbackDelay: constant(3) };
  const past = [[0, 0, 0, 0]];
  let slept = 0;
  for (let t = 0; t < 12; t++) {
    const run = await runOf('non-cooperative', options, { ...fields, iterations: t + 1 });
    const round = Math.max(0, t - 3);
    past.push(run.finalIterates.flat());
    for (const k of AGENTS) {
      const step = past[t][k] - past[t + 1][k];
      if (step === 0) slept++;
      else expect(step).toBeCloseTo(STEP * gradient(k, round, past[round][k]), 12);
    }
  }
  expect(slept).toBeGreaterThan(5);
  expect(slept).toBeLessThan(25);
});

describe('under a timeout', () => {
  const late = { kind: 'uniform', max: 3 };
  const timeout = { neighbourTimeoutMs: 20 };
  const CASES = [
    ['push-pull', { linkDelay: late }],
    ['push-pull', { feedbackDelay: late }],
    ['skip-in-turn', { force: true }],
    ['skip-round-robin', {}],
  ];

  test.each(CASES)('%s with %j is unchanged while no link is given up', async (name, options) => {
    const plain = await runOf(name, options, { trials: 2 });
    const timed = await runOf(name, { ...options, ...timeout }, { trials: 2 });
    expectIterates(timed, plain.finalIterates);
    expect([timed.messages, timed.bytesSent]).toEqual([plain.messages, plain.bytesSent]);
    expect(timed.links.map((it) => it.messages)).toEqual(plain.links.map((it) => it.messages));
  });

  test.each(CASES.slice(0, 2))('%s with %j reaches w° after an outage', async (name, options) => {
    const partitions = [{ atMs: 50, forMs: 250, agents: [0] }];
    const fields = { ...exact, network: { computeMs: 1, partitions } };
    const run = await runOf(name, { stepSize: 0.02, ...options, ...timeout }, fields);
    expect(run.absences.map(({ agent }) => agent)).toEqual(['0']);
    expect(decibels(run.msd.at(-1))).toBeLessThan(-100);
  });

  test('an agent that comes back tosses the same coins as the others', async () => {
    const partitions = [{ atMs: 50, forMs: 100, agents: [1] }];
    const fields = { iterations: 400, network: { computeMs: 1, partitions } };
    const run = await runOf('skip-shared-coin', timeout, fields);
    expect(run.absences).toHaveLength(1);
    expect(new Set(run.curves.heard.mean.slice(-150))).toEqual(new Set([2]));
    expect(Math.abs(run.messages / (8 * 400) - 0.3)).toBeLessThan(0.08);
  });

  test('saddle-point needs force, and then reports no regret', async () => {
    const fields = { proximity: { gamma: 0.5 }, domain: { kind: 'ball', radius: 5 } };
    await expect(runOf('saddle-point', timeout, fields)).rejects.toThrow(/regret.*force/);
    const plain = await runOf('saddle-point', {}, fields);
    const forced = await runOf('saddle-point', { ...timeout, force: true }, fields);
    expectIterates(forced, plain.finalIterates);
    expect(['regret' in plain, 'regret' in forced]).toEqual([true, false]);
  });
});

describe("a plugin's transform", () => {
  const clip = { name: 'clip', bound: 0.7 };
  const clipped = (g) => Math.max(-0.7, Math.min(0.7, g));
  const transformed = (transforms, more) => runOf('diffusion', { transforms, ...more }, table);
  function heavy() {
    const v = [0, 0, 0, 0];
    return (k, g) => (v[k] = 0.5 * v[k] + g);
  }

  test('applies in the order of the list, and before momentum', async () => {
    const [a, b] = [heavy(), heavy()];
    const clipFirst = diffusion((k, t, w) => a(k, clipped(gradient(k, t, w))));
    const clipLast = diffusion((k, t, w) => clipped(b(k, gradient(k, t, w))));
    expectIterates(await transformed([clip, { name: 'heavy' }]), clipFirst);
    expectIterates(await transformed([clip], { momentum: 0.5 }), clipFirst);
    expectIterates(await transformed([{ name: 'heavy' }, clip]), clipLast);
  });

  test('changes what is sent, and what a mix gives', async () => {
    const combine = (v) =>
      ringMix(v.map((x) => Math.round(64 * x) / 64)).map((x, k) => (x + v[k]) / 2);
    const run = await transformed([{ name: 'rounded' }, { name: 'lazy' }]);
    expectIterates(run, diffusion(gradient, combine));
  });

  test('sees one agent at a time unless it stacks', async () => {
    const wanted = diffusion((k, t, w) => (1 + k) * gradient(k, t, w));
    expectIterates(await transformed([{ name: 'by-name' }]), wanted);
  });

  test('keeps its state while its agent sleeps, on any number of threads', async () => {
    const fields = { ...CHANGING['random-agents'], trials: 4 };
    const builtIn = await runOf('diffusion', { momentum: 0.5 }, fields, { threads: 1 });
    const own = await runOf('diffusion', { transforms: [{ name: 'heavy' }] }, fields, {
      threads: 2,
    });
    expect(bitsOf({ runs: [own] })).toEqual(bitsOf({ runs: [builtIn] }));
  });

  test('takes --set and sweeps, and turns the prediction off', async () => {
    const path = 'algorithms.diffusion.transforms.0.bound';
    const experiment = experimentOf('diffusion', { transforms: [clip] });
    const { runs } = await simulate({ ...experiment, sweep: { [path]: [0.1, 1e9] } }, { plugins });
    const set = await runOf('diffusion', { transforms: [clip] }, {}, { set: [`${path}=0.1`] });
    expect(runs[0].finalIterates).toEqual(set.finalIterates);
    expect(set.finalIterates).not.toEqual(runs[1].finalIterates);
    expectIterates(runs[1], (await runOf('diffusion')).finalIterates);
    expect(set.noPrediction).toMatch(/clip/);
  });

  test('is named in errors', async () => {
    await expect(transformed([{ name: 'clap' }])).rejects.toThrow(/transforms\.0\.name.*clip/);
    await expect(transformed([{ name: 'clip', bound: 0 }])).rejects.toThrow(/transforms\.0\.bound/);
    await expect(validate(experimentOf('dgd', { transforms: [clip] }))).rejects.toThrow(/--plugin/);
    const { reason } = await transformed([{ name: 'broken' }]);
    expect(reason).toMatch(/missing is not a function \(composing-plugin\.js, line 21\)/);
  });

  test('clip.yaml learns at a step that blows up without it', async () => {
    const { runs } = await simulate(join(root, 'examples/plugins/clip.yaml'), { plugins });
    expect(runs.map(({ status }) => status)).toEqual(['diverged', 'completed']);
  });
});

describe.each(['skip-by-trial', 'skip-in-turn'])('ProxSkip as %s', (name) => {
  const fields = {
    batch: 'full',
    iterations: 1000,
    network: { delay: { kind: 'constant', ms: 10 } },
  };

  test.each([1, 4])('reaches w°, and pays for its rounds alone, in %i trials', async (trials) => {
    const run = await runOf(name, {}, { ...fields, trials }, { threads: 2 });
    const every = await runOf(name, { p: 1 }, { ...fields, trials });
    const share = run.curves.rounds.mean.at(-1) / 1000;
    expect(share).toBeCloseTo(0.2, 1);
    expect(decibels(run.msd.at(-1))).toBeLessThan(-100);
    for (const count of ['messages', 'bytes', ...(trials === 1 ? ['seconds'] : [])])
      expect(run[count] / every[count], count).toBeCloseTo(share, 9);
  });
});

test.each(['skip-odd-rounds', 'skip-round-robin'])(
  'under maxStaleness, %s uses the newest message that was really sent',
  async (name) => {
    const network = { computeMs: 1, delay: { kind: 'constant', ms: 0.5 } };
    const run = await runOf(name, { maxStaleness: 4 }, { trials: 2, network });
    expect(new Set(run.curves.heard.mean.slice(-50))).toEqual(new Set([2]));
    expect(run.staleness.max).toBe(2);
  },
);

test('an agent may skip alone, unless that would lose a share or a public copy', async () => {
  const reasonOf = async (options) => (await runOf('skip-own-turn', options)).reason;
  expect(await reasonOf({})).toBeUndefined();
  expect(await reasonOf({ how: 'push' })).toMatch(/shares are pushed, all must skip together/);
  expect(await reasonOf({ compress: { kind: 'float32' } })).toMatch(/compress, all must skip/);
});

test('a selective algorithm may skip under compress', async () => {
  const fields = { batch: 'full', iterations: 1000, trials: 2 };
  const run = await runOf('skip-by-trial', { compress: { kind: 'float32' } }, fields);
  expect(decibels(run.msd.at(-1))).toBeLessThan(-100);
});

test('a hook on what is sent leaves the discrepancy of online-gradient alone', async () => {
  const fields = { proximity: { gamma: 0.1 }, domain: { kind: 'ball', radius: 5 } };
  const plain = await runOf('online-gradient', {}, fields);
  const hooked = await runOf('online-gradient', { transforms: [{ name: 'rounded' }] }, fields);
  expect(plain.discrepancy.at(-1)).toBeGreaterThan(0);
  expect(hooked.discrepancy).toEqual(plain.discrepancy);
});

test('under a timeout, streams run on until no two neighbours have rows', async () => {
  for (const [k, length] of [10, 20, 30, 30].entries()) {
    const rows = Array.from({ length }, (_, i) => rowOf(k, i));
    written(`live-${k}.csv`, `${csvOf(rows, 'x,y')}EOF\n`, folder);
  }
  const data = { kind: 'stream', path: 'live-{agent}.csv' };
  const run = await runOf(
    'diffusion',
    { neighbourTimeoutMs: 100 },
    { data },
    { stateDir: scratch() },
  );
  expect([run.status, run.iterations.at(-1)], run.reason).toEqual(['completed', 30]);
  expect(run.absences.map(({ agent, from }) => [agent, from])).toEqual([
    ['0', 11],
    ['1', 21],
  ]);
  expect(run.notes.join()).not.toMatch(/learnt apart/);
});

test('centralized pays two crossings of its links, and two messages for each agent', async () => {
  const partitions = [{ atMs: 100, forMs: 500, agents: [1] }];
  const network = { delay: { kind: 'constant', ms: 50 }, partitions };
  const run = await runOf('centralized', {}, { iterations: 20, network });
  expect(run.events).toEqual([]);
  expect([run.messages, run.bytesSent.at(-1) > 0]).toEqual([2 * 4 * 20, true]);
  expect(run.seconds).toBeCloseTo(2, 9);
});
