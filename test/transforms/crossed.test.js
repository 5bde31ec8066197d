// Every algorithm with every transform, and the transforms with each other: each acts and converges, or is refused.
import { afterAll, describe, expect, test } from 'vitest';
import { builtInAlgorithms } from '../../dist/core/algorithms/index.js';
import { simulate } from '../../dist/index.js';
import { decibels, small } from '../support/experiments.js';
import { cleanUp, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

const data = { kind: 'file', path: written('rows.csv', csvOf(rowsOf(40))) };
const compress = (kind, more) => ({ compress: { kind, ...more } });
const FINE = { float32: compress('float32'), '4 bits': compress('quantize', { bits: 4 }) };
const COARSE = {
  'top-k': compress('top-k', { k: 1 }),
  'random-k': compress('random-k', { k: 1 }),
  sign: compress('sign'),
  '2 bits': compress('quantize', { bits: 2 }),
  qsgd: compress('qsgd', { bits: 2 }),
};
const OTHERS = {
  localSteps: { localSteps: 3 },
  momentum: { momentum: 0.5 },
  saga: { estimator: 'saga' },
};
const TRANSFORMS = { ...FINE, ...COARSE, ...OTHERS };
TRANSFORMS.all = Object.assign({}, FINE['4 bits'], ...Object.values(OTHERS));

const [compressing, coarse] = [
  [...Object.keys({ ...FINE, ...COARSE }), 'all'],
  Object.keys(COARSE),
];
const dual = [...coarse, 'localSteps', 'all'];
/** By algorithm: the transforms that it refuses, and whether it reaches w°. */
const EXPECTED = {
  dgd: [[], false],
  diffusion: [[], false],
  extra: [dual, true],
  'exact-diffusion': [dual, true],
  uda: [dual, true],
  nids: [dual, true],
  'pg-extra': [dual, true],
  diging: [[], true],
  next: [[], true],
  'aug-dgm': [[], true],
  'gradient-push': [[], false],
  'push-diging': [[], true],
  'push-pull': [[], true],
  'ad-psgd': [compressing, false],
  centralized: [[...compressing, 'localSteps'], true],
  'non-cooperative': [[], false],
  'saddle-point': [[...compressing, 'localSteps'], false],
  'online-gradient': [[...compressing, 'localSteps'], false],
};
/** An algorithm that sends nothing has no message to shrink and no exchange to skip. */
const IDLE = { 'non-cooperative': ['compress', 'localSteps'] };
const ONLINE = { proximity: { gamma: 0.01 }, domain: { kind: 'ball', radius: 10 } };
const UDA = { combine: [0.5, 0.5], dual: [0.5, -0.5], penalty: [0] };

test('the table has every algorithm', () => {
  expect(Object.keys(EXPECTED).sort()).toEqual(builtInAlgorithms.map(({ name }) => name).sort());
});

describe.each(Object.entries(EXPECTED))('%s', (name, [refused, exact]) => {
  const lastOf = async (options, more) => {
    const algorithms = [{ name, stepSize: 0.02, ...(name === 'uda' && UDA), ...options }];
    const fields = { data, algorithms, iterations: 2500, evaluate: { points: 0 } };
    const online = /saddle|online/.test(name) && ONLINE;
    const experiment = small({ ...fields, ...online, ...more });
    const byClock = { seconds: experiment.iterations / 1000, network: { computeMs: 1 } };
    return (await simulate({ ...experiment, ...(name === 'ad-psgd' && byClock) })).runs[0];
  };
  let plain;

  /** Each option, taken away from the rest, changes the iterates, and the bytes if it is there to save them. */
  async function expectEachToAct(options, batch) {
    const briefly = (some) => lastOf(some, { batch, iterations: 12 });
    const whole = await briefly(options);
    for (const option of Object.keys(options)) {
      const without = await briefly({ ...options, [option]: undefined });
      expect([whole.status, without.status]).toEqual(['completed', 'completed']);
      if (IDLE[name]?.includes(option)) {
        expect([whole.finalIterates, whole.bytes], option).toEqual([without.finalIterates, 0]);
        continue;
      }
      expect(whole.finalIterates, option).not.toEqual(without.finalIterates);
      if (['compress', 'localSteps'].includes(option))
        expect(whole.bytes, option).toBeLessThan(without.bytes);
    }
  }

  test.each(Object.entries(TRANSFORMS))('with %s', async (transform, options) => {
    const batch = options.estimator ? 1 : 'full';
    const running = lastOf(options, { batch });
    if (refused.includes(transform))
      return expect(running).rejects.toThrow(/^algorithms\.0\.\w+: .{30}/);
    const { msd, finalIterates } = await running;
    await expectEachToAct(options, batch);
    if (exact) return expect(decibels(msd.at(-1))).toBeLessThan(-100);
    // The others stop short, by more where they mix less.
    plain ??= await lastOf({}, { batch: 'full' });
    expect(finalIterates).toHaveLength(4);
    expect(msd.at(-1)).toBeLessThan(Math.max(msd[0] / 30, 1.5 * plain.msd.at(-1)));
    // Swaps go round the neighbours, so ad-psgd's error has a cycle of its own.
    const count = name === 'ad-psgd' ? 12 : 1;
    const [now, before] = [msd, msd.slice(0, -3 * count)].map((it) =>
      Math.max(...it.slice(-count)),
    );
    expect(decibels(now / before)).toBeLessThan(1);
  });
});

test.each([
  [{ ...FINE.float32, maxStaleness: 1 }, {}, /compress: needs both ends .* maxStaleness/],
  [
    { ...FINE.float32, neighbourTimeoutMs: 100 },
    {},
    /compress: needs both ends .* neighbourTimeoutMs/,
  ],
  [OTHERS.saga, {}, /estimator: needs a file/],
  [compress('top-k'), {}, /compress: give k or fraction/],
  [compress('top-k', { k: 1, fraction: 0.5 }), {}, /compress: give k or fraction/],
  [compress('random-k', { k: 4 }), { data }, /k is 4, but there are only 3 unknowns/],
  [compress('quantize', { bits: 17 }), {}, /compress.bits: must be at most 16/],
  [compress('topk'), {}, /Did you mean "top-k"/],
  [compress('sign', { consensusStep: 0 }), {}, /consensusStep: must be above 0/],
  [{ momentum: 1 }, {}, /momentum: must be under 1/],
  [{ localSteps: 0 }, {}, /localSteps: must be at least 1/],
])('%j with %j is refused', async (options, fields, reason) => {
  const algorithms = [{ name: 'diffusion', stepSize: 0.1, ...options, force: true }];
  await expect(simulate(small({ ...fields, algorithms }))).rejects.toThrow(reason);
});

test('EXTRA does blow up under sign, if it is forced', async () => {
  const algorithms = [{ name: 'extra', stepSize: 0.02, force: true, ...COARSE.sign }];
  const fields = { data: { kind: 'linear-model', dimension: 40 }, batch: 'full', iterations: 500 };
  const [{ msd, notes }] = (await simulate(small({ ...fields, algorithms }))).runs;
  expect(msd.at(-1)).toBeGreaterThan(1e3 * msd[0]);
  expect(notes.join()).toMatch(/forced to run: extra sums up/);
});
