export { leastSquares } from '../../core/objectives/least-squares.ts';
export { logistic } from '../../core/objectives/logistic.ts';

export const maybeYield = () => {};
export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
export const inner = (a, b) => a.reduce((sum, it, i) => sum + it * b[i], 0);
export const distance = (a, b) => Math.hypot(...a.map((it, i) => it - b[i]));

export const huber = {
  loss: (p, y) => (Math.abs(p - y) <= 1 ? (p - y) ** 2 / 2 : Math.abs(p - y) - 0.5),
  slope: (p, y) => Math.max(-1, Math.min(1, p - y)),
  curvature: (p, y) => (Math.abs(p - y) <= 1 ? 1 : 0),
};

/** `shares[k]` is agent k's rows, each its features and then its target. Counts its calls. */
export function oracleOf(cost, shares, l2 = 0) {
  const evaluate = (w, rows, withHessian) => {
    const m = w.length;
    let value = (l2 * inner(w, w)) / 2;
    const gradient = w.map((it) => l2 * it);
    const hessian = withHessian ? new Float64Array(m * m) : undefined;
    for (let i = 0; hessian && i < m; i++) hessian[i * m + i] = l2;
    for (const row of rows) {
      const prediction = inner(w, row);
      const [loss, slope, curvature] = ['loss', 'slope', 'curvature'].map(
        (part) => cost[part](prediction, row[m]) / rows.length,
      );
      value += loss;
      for (let i = 0; i < m; i++) {
        gradient[i] += slope * row[i];
        for (let j = 0; hessian && j < m; j++) hessian[i * m + j] += curvature * row[i] * row[j];
      }
    }
    return { value, gradient, hessian };
  };
  const oracle = async (points, withHessian) => {
    oracle.calls++;
    return points.map((w, k) => evaluate(w, shares[k], withHessian));
  };
  return Object.assign(oracle, { calls: 0 });
}
