// Models as a user would write them, from `x` and `y` alone.
import { written } from './processes.js';

const SOURCE = `
const scoresOf = (w, x, r, { features, classes }) =>
  Array.from({ length: classes }, (_, c) => {
    let sum = 0;
    for (let i = 0; i < features; i++) sum += w[c * features + i] * x[r * features + i];
    return sum;
  });

const softmax = {
  description: '', target: 'classes', linear: true, convex: true, rowGradients: true,
  shiftInvariant: true, needsEveryClass: true,
  init: ({ features, classes }) => ({ size: features * classes, features, classes }),
  lossAndGradient(w, { count, x, y }, gradient, state) {
    const { features } = state;
    let loss = 0;
    for (let r = 0; r < count; r++) {
      const odds = scoresOf(w, x, r, state).map(Math.exp);
      const total = odds.reduce((a, b) => a + b);
      loss -= Math.log(odds[y[r]] / total) / count;
      odds.forEach((it, c) => {
        const slope = (it / total - (c === y[r])) / count;
        for (let i = 0; i < features; i++) gradient[c * features + i] += slope * x[r * features + i];
      });
    }
    return loss;
  },
  predict(w, { count, x }, out, state) {
    for (let r = 0; r < count; r++) out.set(scoresOf(w, x, r, state), r * state.classes);
  },
};

const squares = {
  description: '', target: 'number', linear: true, rowGradients: true,
  init: ({ features }) => ({ size: features, features, classes: 1 }),
  lossAndGradient(w, { count, x, y }, gradient, state) {
    let loss = 0;
    for (let r = 0; r < count; r++) {
      const error = scoresOf(w, x, r, state)[0] - y[r];
      loss += (error * error) / 2 / count;
      for (let i = 0; i < w.length; i++) gradient[i] += (error * x[r * w.length + i]) / count;
    }
    return loss;
  },
  predict: softmax.predict,
};
`;

/** Options with a plugin whose cost `mine` is `softmax` or `squares`, with the keys in `changes` and without those in `without`. */
export function ownModel(base, changes = '', without = []) {
  const source = `${SOURCE}
const mine = { ...${base}, name: 'mine', ${changes} };
for (const key of ${JSON.stringify(without)}) delete mine[key];
export default { costs: [mine] };`;
  return { plugins: [written('mine.js', source)] };
}
