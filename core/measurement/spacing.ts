import { optionsOf } from '../agent/lateness.js';
import type { Catalogue } from '../catalogue.js';
import type { RunSpec } from '../experiment/sweep.js';
import { isFile, isLinearModel } from '../experiment/types.js';
import { scheduleIn } from '../schedule/phases.js';
import type { Spacing } from './sampling.js';

/** Round iterations are easier to look up, but serve only a run that is known to do the same in every iteration. */
export function spacingOf(
  run: Pick<RunSpec, 'experiment' | 'algorithm'> & { catalogue: Catalogue },
): Spacing {
  const { experiment, algorithm, catalogue } = run;
  const { data } = experiment;
  const uniform =
    (isLinearModel(data) || (isFile(data) && data.order === 'random')) &&
    !catalogue.isPlugged('algorithm', algorithm.name) &&
    !scheduleIn(experiment) &&
    Object.keys(optionsOf(algorithm, catalogue)).length === 0;
  return uniform ? 'even' : 'scattered';
}
