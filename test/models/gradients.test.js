// Every cost on every way of keeping rows, against finite differences of its own loss.
import { describe, expect, test } from 'vitest';
import { Catalogue } from '../../core/catalogue.ts';
import { objectiveOf } from '../../core/objectives/build.ts';
import { gradientCovariance } from '../../core/objectives/covariance.ts';
import { Random } from '../../core/random.ts';
import { farthest } from '../support/experiments.js';
import { asCsv, asLibsvm, npy, pictures, sparseRows, times } from '../support/models.js';
import { folderWith, loadFrom } from '../tables/helpers.js';

const catalogue = new Catalogue();
const maybeYield = () => {};
const threeClasses = (y) => (y > 0.7 ? 2 : Number(y > -0.7));
const { images, labels } = pictures(150);
const [some, few] = [sparseRows(150, 6, 3, threeClasses), sparseRows(150, 60, 2, threeClasses)];
const FILES = {
  csv: asCsv(some, 6).text,
  some: asLibsvm(some),
  few: asLibsvm(few),
  x: npy(images, '|u1'),
  y: npy(labels, '<i8'),
};
const DATA = {
  doubles: { path: 'csv', ...asCsv(some, 6).fields },
  'doubles with no intercept': { path: 'csv', ...asCsv(some, 6).fields, intercept: false },
  'centred sparse rows': { path: 'some' },
  'very sparse rows': { path: 'few', standardize: false },
  'very sparse, centred rows': { path: 'few' },
  bytes: { path: 'x', labels: 'y' },
};
const COSTS = [
  { kind: 'least-squares' },
  { kind: 'logistic' },
  { kind: 'softmax' },
  { kind: 'mlp', hidden: [5] },
  { kind: 'mlp', hidden: [9, 1, 4] },
];

async function objectiveOn(fields, spec) {
  const given = {
    ...fields,
    split: 'contiguous',
    weighting: 'rows',
    ...(spec.kind === 'logistic' && { positive: 1 }),
  };
  const agents = ['0', '1', '2', '3'];
  const { plan, parts } = await loadFrom(folderWith(FILES), given, {
    cost: catalogue.cost(spec.kind),
    agents,
  });
  const problem = { cost: { l2: 0.3, ...spec }, data: { kind: 'file' }, agents, table: plan };
  const objective = await objectiveOf(problem, 0, parts[0].training, catalogue, maybeYield);
  const random = new Random(['point']);
  return [objective, new Float64Array(objective.dimension).map(() => 0.3 * random.normal())];
}

const STEP = 1e-6;
async function differences(w, valuesAt) {
  const all = [];
  for (const i of w.keys()) {
    const [up, down] = [
      await valuesAt(w.with(i, w[i] + STEP)),
      await valuesAt(w.with(i, w[i] - STEP)),
    ];
    all.push([...up].map((it, j) => (it - down[j]) / (2 * STEP)));
  }
  return all;
}

describe.each(Object.entries(DATA))('on %s', (_, fields) => {
  test.each(COSTS)('%j', async (spec) => {
    const [objective, w] = await objectiveOn(fields, spec);
    const { dimension: n, data, rowLoss, weight } = objective;
    const at = (point, hessian = false) => objective.evaluate(point, hessian, maybeYield);
    const { gradient, hessian } = await at(w, spec.kind !== 'mlp');
    expect(weight).toBe((4 * 38) / 150);
    expect(
      farthest([...gradient], await differences(w, async (it) => [(await at(it)).value])),
    ).toBeLessThan(1e-7);
    if (hessian)
      expect(
        farthest([...hessian], await differences(w, async (it) => (await at(it)).gradient)),
      ).toBeLessThan(1e-7);

    // A batch of all rows, however it is given, has that gradient. The second of two trials is checked.
    const rows = new Float64Array(data.count * data.width);
    const inOrder = {
      next: 0,
      integer() {
        return this.next++;
      },
    };
    data.draw(rows, 0, 0, 0, data.count, inOrder);
    const size = data.count;
    const picked = objective.stored && [data.drawn, data.drawn];
    for (const batch of [
      { size: 0 },
      { size, rows, rowsAt: () => 0 },
      ...(picked ? [{ size, picked }] : []),
    ]) {
      const out = new Float64Array(2 * n).fill(7);
      objective.gradient(out, Float64Array.of(...w.map(() => 1), ...w), batch);
      expect(farthest([...out.subarray(n)], [...gradient])).toBeLessThan(1e-12);
    }

    // So have the slopes that SAGA keeps, whose spread is the covariance.
    const each = times(size, (r) => {
      const [slopes, out] = [new Float64Array(rowLoss.slopes), new Float64Array(n)];
      rowLoss.takeSlopes(slopes, 0, w, 0, rows, r * data.width);
      rowLoss.addSlopes(out, 0, weight, slopes, rows, r * data.width);
      return out;
    });
    const { biases } = rowLoss;
    const mean = (of) => each.reduce((sum, g) => sum + of(g), 0) / size;
    const means = times(n, (i) => mean((g) => g[i]));
    expect(
      farthest(
        means.map((it, i) => it + (biases.includes(i) ? 0 : 0.3 * w[i])),
        [...gradient],
      ),
    ).toBeLessThan(1e-12);
    const covariance = await gradientCovariance(objective, w, maybeYield);
    const lastRow = times(n, (i) => mean((g) => (g[i] - means[i]) * (g[n - 1] - means[n - 1])));
    expect(farthest([...covariance.subarray(n * (n - 1))], lastRow)).toBeLessThan(1e-10);
  });
});
