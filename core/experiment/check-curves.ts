/** Whether an experiment can have the curves that it asks for. */
import { hasRegret } from '../run-options.js';
import type { Catalogue } from '../catalogue.js';
import { nonSmoothTerm } from '../data/problem.js';
import { traitsOf } from '../objectives/traits.js';
import { InputError } from '../errors.js';
import type { MetricNeed } from '../metrics/types.js';
import { listed, suggestion } from '../text.js';
import { driftOf, isFile, isStream, type Experiment } from './types.js';

const DEFAULT_POINTS = 20;

const hasTestRows = ({ data }: Experiment) =>
  (isFile(data) && data.holdout > 0) || ((isFile(data) || isStream(data)) && data.test);

/** What each need takes, where that is known before any data is read. */
export function lacking(
  experiment: Experiment,
  catalogue: Catalogue,
): Partial<Record<MetricNeed, string | false>> {
  const { data, algorithms } = experiment;
  const cost = catalogue.cost(experiment.cost.kind);
  const l1 = Boolean(experiment.cost.l1);
  const term = nonSmoothTerm(experiment.cost, catalogue);
  const untested = !hasTestRows(experiment) && 'test rows: set data.test or data.holdout';
  const unvalidated =
    !(isFile(data) && data.validation) && 'validation rows: set data.validation for a file';
  const notOn = (numbers: boolean, instead: string) =>
    'target' in cost &&
    (cost.target === 'number') !== numbers &&
    `a cost on ${numbers ? 'numbers' : 'classes'}. This one has ${instead}`;
  return {
    optimum:
      (isStream(data) ||
        experiment.optimum === 'never' ||
        cost.convex === false ||
        traitsOf(cost).proximal) &&
      'a w°, and this experiment has none',
    truth: (isFile(data) || isStream(data)) && !experiment.truth && 'the field truth',
    regret:
      !algorithms.some((it) => hasRegret(experiment, it, catalogue)) &&
      'proximity and an online algorithm',
    cost:
      (isStream(data) && 'a fixed cost, and a live stream has none') ||
      (driftOf(data) > 0 && 'a fixed cost, and this one drifts'),
    smooth: term && `a smooth cost, and this one has ${term}`,
    l1: !l1 && 'cost.l1',
    timeout: !algorithms.some((it) => it.neighbourTimeoutMs) && 'neighbourTimeoutMs',
    testClasses: untested || notOn(false, 'testRmse'),
    testNumbers: untested || notOn(true, 'testAccuracy'),
    validationClasses: unvalidated || notOn(false, 'validationRmse'),
    validationNumbers: unvalidated || notOn(true, 'validationAccuracy'),
  };
}

/** How often the curves that need data are evaluated, unless that is too much work. */
export function pointsOf(
  experiment: Experiment,
  catalogue: Catalogue,
  hasOptimum = experiment.optimum !== 'never',
): number {
  const { evaluate, data, target } = experiment;
  if (driftOf(data) > 0) return 0;
  const asked = [...catalogue.metrics.values()].some(
    ({ name, evaluate }) =>
      evaluate && (name === target?.curve || catalogue.isPlugged('metric', name)),
  );
  return (
    evaluate?.points ??
    (isFile(data) || hasTestRows(experiment) || asked || !hasOptimum ? DEFAULT_POINTS : 0)
  );
}

export function checkCurves(experiment: Experiment, catalogue: Catalogue): void {
  const { target, algorithms, evaluate, data } = experiment;
  if (evaluate?.points && driftOf(data) > 0)
    throw new InputError('needs a fixed cost, and this one drifts.', 'evaluate.points');
  if (!target) return;
  const { curve, below, above } = target;
  if ((below === undefined) === (above === undefined))
    throw new InputError('give below or above, and not both.', 'target');
  const metric = catalogue.metrics.get(curve);
  const refusal = (detail: string) => new InputError(detail, 'target.curve');
  if (!metric) {
    // What a plugin logs is known only once it runs.
    if (algorithms.some(({ name }) => catalogue.isPlugged('algorithm', name))) return;
    const known = [...catalogue.metrics.keys()];
    throw refusal(
      `there is no such curve. There are ${listed(known, 30)}.${suggestion(curve, known)}`,
    );
  }
  const lacks = lacking(experiment, catalogue);
  const unmet = metric.needs?.map((need) => lacks[need]).find(Boolean);
  if (unmet) throw refusal(`${curve} needs ${unmet}.`);
  if (metric.evaluate && pointsOf(experiment, catalogue) === 0)
    throw refusal(`${curve} is not evaluated, since evaluate.points is 0.`);
  const [field, level] = below === undefined ? ['target.above', above!] : ['target.below', below];
  if (metric.scale === 'db' && level < 0)
    throw new InputError('is linear, not in dB: write 1.0e-6 for −60 dB.', field);
  const [least, most] = metric.range ?? [-Infinity, Infinity];
  if (level < least || level > most)
    throw new InputError(
      `${curve} is ${most < Infinity ? `from ${least} to ${most}` : `at least ${least}`}.`,
      field,
    );
}
