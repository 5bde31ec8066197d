import { largestAge, largestLag } from '../../core/run-options.js';
import { isStream } from '../../core/experiment/types.js';
import { transformNamed } from '../../core/transforms/index.js';
import { partsOf } from '../../runner/plan.js';
import type { Run } from '../../runner/run.js';

/** This bounds all agents' iterates, since WebAssembly's memory must hold a message of several such vectors. */
const MOST_NUMBERS = 2 ** 24;

/** Whether all agents can run as one block: they differ only in their data, and meet only in `mix` and `push`. */
export function canStack({ settings, neighbourhoods, plan }: Run): boolean {
  const { algorithm, transforms, trials, dimension, regret } = settings;
  const { catalogue, experiment } = plan;
  const parts = [
    catalogue.algorithm(algorithm.name),
    ...transforms.map(({ name }) => transformNamed(name, catalogue)),
  ];
  // A failure in a plugin's cost, source or metric must name its agent.
  const plugged = partsOf(plan).some(
    (it) => /^(cost|source|metric) /.test(it) && it in catalogue.digests,
  );
  const late = largestAge(algorithm) > 0 || largestLag(algorithm) > 0 || algorithm.asynchronous;
  return (
    parts.every(({ stacks }) => stacks) &&
    neighbourhoods.every(({ role, phases }) => role === 'peer' && !phases) &&
    neighbourhoods.length * trials * dimension <= MOST_NUMBERS &&
    !(
      plugged ||
      late ||
      regret ||
      isStream(experiment.data) ||
      catalogue.cost(experiment.cost.kind).localizes
    )
  );
}
