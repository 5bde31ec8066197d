/** Which transforms a run has. */
import type { Catalogue } from '../catalogue.js';
import type { AlgorithmSpec } from '../experiment/types.js';
import type { Declared } from '../parameters.js';
import type { RunInput } from '../run-options.js';
import { builtInTransforms, transformNamed } from './index.js';
import type { TransformRecord } from './types.js';

export interface GivenTransform {
  transform: TransformRecord;
  parameters: Declared;
  /** It is written under this key of the algorithm's entry. */
  key: string;
}

/** Gives the transforms that an algorithm's entry turns on, in the order in which they apply. */
export function givenTransforms(spec: AlgorithmSpec, catalogue: Catalogue): GivenTransform[] {
  const given = (spec.transforms ?? []).map((parameters, i): GivenTransform => {
    return {
      transform: transformNamed(parameters.name, catalogue),
      parameters,
      key: `transforms.${i}`,
    };
  });
  for (const transform of builtInTransforms) {
    const { key, parameters: parametersOf } = transform.option;
    const parameters = spec[key] != null && parametersOf(spec[key] as never);
    if (parameters) given.push({ transform, parameters, key });
  }
  return given;
}

/** Gives the transforms that change the run. */
export const activeTransforms = (run: RunInput) =>
  givenTransforms(run.algorithm, run.catalogue).filter(({ transform }) => !transform.isIdle?.(run));

/** The iterations in a round. Schedules and late messages count rounds. */
export const roundLengthOf = (run: RunInput) =>
  activeTransforms(run).reduce(
    (length, { transform, parameters }) => length * (transform.roundLength?.(parameters) ?? 1),
    1,
  );

/** Gives them as the agents are told of them, once M is known. Throws an InputError for one that does not fit. */
export function resolvedTransforms(run: RunInput & { place: number }, dimension: number) {
  return activeTransforms(run).map(({ transform, parameters }) => ({
    name: transform.name,
    ...(transform.resolve?.(parameters, run, dimension) ?? { parameters, notes: [] }),
  }));
}
