import type { Catalogue } from '../catalogue.js';
import { compress } from './compress.js';
import { localSteps } from './local-steps.js';
import { momentum } from './momentum.js';
import { saga } from './saga.js';
import type { TransformRecord } from './types.js';

/** They apply in this order, after those of plugins. */
export const builtInTransforms = [saga, momentum, localSteps, compress];

export const transformNamed = (name: string, catalogue: Catalogue) =>
  builtInTransforms.find((it) => it.name === name) ??
  (catalogue.transforms.get(name) as TransformRecord);
