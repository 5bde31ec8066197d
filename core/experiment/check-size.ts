import { exchangesOf, largestAge, largestLag } from '../run-options.js';
import type { Catalogue } from '../catalogue.js';
import { topologySize } from '../graph/size.js';
import { givenTransforms } from '../transforms/active.js';
import { generatedDimension } from './check-data.js';
import { horizonOf } from './length.js';
import { LIMITS, within } from '../limits.js';
import { isModel } from '../objectives/traits.js';
import type { Cost } from '../objectives/types.js';
import type { Experiment } from './types.js';

/** The field to change if M is too large. A model's parameters that are whole numbers are taken for its sizes. */
function sizeField(cost: Cost): string {
  if (!isModel(cost)) return 'data.dimension';
  if (cost.linear) return 'data';
  const sizes = Object.entries(cost.parameters ?? {}).filter(
    ([, { type }]) => type === 'integer' || type === 'integers',
  );
  return sizes.length === 1 ? `cost.${sizes[0][0]}` : 'cost';
}

export function checkWork(
  experiment: Experiment,
  dimension: number,
  iterations: number,
  field: string,
) {
  const { topology, trials, batch } = experiment;
  const each = topologySize(topology).agents * trials * dimension * (batch === 'full' ? 1 : batch);
  within(each * iterations, LIMITS.work, 'agents × trials × dimension × batch × iterations', field);
}

/** The limits on products. A file's M, and the numbers in its rows, are given once they are known. */
export function checkSize(
  experiment: Experiment,
  catalogue: Catalogue,
  dimension = generatedDimension(experiment, catalogue) ?? 1,
  width = dimension,
): void {
  const { trials, seconds } = experiment;
  const { agents, edges } = topologySize(experiment.topology);
  const batch = experiment.batch === 'full' ? 1 : experiment.batch;
  const vector = trials * dimension;
  within(agents, LIMITS.agents, 'the number of agents', 'topology');
  within(edges, LIMITS.edges, 'the number of edges', 'topology');
  const source = sizeField(catalogue.cost(experiment.cost.kind));
  within(dimension, LIMITS.dimension, 'the dimension', source);
  within(vector, LIMITS.vector, 'trials × dimension', 'trials');
  within(agents * trials, LIMITS.streams, 'agents × trials', 'trials');
  // A budget bounds the work of real nodes, and a simulation checks its own.
  if (experiment.iterations) checkWork(experiment, dimension, experiment.iterations, 'iterations');
  experiment.algorithms.forEach((spec, i) => {
    const field = `algorithms.${i}`;
    const exchanges = exchangesOf(experiment, spec, catalogue);
    const copies = givenTransforms(spec, catalogue).filter(
      ({ transform }) => transform.codec,
    ).length;
    const messages = (2 * largestAge(spec) + 2 + copies) * exchanges;
    const own =
      6 + messages + (largestLag(spec) + 1) * (1 + batch * Math.min(1, width / dimension));
    const held = vector * (agents * own + 2 * edges * messages);
    const what =
      'the count of numbers that agents hold (trials × dimension × messages and batches)';
    within(held, LIMITS.memory, what, field);
    if (spec.maxStaleness > 0 && !seconds) {
      const entries = 2 * edges * horizonOf(experiment) * exchanges;
      within(entries, LIMITS.record, 'the count of messages in a stale run', field);
    }
  });
}
