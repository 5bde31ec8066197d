import { hasRegret } from '../run-options.js';
import type { Catalogue } from '../catalogue.js';
import { nonSmoothTerm } from '../data/problem.js';
import { InputError } from '../errors.js';
import type { AlgorithmSpec, Experiment } from './types.js';

/** Whether a plugin's algorithm takes a proximal step may show only when it runs. */
function checkProximal(
  spec: AlgorithmSpec,
  field: string,
  experiment: Experiment,
  catalogue: Catalogue,
) {
  const term = nonSmoothTerm(experiment.cost, catalogue);
  if (!term) return;
  const { name, accepts } = catalogue.algorithm(spec.name);
  if (!(accepts?.l1 ?? catalogue.isPlugged('algorithm', name))) {
    const able = [...catalogue.algorithms.values()].filter((it) => it.accepts?.l1);
    throw new InputError(
      `${name} has no proximal step, so it cannot take ${term === 'l1' ? 'cost.l1' : `a cost with ${term}`}. These can: ${able.map((it) => it.name).join(', ')}.`,
      `${field}.name`,
    );
  }
  if (hasRegret(experiment, spec, catalogue))
    throw new InputError(`regret needs a smooth cost, and this one has ${term}.`, 'proximity');
}

function checkDomain(spec: AlgorithmSpec, field: string, catalogue: Catalogue) {
  const { name, accepts, requires } = catalogue.algorithm(spec.name);
  const { ignoreDomain, force } = spec;
  if (ignoreDomain && requires?.domain)
    throw new InputError(`${name} needs the domain: ${requires.domain}.`, `${field}.ignoreDomain`);
  if (accepts?.domain || ignoreDomain || force) return;
  const able = [...catalogue.algorithms.values()].filter((it) => it.accepts?.domain);
  const own = catalogue.isPlugged('algorithm', name)
    ? ' If it calls agent.project, declare accepts: { domain: true } in it.'
    : '';
  throw new InputError(
    `${name} does not project, so it cannot keep to the domain. These can: ${able.map((it) => it.name).join(', ')}.${own} ` +
      'To run it without the domain, give it ignoreDomain: true.',
    `${field}.name`,
  );
}

function checkOne(
  spec: AlgorithmSpec,
  field: string,
  experiment: Experiment,
  catalogue: Catalogue,
) {
  const { requires, on } = catalogue.algorithm(spec.name);
  const refuse = (key: string, detail: string) => new InputError(detail, `${field}.${key}`);
  checkProximal(spec, field, experiment, catalogue);
  if (experiment.domain) checkDomain(spec, field, catalogue);
  if (on && !spec.asynchronous)
    throw refuse('asynchronous', `must be true: ${spec.name} acts whenever a message arrives.`);
  if (spec.linkDelay && spec.maxStaleness > 0) {
    throw refuse('linkDelay', 'give maxStaleness or linkDelay, not both.');
  }
  for (const key of ['proximity', 'domain'] as const) {
    if (requires?.[key] && !experiment[key]) {
      throw new InputError(`is missing, and ${spec.name} needs it: ${requires[key]}.`, key);
    }
  }
}

export function checkAlgorithms(experiment: Experiment, catalogue: Catalogue): void {
  const labels = new Set<string>();
  experiment.algorithms.forEach((spec, i) => {
    if (labels.has(spec.label)) {
      const detail = `two algorithms are called "${spec.label}". Give each its own label.`;
      throw new InputError(detail, `algorithms.${i}.label`);
    }
    labels.add(spec.label);
    checkOne(spec, `algorithms.${i}`, experiment, catalogue);
  });
}
