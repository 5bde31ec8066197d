import { expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { tuningOf } from '../../dist/report/tuning.js';
import { small } from '../support/experiments.js';

const tuned = async (fields, by) =>
  tuningOf(await simulate(small({ batch: 'full', ...fields })), by);
const steps = (values) => ({ sweep: { 'algorithms.0.stepSize': values } });
const stepOf = ({ best }) => best[0].parameters['algorithms.0.stepSize'];

test('ranks a diverged run last, and warns only at the edge of the grid', async () => {
  const inside = await tuned(steps([0.001, 0.05, 50]));
  expect([stepOf(inside), inside.warnings]).toEqual([0.05, []]);
  expect((await tuned(steps([0.001, 0.01]))).warnings).toEqual([
    expect.stringMatching(/stepSize of diffusion, 0.01, is at the edge.* larger/),
  ]);
  expect((await tuned(steps([0.5, 0.3, 50]))).warnings.join()).toMatch(/smaller/);
  expect(await tuned(steps([50, 60]))).toMatchObject({
    best: [],
    warnings: [expect.stringMatching(/at every value/)],
  });
});

test('takes a step whose noise crosses a small domain, if it ends inside the target', async () => {
  const result = await simulate(
    small({
      ...steps([0.001, 0.03]),
      iterations: 300,
      trials: 5,
      topology: { kind: 'ring', agents: 8 },
      data: { kind: 'linear-model', dimension: 3, modelVariance: 0.1 },
      domain: { kind: 'box', min: 0, max: 0.1 },
      target: { curve: 'msd', below: 2e-3 },
    }),
  );
  expect([result.runs[1].oscillating, stepOf(tuningOf(result, 'iterations'))]).toEqual([
    true,
    0.03,
  ]);
});

test('warns of a target that is met only by noise', async () => {
  const fields = { ...steps([0.2, 0.4]), batch: 1, target: { curve: 'msd', below: 0.1 } };
  expect((await tuned(fields, 'iterations')).warnings.join()).toMatch(/only touches the target/);
});

test("says which way it takes a plugin's curve", async () => {
  const result = await simulate(small({ ...steps([0.001, 0.05]), evaluate: { points: 2 } }));
  for (const { curves } of result.runs) curves.mine = curves.loss;
  expect(tuningOf(result, 'mine').warnings.join()).toMatch(/lower mine is taken to be better/);
  expect([false, true].map((highest) => stepOf(tuningOf(result, 'mine', highest)))).toEqual([
    0.05, 0.001,
  ]);
});

test('judges by the loss where there is no w°', async () => {
  expect((await tuned({ ...steps([0.001, 0.05, 50]), optimum: 'never' })).by).toBe('loss');
});

test('judges by the way to a target, and says where none gets there', async () => {
  const fields = { ...steps([0.001, 0.05, 0.2, 50]), target: { curve: 'msd', below: 0.5 } };
  for (const by of ['iterations', 'bytes']) expect(stepOf(await tuned(fields, by))).toBe(0.2);
  expect((await tuned(fields, 'seconds')).warnings.join()).toMatch(/take no time/);
  const never = await tuned({ ...fields, target: { curve: 'msd', below: 1e-30 } }, 'iterations');
  expect([stepOf(never), never.warnings.join()]).toEqual([
    0.05,
    expect.stringMatching(/No value takes diffusion/),
  ]);
});

test.each(['iterations', 'seconds', 'bytes'])(
  'by %s, a step that ends inside the target beats one that touches it sooner',
  async (by) => {
    const fields = { ...steps([0.02, 0.15]), batch: 1, iterations: 400, network: { computeMs: 1 } };
    const result = await simulate(small({ ...fields, target: { curve: 'msd', below: 0.05 } }));
    const [slow, noisy] = result.runs;
    expect(noisy.reached.iteration).toBeLessThan(slow.reached.iteration);
    expect(stepOf(tuningOf(result, by))).toBe(0.02);
    noisy.msd[noisy.msd.length - 1] = 0.04;
    expect(stepOf(tuningOf(result, by)), 'with a lucky last sample').toBe(0.02);
  },
);

test('a step that is called unstable is not chosen, however well its run went', async () => {
  const target = { curve: 'msd', below: 0.5 };
  const result = await simulate(small({ ...steps([0.02, 1.1]), batch: 1, iterations: 50, target }));
  const [stable, unstable] = result.runs;
  expect(unstable.notes.join()).toMatch(/past the largest mean-square stable step/);
  Object.assign(unstable, {
    status: 'completed',
    iterations: stable.iterations,
    msd: stable.msd.map((it) => it / 100),
  });
  for (const by of ['iterations', 'msd']) expect(stepOf(tuningOf(result, by))).toBe(0.02);
});

test('each run is held to its own target, where that is swept', async () => {
  const target = [0.5, 1].map((below) => ({ curve: 'msd', below }));
  const sweep = { ...steps([0.001, 0.05, 0.2]).sweep, target };
  expect(stepOf(await tuned({ sweep }, 'iterations'))).toBe(0.2);
});

test.each([undefined, 'iterations'])(
  'by %s, the choice is the same in any phase of local steps',
  async (by) => {
    const chosen = [];
    for (const iterations of [1000, 1001, 1005, 1009, 4500, 5000]) {
      const algorithms = [{ name: 'diffusion', stepSize: 1, localSteps: 10 }];
      const target = { curve: 'msd', below: 0.02 };
      const fields = { ...steps([0.005, 0.05, 0.2]), iterations, algorithms, target };
      chosen.push(
        stepOf(await tuned({ ...fields, topology: { kind: 'complete', agents: 4 } }, by)),
      );
    }
    expect(chosen).toEqual(chosen.map(() => 0.005));
  },
);
