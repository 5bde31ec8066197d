import type { Spectrum } from '../graph/types.js';
import { mean } from '../vector.js';
import type { ModalModel } from './model.js';
import type { TheoryInput } from './scope.js';
import type { AlgorithmPrediction } from './types.js';

/** Table 2 of Vlaski and Sayed's lecture: the power of λ₂ in each second-order term. */
const POWERS = new Map<string, { noise: number; bias?: number }>([
  ['dgd', { noise: 0, bias: 0 }],
  ['diffusion', { noise: 2, bias: 2 }],
  ['extra', { noise: 0 }],
  ['exact-diffusion', { noise: 1 }],
  ['diging', { noise: 0 }],
  ['next', { noise: 0 }],
  ['aug-dgm', { noise: 2 }],
]);
const FACTORS = ['', ' λ₂', ' λ₂²'];

/** The lecture's quantities, and the terms of its bound for the algorithms that it covers. */
export function lectureTerms(
  { graph, algorithm }: TheoryInput,
  { curvature, noiseFloors, noiseSlope, spread }: ModalModel,
  stepSize: number,
): Pick<AlgorithmPrediction, 'quantities' | 'orders'> {
  if (graph.arcs) return {};
  const { lambda2, lambdaMin, mixingRate } = graph as Spectrum;
  const agents = graph.agents.length;
  // σ² = Σ_k (3 β_k² ‖w_k° − w°‖² + σ_k²) / K².
  const sigmaSquared = (3 * noiseSlope * spread + agents * mean(noiseFloors)) / (agents * agents);
  const heterogeneity = curvature * curvature * spread;
  const quantities = { lambda2, lambdaMin, mixingRate, sigmaSquared, heterogeneity };
  const powers = POWERS.get(algorithm.name);
  if (!powers) return { quantities };

  const gap = 1 - lambda2;
  const second = (power: number, rest: string, value: number) => ({
    term: `μ²${FACTORS[power]} ${rest}`,
    value: stepSize * stepSize * [1, Math.abs(lambda2), lambda2 * lambda2][power] * value,
  });
  const orders = [
    { term: 'μ σ²', value: stepSize * sigmaSquared },
    second(powers.noise, 'K σ² / (1 − λ₂)', (agents * sigmaSquared) / gap),
  ];
  if (powers.bias !== undefined) {
    const bias = heterogeneity / (agents * gap * gap);
    orders.push(second(powers.bias, 'Σ‖∇J_k‖² / (K (1 − λ₂)²)', bias));
  }
  return { quantities, orders };
}
