import type { Catalogue } from '../catalogue.js';
import { InputError } from '../errors.js';
import { traitsOf } from '../objectives/traits.js';
import { checkAlgorithms } from './check-algorithms.js';
import { checkCurves } from './check-curves.js';
import { resolveData } from './check-data.js';
import { checkSize } from './check-size.js';
import { checkLength } from './length.js';
import { parseWith } from '../schema/explain.js';
import { experimentSchema } from './schema.js';
import { isWeightsPath } from '../graph/schema.js';
import { isStream, type Experiment } from './types.js';

const schemas = new WeakMap<Catalogue, ReturnType<typeof experimentSchema>>();

/** Whoever reads the experiment's file reads these too, so no path here is ever opened. */
function refuseUnreadFiles({ topology, weights, network }: Experiment): void {
  const unread = {
    'topology.path': topology.kind === 'file',
    'topology.positions': topology.kind === 'geometric' && typeof topology.positions === 'string',
    weights: isWeightsPath(weights),
    'network.delay.path': network.delay.kind === 'file',
  };
  const field = Object.entries(unread).find(([, named]) => named)?.[0];
  if (!field) return;
  throw new InputError(
    'the orchestrator reads no files of its own. Upload this one beside the experiment, or use ' +
      '`peergrad run FILE --url URL`, which sends its contents.',
    field,
  );
}

function checkWarmUp({ warmUp, data }: Experiment): void {
  if (warmUp === 'always' && isStream(data))
    throw new InputError(
      'cannot be always on a live stream, which has no rows to spare.',
      'warmUp',
    );
}

/** Validates all that needs neither the graph nor the data, and fills in the defaults. */
export function parseExperiment(input: unknown, catalogue: Catalogue): Experiment {
  if (!schemas.has(catalogue)) schemas.set(catalogue, experimentSchema(catalogue));
  const experiment = parseWith(schemas.get(catalogue)!, input) as Experiment;
  refuseUnreadFiles(experiment);
  const [data, start] = [{ ...experiment.data }, experiment.start];
  experiment.start ??= traitsOf(catalogue.cost(experiment.cost.kind)).drawsStart ? 'random' : 0;
  checkLength(experiment);
  resolveData(experiment, catalogue);
  checkAlgorithms(experiment, catalogue);
  checkCurves(experiment, catalogue);
  checkSize(experiment, catalogue);
  checkWarmUp(experiment);
  // Some defaults follow from other fields, so each swept run derives its own.
  const swept = (paths: RegExp) => Object.keys(experiment.sweep ?? {}).some((it) => paths.test(it));
  return {
    ...experiment,
    ...(swept(/^(data\.|cost)/) && { data }),
    ...(swept(/^cost(\.kind)?$/) && { start }),
  };
}
