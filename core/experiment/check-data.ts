import type { Catalogue } from '../catalogue.js';
import { costOf, shapeOf } from '../data/problem.js';
import { InputError } from '../errors.js';
import { traitsOf } from '../objectives/traits.js';
import type { Cost } from '../objectives/types.js';
import { counted } from '../text.js';
import { resolveTableData } from '../data/table-defaults.js';
import { driftOf, isFile, isLinearModel, isStream, valuesOf } from './types.js';
import type { Experiment, LinearModelData } from './types.js';

function resolveModels(data: LinearModelData): void {
  const dimension = data.dimension ?? data.models?.[0]?.length;
  if (!dimension)
    throw new InputError('is missing: give the number of unknowns.', 'data.dimension');
  data.dimension = dimension;
  const odd = data.models?.findIndex((model) => model.length !== dimension) ?? -1;
  if (odd >= 0)
    throw new InputError(`must have ${counted(dimension, 'number')}.`, `data.models.${odd}`);
}

function checkDrift({ cost, batch, algorithms }: Experiment, catalogue: Catalogue): void {
  if (cost.l1)
    throw new InputError(
      'needs a cost with no l1, under which w° moves with the models.',
      'data.drift',
    );
  if (!costOf({ cost }, catalogue).squaredError)
    throw new InputError(
      `needs the least-squares cost: under ${cost.kind}, it is not known where w° moves.`,
      'data.drift',
    );
  if (batch === 'full' && algorithms.some(({ feedbackDelay }) => feedbackDelay))
    throw new InputError(
      "needs rows for an online algorithm's losses, not batch: full.",
      'data.drift',
    );
}

/** M, where it is known before any file is read. */
export function generatedDimension(
  { cost, data }: Experiment,
  catalogue: Catalogue,
): number | undefined {
  if (isFile(data) || isStream(data)) return undefined;
  return shapeOf({ cost, data }, catalogue).dimension;
}

/** Refuses the fields that need what the cost does not have. */
function checkCost(cost: Cost, { cost: { kind, l1 }, data, truth, start }: Experiment): void {
  const { comparable, drawsStart, proximal } = traitsOf(cost);
  if ('target' in cost && cost.target === 'classes' && !isFile(data))
    throw new InputError(
      `the ${kind} cost needs a file, whose classes are known before the run, and not ${data.kind} data.`,
      'cost.kind',
    );
  if (truth && !comparable)
    throw new InputError(
      `is for a model with one coefficient for each column, not ${kind}.`,
      'truth',
    );
  if (start === 'random' && !drawsStart)
    throw new InputError(
      `random is for a cost that draws its own start, as mlp does, and ${kind} has none.`,
      'start',
    );
  if (proximal && l1)
    throw new InputError(
      `does not go with the ${kind} cost, which has a proximal step of its own.`,
      'cost.l1',
    );
}

/** Fills in the data's defaults, and checks that the cost can read it. */
export function resolveData(experiment: Experiment, catalogue: Catalogue): void {
  const { data } = experiment;
  const cost = catalogue.cost(experiment.cost.kind);
  checkCost(cost, experiment);
  if (isStream(data)) {
    if (experiment.trials > 1) throw new InputError('a live stream has one trial.', 'trials');
    if (experiment.start === 'local')
      throw new InputError('a live stream has no fixed cost, so no local minimizer.', 'start');
    if (experiment.batch === 'full') {
      throw new InputError('a live stream has no full batch: give a number of rows.', 'batch');
    }
  }
  if (isFile(data) || isStream(data)) {
    experiment.data = resolveTableData(data, cost);
    return;
  }
  if (isLinearModel(data)) resolveModels(data);
  if (driftOf(data) > 0) checkDrift(experiment, catalogue);
  const { dimension, width } = catalogue.source(data.kind).shape(valuesOf(data));
  const fits =
    'layouts' in cost
      ? cost.layouts.some((it) => it.dimension === dimension && it.columns.length === width)
      : width === dimension + 1;
  if (!fits) {
    throw new InputError(`the ${cost.name} cost cannot read ${data.kind} data.`, 'cost.kind');
  }
  if (data.kind === 'uav' && (data.target as number[]).length < dimension) {
    throw new InputError(`must have ${counted(dimension, 'number')}.`, 'data.target');
  }
}
