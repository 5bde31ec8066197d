/** The comparator x* of every trial, and what it would have lost. */
import type { MaybeYield } from '../core/maybe-yield.js';
import { findComparator } from '../core/solvers/comparator.js';
import type { Backend } from './backend.js';
import { oracleOf } from './optimum.js';
import type { Run } from './run.js';
import { gammasOf } from './settings.js';

export interface Comparison {
  /** The first trial's. */
  points: Float64Array[];
  residual: number;
  /** For each trial, the losses of x* up to each sample, summed over agents. */
  losses: Float64Array[];
  /** For each agent, over the whole run, as a mean over trials. */
  byAgent: number[];
}

/** Runs with the same key meet the same delayed losses under the same constraints. */
export function comparisonKey({ plan, settings, prepared }: Run): string {
  const { topology, proximity, domain } = plan.experiment;
  const { samples, trials, batch, algorithm } = settings;
  return JSON.stringify([
    prepared.setup,
    topology,
    proximity,
    domain,
    samples,
    trials,
    batch,
    algorithm.feedbackDelay,
  ]);
}

export async function compare(
  run: Run,
  backend: Backend,
  maybeYield: MaybeYield,
): Promise<Comparison> {
  const { settings, plan } = run;
  const { setup, dimension } = run.prepared;
  const { edges, agents } = plan.graph;
  const gamma = gammasOf(plan);
  const problem = {
    dimension,
    agents: agents.length,
    quadratic: plan.catalogue.cost(setup.cost.kind).quadratic ?? false,
    edges,
    gammas: edges.map(([k, l]) => gamma(k, l)!),
    domain: plan.experiment.domain,
  };
  const comparison: Comparison = {
    points: [],
    residual: 0,
    losses: [],
    byAgent: agents.map(() => 0),
  };
  for (let trial = 0; trial < settings.trials; trial++) {
    const delayed = { settings, trial };
    const { points, residual } = await findComparator(
      oracleOf(backend, setup, delayed),
      problem,
      maybeYield,
    );
    const losses = new Float64Array(settings.samples.length);
    (await backend.ask(setup, { kind: 'cumulative', delayed }, points)).forEach(
      ({ vectors: [own] }, k) => {
        own.forEach((loss, i) => (losses[i] += loss));
        comparison.byAgent[k] += own.at(-1)! / settings.trials;
      },
    );
    comparison.losses.push(losses);
    comparison.residual = Math.max(comparison.residual, residual);
    if (trial === 0) comparison.points = points;
  }
  return comparison;
}
