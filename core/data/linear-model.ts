import { extended } from '../extended.js';
import type { LinearModelData } from './spec.js';
import { defineSource, dot } from '../plugin.js';
import { Random } from '../random.js';

const variance = (description: string) =>
  ({ type: 'number', default: 1, min: 0, max: 1e12, description }) as const;

/** The stream for what an agent draws once per experiment. */
export const modelStream = (seed: number, index: number) => new Random([seed, 'model', index]);

type Models = Pick<LinearModelData, 'dimension' | 'modelVariance' | 'models'>;

/** The model as one agent has it. */
export type AgentModel = LinearModelData & { noiseVariance: number };

const ofAgent = (value: number | number[], index: number) =>
  typeof value === 'number' ? value : value[index];

export const modelOfAgent = (data: LinearModelData, index: number): AgentModel =>
  extended(data, {
    noiseVariance: ofAgent(data.noiseVariance, index),
  });

/** w_k°: as given, or drawn from N(1, σ_w² I). */
export function localModel(data: Models, index: number, random: Random): number[] {
  const deviation = Math.sqrt(data.modelVariance);
  const draw = () => 1 + deviation * random.normal();
  return data.models?.[index] ?? Array.from({ length: data.dimension }, draw);
}

/** One agent's rows, but for its model. */
export interface GaussianLaw {
  /** The regressors' deviation, and the noise's as a share of that. */
  regressor: number;
  noise: number;
  /** Whether the target is the sign of y. */
  signed: boolean;
}

export const gaussianLaw = (
  {
    regressorVariance,
    noiseVariance,
  }: Pick<LinearModelData, 'regressorVariance' | 'noiseVariance'>,
  { index, target }: { index: number; target: string },
): GaussianLaw => ({
  regressor: Math.sqrt(regressorVariance),
  noise: Math.sqrt(ofAgent(noiseVariance, index) / regressorVariance),
  signed: target === 'class',
});

/** y = hᵀw_k° + v, or its sign for a two-class cost. The schema adds `models`, `drift` and a noise for each agent. */
export const linearModel = defineSource({
  name: 'linear-model',
  description: 'Gaussian regressors and noise around a local model for each agent.',
  parameters: {
    dimension: { type: 'integer', min: 1, description: 'M, the number of unknowns.' },
    regressorVariance: { ...variance('σ_h².'), above: 0 },
    noiseVariance: variance('σ_v².'),
    modelVariance: variance('σ_w²: how unlike the local models are.'),
  },
  shape: ({ dimension }) => ({ dimension, width: dimension + 1 }),
  open(data, { index, random, target }) {
    const truth = localModel(data, index, random);
    const model = Float64Array.from(truth);
    const { regressor, noise, signed } = gaussianLaw(data, { index, target });
    return {
      truth,
      sample(rows, at, _round, random) {
        const n = model.length;
        // The noise is drawn with the regressors, and scaled anew.
        random.normals(rows, at, n + 1, regressor);
        const y = dot(rows, at, model, 0, n) + noise * rows[at + n];
        rows[at + n] = signed ? (y < 0 ? -1 : 1) : y;
      },
    };
  },
});
