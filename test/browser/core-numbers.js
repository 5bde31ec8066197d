// Numbers that the core computes, for any engine to run. Nothing here calls the engine's own Math.exp.
import { Catalogue } from '../../dist/core/catalogue.js';
import { cameraAt } from '../../dist/core/data/uav.js';
import { stepAt } from '../../dist/core/experiment/step.js';
import { Workspace } from '../../dist/core/kernels/workspace.js';
import * as math from '../../dist/core/math.js';
import { objectiveOf } from '../../dist/core/objectives/build.js';
import { Random } from '../../dist/core/random.js';
import { dirichlet } from '../../dist/formats/shares/dirichlet.js';

const listOf = (length, at) => Array.from({ length }, (_, i) => at(i));
const STEP = { kind: 'decaying', initial: 0.5, offset: 10, power: 0.6 };
const [ROWS, FEATURES] = [60, 3];

/** One agent's table of normal features and an intercept, whose targets are drawn from those given. */
function tableOf(targets) {
  const random = new Random(['rows']);
  const rowOf = () => [
    ...listOf(FEATURES, () => random.normal()),
    1,
    targets[random.integer(targets.length)],
  ];
  const coordinates = listOf(FEATURES + 1, String);
  const table = {
    dimension: FEATURES + 1,
    width: FEATURES + 2,
    coordinates,
    features: coordinates.slice(0, -1).map((column) => ({ column, shift: 0, scale: 1 })),
    intercept: true,
    target: 'label',
    classes: targets.length > 2 ? targets.map(String) : undefined,
    notes: [],
  };
  return { data: { kind: 'file' }, table, rows: Float64Array.from(listOf(ROWS, rowOf).flat()) };
}

/** Every iterate of gradient descent on batches of `size` rows, or with 0 on the whole cost. */
async function descent(cost, { data, table, rows: own }, size) {
  const problem = {
    seed: 1,
    cost: { l2: 0.01, l2Intercept: true, ...cost },
    data,
    table,
    agents: ['0'],
  };
  const objective = await objectiveOf(problem, 0, own, new Catalogue(), async () => {});
  const random = new Random(['descent']);
  const w = new Float64Array(objective.dimension).map(() => random.normal());
  const gradient = new Float64Array(w.length);
  const rows = new Float64Array(size * objective.data.width);
  const iterates = [];
  for (let i = 0; i < 200; i++) {
    if (size > 0) objective.data.draw(rows, 0, i, i * size, size, random);
    objective.gradient(gradient, w, { size, rows, rowsAt: () => 0 });
    gradient.forEach((slope, j) => (w[j] -= stepAt(STEP, i, 200) * slope));
    iterates.push(...w);
  }
  return iterates;
}

/** Normal draws of the WebAssembly kernel, which calls back for exp and log. */
function kernelRows(batch) {
  const workspace = new Workspace().reserve(4 + 2 * batch);
  workspace.seed(0, new Random(['kernel']));
  workspace.numbers.set([1, 1], 2);
  workspace.drawRows(4, 0, 2, [1, 1, batch, 1], { regressor: 1, signed: false });
  return [...workspace.numbers.subarray(4, 4 + 2 * batch)];
}

export async function coreNumbers() {
  const random = new Random(['draws']);
  const inputs = listOf(10_000, () => 20 * random.uniform());
  const scene = { range: 10, loopRadius: 1, period: 500, dimension: 2 };
  const generated = {
    data: {
      kind: 'linear-model',
      dimension: 3,
      regressorVariance: 1,
      noiseVariance: 0.1,
      modelVariance: 1,
    },
  };
  return {
    functions: Object.keys(math)
      .sort()
      .flatMap((name) => inputs.map(math[name])),
    normals: listOf(50_000, () => random.normal()),
    kernel: kernelRows(25_000),
    dirichlet: dirichlet(0.3, 1000, random),
    cameras: listOf(500, (round) => cameraAt(scene, 1, 7, round)).flat(),
    logistic: await descent({ kind: 'logistic' }, tableOf([-1, 1]), 4),
    expectedLogistic: await descent({ kind: 'logistic' }, generated, 0),
    softmax: await descent({ kind: 'softmax' }, tableOf([0, 1, 2]), 4),
    mlp: await descent({ kind: 'mlp', hidden: [5] }, tableOf([0, 1, 2]), 0),
  };
}
