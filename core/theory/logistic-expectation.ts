import type { AgentModel } from '../data/linear-model.js';
import { exp, log1p } from '../math.js';
import type { Evaluation } from '../solvers/types.js';
import { dot } from '../vector.js';

const ROOT_TWO_PI = Math.sqrt(2 * Math.PI);
const density = (z: number) => exp(-0.5 * z * z) / ROOT_TWO_PI;

/** At u ≥ 0: softplus(u) − u, and the sigmoid's slope. Both fade like exp(−u). */
function logisticAt(u: number) {
  const tail = exp(-u);
  return { excess: log1p(tail), slope: tail / ((1 + tail) * (1 + tail)) };
}

// The trapezoid rule on x = exp(t − exp(−t)) integrates over x > 0 to rounding; 2 counts x < 0.
const SPACING = 0.1;
const rule = Array.from({ length: 76 }, (_, i) => {
  const t = (i - 36) * SPACING;
  const x = exp(t - exp(-t));
  const weight = 2 * SPACING * x * (1 + exp(-t));
  return { x, weight, density: density(x), logistic: logisticAt(x) };
});

/** For u = deviation × z, z standard normal: E softplus(u), E σ′(u) and E z² σ′(u). */
function moments(deviation: number) {
  // The rule follows whichever is narrower, the Gaussian or the sigmoid's slope.
  const narrow = deviation <= 1;
  let [softplus, across, along] = [deviation / ROOT_TWO_PI, 0, 0];
  for (const node of rule) {
    const z = narrow ? node.x : node.x / deviation;
    if (z > 10) break;
    const weight = node.weight * (narrow ? node.density : density(z) / deviation);
    const { excess, slope } = narrow ? logisticAt(deviation * z) : node.logistic;
    softplus += weight * excess;
    across += weight * slope;
    along += weight * slope * z * z;
  }
  return { softplus, across, along };
}

/**
 * The expected logistic loss, without l2, for y = sign(hᵀmodel + v). With u = hᵀw the loss is
 * softplus(u) − u [y = 1], and Stein's lemma makes the second term's expectation linear in w.
 */
export function expectedLogistic(
  data: AgentModel,
  model: Float64Array,
): (w: Float64Array, hessian: boolean) => Evaluation {
  const variance = data.regressorVariance;
  const m = model.length;
  const spread = Math.sqrt(variance * dot(model, 0, model, 0, m) + data.noiseVariance);
  const pull = spread > 0 ? variance / (ROOT_TWO_PI * spread) : 0;
  return (w, withHessian) => {
    const squared = dot(w, 0, w, 0, m);
    const { softplus, across, along } = moments(Math.sqrt(variance * squared));
    const value = softplus - pull * dot(model, 0, w, 0, m);
    const gradient = new Float64Array(m);
    for (let i = 0; i < m; i++) gradient[i] = variance * across * w[i] - pull * model[i];
    if (!withHessian) return { value, gradient };
    const hessian = new Float64Array(m * m);
    const radial = squared > 0 ? (variance * (along - across)) / squared : 0;
    for (let i = 0; i < m; i++) {
      for (let j = 0; j < m; j++) hessian[i * m + j] = radial * (w[i] * w[j]);
      hessian[i * m + i] += variance * across;
    }
    return { value, gradient, hessian };
  };
}
