import type { MaybeYield } from '../maybe-yield.js';
import { factor, solve } from '../solvers/cholesky.js';
import { biasOf, gradientNoise, lagOf, splitOf, total } from './mean.js';
import type { ModalModel } from './model.js';
import { diagonalPair } from './pair-basis.js';

/** A mode left alone: z ← (pole − dual) z − y, y ← y + dual z, and w = combine z. */
interface Loop {
  combine: number;
  dual: number;
  pole: number;
}

/** Jury's test on x² − (1 + pole − dual) x + pole. With no dual, its root 1 is never excited. */
const decays = ({ pole, dual }: Loop) => Math.abs(pole) < 1 && dual >= 0 && dual < 2 + 2 * pole;

/** Σ_t of the product of two modes' impulse responses: their Lyapunov equation, solved by hand. */
function overlap(f: Loop, g: Loop): number {
  const determinant = f.dual * (1 - g.pole) + g.dual * (1 - f.pole);
  const skew = g.pole * f.dual - f.pole * g.dual;
  // The other covariances, as multiples of that of z with z.
  const zy = determinant && (-g.dual * (f.dual * (1 - g.pole) + skew)) / determinant;
  const yz = determinant && (-f.dual * (g.dual * (1 - f.pole) - skew)) / determinant;
  const yy = (f.pole - 1) * zy + f.pole * g.dual;
  const [a, b] = [f.pole - f.dual, g.pole - g.dual];
  return (f.combine * g.combine) / (1 - a * b + a * zy + b * yz - yy);
}

/** With no step, the starts' mean stays, as does any mode that mixing does not shrink. */
function averagedMsd(model: ModalModel, loops: Loop[]): number | null {
  const keeps = ({ pole, dual }: Loop) => dual === 0 && Math.abs(Math.abs(pole) - 1) < 1e-12;
  if (!loops.every((loop) => keeps(loop) || decays(loop))) return null;
  const left = new Float64Array(model.drives).map((_, i) =>
    Number(i === 0 || (i >= loops.length && keeps(loops[i - loops.length]))),
  );
  return total(biasOf(model, left));
}

/**
 * The limit of the expected MSD, or null if the step is not mean-square stable. Steady noise q
 * leaves the variances H q, which feed back into q. H has no negative entry and is symmetric, so
 * the loop is stable exactly when I − noiseSlope × H is positive definite.
 */
export async function steadyMsd(
  model: ModalModel,
  stepSize: number,
  maybeYield: MaybeYield,
): Promise<number | null> {
  const { modes, basis, noiseSlope } = model;
  const { agents, pairs, products } = basis;
  const pull = stepSize * model.curvature;
  const loops = modes.map((it) => ({ ...it, pole: it.combine * (1 - it.penalty - pull) }));
  if (pull === 0) return model.drift > 0 ? null : averagedMsd(model, loops);
  if (!loops.every(decays)) return null;
  const mean = Float64Array.from(loops, ({ combine, dual, pole }, i) =>
    i === 0 || dual > 0 ? 0 : (combine * pull) / (1 - pole),
  );
  const lag = lagOf(model, stepSize, Infinity);
  const bias = total(biasOf(model, mean)) + lag;
  if (noiseSlope === 0) return bias;

  const gains = new Float64Array(pairs);
  for (let i = 0, pair = 0; i < agents; i++) {
    for (let j = 0; j <= i; j++) gains[pair++] = stepSize * stepSize * overlap(loops[i], loops[j]);
  }
  const feedback = new Float64Array(agents * agents);
  const byPair = new Float64Array(pairs);
  for (let k = 0; k < agents; k++) {
    for (let p = 0; p < pairs; p++) byPair[p] = -noiseSlope * gains[p] * products[k][p];
    feedback.set(basis.toAgents(byPair, k + 1), k * agents);
    feedback[k * agents + k] += 1;
    await maybeYield();
  }
  if ((await factor(feedback, agents, (pivot) => pivot > 0, maybeYield)) < agents) return null;
  basis.toModes(byPair, solve(feedback, gradientNoise(model, mean, lag)));
  return bias + total(splitOf(agents, (i) => gains[diagonalPair(i)] * byPair[diagonalPair(i)]));
}
