/**
 * The steady state of the unified form once each gradient is taken as b_k + H_k (w_k − w°) + noise.
 * That is an approximation for small steps, since the noise is frozen at what it is at w°.
 */
import { matrixSpace } from '../kernels/matrix-space.js';
import type { MaybeYield } from '../maybe-yield.js';
import { dot } from '../vector.js';
import { spectrumOf, type Mode } from './model.js';
import type { TheoryInput } from './scope.js';

/** One agent's cost at w°. Matrices are M × M, row after row. */
export interface AtOptimum {
  gradient: Float64Array;
  hessian: Float64Array;
  /** Of one row's gradient. */
  covariance: Float64Array;
}

/** Each doubles the iterations that are summed. Past 2⁴⁰ of them, rounding would decide. */
const DOUBLINGS = 40;
/** The squared norm of the power of F at which the rest of the sums is left out. */
const FADED = 1e-10;
/** Rows of a product between turns of the event loop. */
const STRIP = 64;

/** The unknowns of the recursion: every agent's w, and its y if there is a dual. */
export function statesOf(input: TheoryInput, dimension: number): number {
  const { modes } = spectrumOf(input);
  return modes.length * dimension * (modes.some(({ dual }) => dual !== 0) ? 2 : 1);
}

/** Writes F, μ² S diag(R_k) Sᵀ and −μ S b, for the state [w − w°; y]. */
function recursionOf(input: TheoryInput, agents: AtOptimum[], stepSize: number, size: number) {
  const { modes, vectors } = spectrumOf(input);
  const [K, M] = [agents.length, agents[0].gradient.length];
  const { batch } = input.experiment;
  const matrixOf = (value: (mode: Mode) => number) =>
    agents.map((_, k) =>
      agents.map((_, l) =>
        modes.reduce((sum, mode, i) => sum + value(mode) * vectors[i][k] * vectors[i][l], 0),
      ),
    );
  const stacked = (value: (mode: Mode) => number) =>
    [...matrixOf((it) => it.combine * value(it)), ...matrixOf((it) => it.dual * value(it))].slice(
      0,
      size / M,
    );
  const [S, kept] = [stacked(() => 1), stacked(({ penalty }) => 1 - penalty)];
  // The part of y outside the range of B² is never excited, and would keep the powers of F from fading.
  const range = matrixOf(({ dual }) => Number(dual !== 0));
  const noise = batch === 'full' ? 0 : (stepSize * stepSize) / batch;
  const [F, P, m] = [size * size, size * size, size].map((it) => new Float64Array(it));
  S.forEach((weights, r) =>
    agents.forEach(({ gradient, hessian, covariance }, k) => {
      for (let i = 0, row = r * M; i < M; i++, row++) {
        m[row] -= stepSize * weights[k] * gradient[i];
        for (let j = 0; j < M; j++)
          F[row * size + k * M + j] = -stepSize * weights[k] * hessian[i * M + j];
        F[row * size + k * M + i] += kept[r][k];
        if (S.length > K) F[row * size + (K + k) * M + i] = (range[r - K]?.[k] ?? 0) - weights[k];
        for (let s = 0; s < S.length; s++) {
          const scale = noise * weights[k] * S[s][k];
          for (let j = 0; j < M; j++) P[row * size + s * M + j] += scale * covariance[i * M + j];
        }
      }
    }),
  );
  return { F, P, m };
}

/** (‖m‖² + tr P) / K over the iterates, where m = F m − μ S b and P = F P Fᵀ + noise. Null if it does not settle. */
export async function linearizedSteadyMsd(
  input: TheoryInput,
  agents: AtOptimum[],
  stepSize: number,
  maybeYield: MaybeYield,
): Promise<number | null> {
  const iterates = agents.length * agents[0].gradient.length;
  const n = statesOf(input, agents[0].gradient.length);
  const first = recursionOf(input, agents, stepSize, n);
  const space = matrixSpace().reserve(4 * n * n);
  const { numbers } = space;
  const [F, P, left, right] = [0, 1, 2, 3].map((i) => i * n * n);
  const addProduct = async (c: number, a: number, b: number) => {
    for (let row = 0; row < n; row += STRIP) {
      space.addProduct(c + row * n, a + row * n, b, Math.min(STRIP, n - row), n, n);
      await maybeYield();
    }
  };
  const multiply = (c: number, a: number, b: number) => (
    numbers.fill(0, c, c + n * n),
    addProduct(c, a, b)
  );
  numbers.set(first.F, F);
  numbers.set(first.P, P);
  let { m } = first;
  for (let i = 0, size; !((size = dot(numbers, F, numbers, F, n * n)) < FADED); i++) {
    if (i === DOUBLINGS || !(size < 1e30)) return null;
    m = m.map((it, row, all) => it + dot(numbers, F + row * n, all, 0, n));
    await multiply(left, F, P);
    space.transpose(right, left, n, n);
    await addProduct(P, F, right);
    await multiply(left, F, F);
    numbers.copyWithin(F, left, left + n * n);
  }
  // Where no mode keeps a bias, what is left of m is only the end of the sum.
  const exact = spectrumOf(input).modes.every(
    (it, i) => i === 0 || it.dual !== 0 || it.combine === 0,
  );
  let sum = exact ? 0 : dot(m, 0, m, 0, iterates);
  for (let i = 0; i < iterates; i++) sum += numbers[P + i * n + i];
  return sum / agents.length;
}
