// A plugin's model, against the built-in cost with the same mathematics.
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { farthest, named, small } from '../support/experiments.js';
import { asLibsvm, blobs, npy, pictures, sparseRows } from '../support/models.js';
import { ownModel } from '../support/own-models.js';
import { cleanUp, root, written } from '../support/processes.js';
import { csvOf } from '../support/tables.js';

afterAll(cleanUp);

const fileOf = (name, contents, fields) => ({
  kind: 'file',
  path: written(name, contents),
  holdout: 0.25,
  ...fields,
});
const threeClasses = (y) => (y > 0.7 ? 2 : Number(y > -0.7));
const { images, labels } = pictures(120);
const trees = fileOf('trees.csv', csvOf(blobs(160), 'a,b,c,kind'));
const numbers = { ...trees, target: 'a', features: ['b', 'c'] };
const SAGA = { name: 'diffusion', label: 'saga', stepSize: 0.05, estimator: 'saga' };
const on = (cost, data, fields) => small({ cost, data, batch: 4, iterations: 40, ...fields });

/** The same experiment under the plugin's cost and under `kind`. */
async function expectSame(plugin, kind, experiment, builtIn = {}) {
  const own = await simulate({ ...experiment, cost: { ...experiment.cost, kind: 'mine' } }, plugin);
  const known = await simulate({ ...experiment, cost: { ...experiment.cost, ...builtIn, kind } });
  own.runs.forEach((run, i) => {
    expect(run.status, run.reason).toBe('completed');
    expect(farthest(run.finalIterates, known.runs[i].finalIterates)).toBeLessThan(1e-10);
    expect(farthest(run.curves.loss.mean, known.runs[i].curves.loss.mean)).toBeLessThan(1e-10);
  });
  return [own, known];
}

describe("a user's softmax has the built-in one's iterates, w° and test scores", () => {
  test.each([
    ['dense rows', trees],
    ['sparse rows', fileOf('few.svm', asLibsvm(sparseRows(160, 15, 1, threeClasses)))],
    [
      'arrays',
      fileOf('x.npy', npy(images, '|u1'), { labels: written('y.npy', npy(labels, '<i8')) }),
    ],
  ])('on %s', async (_, data) => {
    const fields = { trials: 2, algorithms: [...named(['diffusion'], 0.05), SAGA] };
    const experiment = on({ l2: 0.05 }, data, fields);
    const [own, known] = await expectSame(ownModel('softmax'), 'softmax', experiment);
    expect(farthest(own.optimum, known.optimum)).toBeLessThan(1e-7);
    expect(own.model.classes).toHaveLength(3);
    own.runs.forEach(({ curves, model }, i) => {
      expect(curves.testAccuracy.mean).toEqual(known.runs[i].curves.testAccuracy.mean);
      expect(model.holdout).toEqual(known.runs[i].model.holdout);
      expect(model.holdout.accuracy).toBeGreaterThan(0.4);
    });
  });
});

describe("a user's least squares", () => {
  test.each([
    ['a batch', '', {}],
    ['its moments', 'quadratic: true', { batch: 'full' }],
    ['l1', '', { cost: { l1: 0.1 } }],
  ])('has the RMSE and coefficients of the built-in one, with %s', async (_, changes, fields) => {
    const experiment = on({ l2: 0.1 }, numbers, fields);
    const [own, known] = await expectSame(
      ownModel('squares', changes),
      'least-squares',
      experiment,
    );
    expect(own.runs[0].model.holdout.rmse).toBeCloseTo(known.runs[0].model.holdout.rmse, 10);
    expect(own.model.intercept).toBeCloseTo(known.model.intercept, 7);
  });

  test('learns from generated rows', async () => {
    const own = await simulate(small({ cost: { kind: 'mine' } }), ownModel('squares'));
    const known = await simulate(small());
    expect(farthest(own.runs[0].finalIterates, known.runs[0].finalIterates)).toBeLessThan(1e-10);
  });

  test('takes in parts a batch that is too large to write out', async () => {
    const wide = fileOf('wide.svm', asLibsvm(sparseRows(400, 30_000, 100, (y) => y)), {
      holdout: 0,
      standardize: false,
    });
    const plugin = ownModel(
      'squares',
      `convex: true, checkGradient: false, lossAndGradient(w, batch, ...rest) {
        if (batch.x.length > 4.3e6) throw new Error('too many numbers');
        return squares.lossAndGradient(w, batch, ...rest);
      }`,
    );
    const topology = { kind: 'complete', agents: 2 };
    const fields = { batch: 'full', iterations: 2, optimum: 'never', topology };
    await expectSame(plugin, 'least-squares', on({}, wide, fields));
  });

  const LASSO = `penalty: (w) => 0.1 * (Math.abs(w[0]) + Math.abs(w[1])),
    prox(w, step) { for (const i of [0, 1]) w[i] = Math.sign(w[i]) * Math.max(0, Math.abs(w[i]) - 0.1 * step); }`;

  test('with a prox of its own is the LASSO, but has no w°', async () => {
    const experiment = on({}, numbers, { trials: 2, algorithms: named(['nids', 'dgd'], 0.05) });
    const [own] = await expectSame(ownModel('squares', LASSO), 'least-squares', experiment, {
      l1: 0.1,
    });
    expect(own.notes.join()).toMatch(/no w°.*own penalty/);
    expect(own.runs[0].curves.gradientNorm).toBeUndefined();
  });

  const scaled = (loss, slope) => `lossAndGradient(w, batch, gradient, state) {
    const mean = squares.lossAndGradient(w, batch, gradient, state);
    gradient.forEach((g, i) => (gradient[i] = g * ${slope}));
    return mean * ${loss};
  }`;

  test.each([
    ['', ['rowGradients'], { algorithms: [SAGA] }, /estimator: needs each row's gradient/],
    ['', ['predict'], {}, /data.holdout: the mine cost has no predict/],
    ['', [], { start: 'random' }, /start: random is for a cost that draws its own start/],
    ['', ['linear'], { truth: [1, 2, 3] }, /truth: is for a model with one coefficient/],
    ['', ['init'], {}, /mine lacks init/],
    [
      LASSO,
      [],
      { algorithms: [{ name: 'dgd', stepSize: 0.05, momentum: 0.5 }] },
      /momentum: needs a cost with no prox/,
    ],
    ["target: 'labels'", [], {}, /needs the target "number", "class" or "classes"/],
    ['prox() {}', [], {}, /needs both penalty and prox/],
    ['init: () => 3', [], {}, /must return { size } from init/],
    ['init: () => ({ size: 2 })', [], {}, /its size must be 3, not 2/],
    ['init: () => ({ size: 3, biases: [3] })', [], {}, /places from 0 to 2/],
    ['lossAndGradient() {}', [], {}, /must return its loss as a number, not undefined/],
    [scaled(1, 'batch.count'), [], {}, /wrong gradient: .* to gradient\[0\]/],
    [scaled('batch.count', 'batch.count'), [], {}, /must return the mean loss of a batch/],
    ['slopes(w, row, out) { out[0] = 1; }', [], {}, /not the mean of those that its slopes give/],
    ['quadratic: true, addHessian() {}', [], {}, /Hessian that is not the derivative/],
    [LASSO, [], { algorithms: named(['extra'], 0.1) }, /extra has no proximal step/],
    [LASSO, [], { algorithms: [{ ...SAGA, momentum: 0.5 }] }, /momentum: needs a cost with no/],
    [LASSO, [], { cost: { kind: 'mine', l1: 1 } }, /cost.l1: does not go with the mine cost/],
  ])('is refused with its cause: %#', async (changes, without, fields, message) => {
    const plugin = ownModel('squares', changes, without);
    await expect(simulate(on({ kind: 'mine' }, numbers, fields), plugin)).rejects.toThrow(message);
  });
});

describe("the example's network", () => {
  const example = (ending) => join(root, `examples/plugins/tanh-network.${ending}`);
  const plugins = [example('js')];

  test('learns more in a network than alone, and has no coefficients', async () => {
    const [together, alone] = (await simulate(example('yaml'), { plugins })).runs;
    expect(together.model.coefficients).toEqual([]);
    expect(together.model.holdout.rmse).toBeLessThan(together.curves.testRmse.mean[0] / 10);
    expect(together.model.holdout.rmse).toBeLessThan(alone.model.holdout.rmse);
  });

  test('starts at a draw that all agents share, and that follows the seed', async () => {
    const startsOf = async (seed) => {
      const experiment = small({ seed, cost: { kind: 'tanh-network', units: 3 }, iterations: 1 });
      experiment.algorithms = named(['non-cooperative'], 0);
      return (await simulate(experiment, { plugins })).runs[0].finalIterates;
    };
    const [first, second] = await startsOf(1);
    expect(first.map((it) => it !== 0)).toEqual([...Array(9).fill(true), false]);
    expect(second).toEqual(first);
    expect((await startsOf(2))[0]).not.toEqual(first);
  });
});
