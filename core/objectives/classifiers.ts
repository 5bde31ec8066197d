/** `softmax` and `mlp`. Both are networks that end in a softmax layer, and the first has no other. */
import { exp } from '../math.js';
import { defineModel, dot, type DataShape, type Model, type Parameters } from '../plugin.js';
import { addTwiceScaled } from '../vector.js';
import { biasesOf, drawWeights, layersOf } from './layers.js';
import { KERNEL_PRICE, NeuralNetwork } from './network.js';

function networkOf(shape: DataShape, hidden: number[]) {
  const layers = layersOf(shape, [...hidden, shape.classes]);
  const network = new NeuralNetwork(layers);
  return { size: network.dimension, biases: biasesOf(layers), layers, network };
}

type State = ReturnType<typeof networkOf>;

const classifier = {
  target: 'classes',
  rowGradients: true,
  lossAndGradient: (w, { rows, places }, gradient, { network }) =>
    network.pass(w, rows, places, gradient),
  loss: (w, { rows, places }, { network }) => network.pass(w, rows, places),
  predict: (w, { rows, places }, out, { network }) => network.predict(w, rows, places, out),
  inPlace: {
    price: KERNEL_PRICE,
    work: (rows, { network }) => network.work(rows),
    descend: (w, { rows, places }, scale, { network }) => network.descend(w, rows, places, scale),
  },
} satisfies Partial<Model<Parameters, State>>;

function probabilities(w: Float64Array, row: Float64Array, { layers }: State): Float64Array {
  const [{ units, span }] = layers;
  const scores = new Float64Array(units).map((_, c) => dot(row, 0, w, c * span, span));
  const highest = Math.max(...scores);
  const odds = scores.map((score) => exp(score - highest));
  const total = odds.reduce((a, b) => a + b);
  return odds.map((it) => it / total);
}

export const softmax = defineModel({
  ...classifier,
  name: 'softmax',
  description: '−log softmax(W h)_y, over any number of classes',
  convex: true,
  linear: true,
  shiftInvariant: true,
  needsEveryClass: true,
  init: (shape) => networkOf(shape, []),
  slopes(w, row, out, state) {
    out.set(probabilities(w, row, state));
    out[row[row.length - 1]]--;
  },
  /** A row's Hessian is (diag p − p pᵀ) ⊗ h hᵀ. */
  addHessian(w, batch, out, state) {
    const [{ units, span }] = state.layers;
    for (let r = 0; r < batch.count; r++) {
      const row = batch.row(r);
      const p = probabilities(w, row, state);
      for (let c = 0, to = 0; c < units; c++)
        for (let i = 0; i < span; i++)
          for (let d = 0; d < units; d++, to += span) {
            const scale = p[c] * (Number(c === d) - p[d]) * row[i];
            if (scale !== 0) addTwiceScaled(out, to, 1, scale, row, 0, span);
          }
    }
  },
});

export const mlp = defineModel({
  ...classifier,
  name: 'mlp',
  description: 'ReLU layers of the sizes in `hidden`, and then a softmax layer',
  parameters: {
    hidden: {
      type: 'integers',
      min: 1,
      max: 100_000,
      description: 'The units of each ReLU layer.',
    },
  },
  convex: false,
  init: (shape, { hidden }) => networkOf(shape, hidden),
  start: (w, random, { layers }) => drawWeights(w, layers, random),
});
