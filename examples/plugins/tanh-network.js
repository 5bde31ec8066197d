// A model on whole batches: regression by one hidden layer of tanh units, under the squared error.
import { defineModel, dot, exp } from 'peergrad/plugin';

// Unlike Math.tanh, this has the same bits on every engine.
const tanh = (x) => 1 - 2 / (exp(2 * x) + 1);

/** The prediction for the row that starts at `at` in x. It leaves the units' values in `hidden`. */
function forward(w, x, at, { features, output, hidden }) {
  for (let u = 0; u < hidden.length; u++) hidden[u] = tanh(dot(x, at, w, u * features, features));
  return dot(hidden, 0, w, output, hidden.length) + w[w.length - 1];
}

const tanhNetwork = defineModel({
  name: 'tanh-network',
  description: '½ (y − vᵀ tanh(W h) − b)²',
  parameters: {
    units: { type: 'integer', default: 8, min: 1, description: 'The hidden units.' },
  },
  target: 'number',
  convex: false,
  rowGradients: true,

  // w holds W unit after unit, then v, and then b.
  init({ features, intercept }, { units }) {
    const output = units * features;
    const size = output + units + 1;
    const intercepts = Array.from(
      { length: intercept ? units : 0 },
      (_, u) => (u + 1) * features - 1,
    );
    const hidden = new Float64Array(units);
    return { size, biases: [...intercepts, size - 1], features, output, hidden };
  },

  start(w, random, { features, output }, { units }) {
    random.normals(w, 0, output, 1 / Math.sqrt(features));
    random.normals(w, output, units, 1 / Math.sqrt(units));
  },

  lossAndGradient(w, { count, x, y }, gradient, state) {
    const { size, features, output, hidden } = state;
    let loss = 0;
    for (let r = 0; r < count; r++) {
      const error = forward(w, x, r * features, state) - y[r];
      const slope = error / count;
      loss += (slope * error) / 2;
      gradient[size - 1] += slope;
      for (let u = 0; u < hidden.length; u++) {
        gradient[output + u] += slope * hidden[u];
        const back = slope * w[output + u] * (1 - hidden[u] * hidden[u]);
        for (let i = 0; i < features; i++) gradient[u * features + i] += back * x[r * features + i];
      }
    }
    return loss;
  },

  predict(w, { count, x }, out, state) {
    for (let r = 0; r < count; r++) out[r] = forward(w, x, r * state.features, state);
  },
});

export default { costs: [tanhNetwork] };
