import type { Growth, RunResult } from '../result.js';
import { listed } from '../text.js';
import { mean } from '../vector.js';

const horizon = (run: RunResult) => Number(run.parameters.iterations);
const at = (runs: RunResult[]) => `at T = ${listed(runs.map(horizon))}`;

/** The least-squares slope of log y against log x. */
function exponent(xs: number[], ys: number[]): number {
  const centre = mean(xs.map(Math.log));
  const offsets = xs.map((x) => Math.log(x) - centre);
  return mean(offsets.map((x, i) => x * Math.log(ys[i]))) / mean(offsets.map((x) => x * x));
}

function whyNoFit(runs: RunResult[]): string | undefined {
  const unfinished = runs.find((run) => run.status !== 'completed');
  if (unfinished) return `the run ${at([unfinished])} did not complete (${unfinished.status})`;
  const oscillating = runs.filter((run) => run.oscillating);
  if (oscillating.length > 0) return `the iterates oscillate ${at(oscillating)}`;
  return new Set(runs.map(horizon)).size < 2 ? 'it takes two or more values of T' : undefined;
}

function fit(runs: RunResult[], parameters: Growth['parameters']): Growth {
  const iterations = runs.map(horizon);
  const obstacle = whyNoFit(runs);
  const notes = obstacle ? [`No exponent is fitted: ${obstacle}.`] : [];
  const exponentOf = (curve: 'regret' | 'discrepancy') => {
    if (obstacle) return null;
    const final = (run: RunResult) => run[curve]?.at(-1) ?? 0;
    const unfit = runs.filter((run) => !(final(run) > 0));
    if (unfit.length === 0) return exponent(iterations, runs.map(final));
    notes.push(`The ${curve} has no exponent: it is not positive ${at(unfit)}.`);
    return null;
  };
  return {
    label: runs[0].label,
    parameters,
    iterations,
    regretExponent: exponentOf('regret'),
    discrepancyExponent: exponentOf('discrepancy'),
    ...(notes.length > 0 && { note: notes.join(' ') }),
  };
}

/** Growth exponents across runs that differ only in T, for the algorithms that report regret. */
export function fitGrowth(runs: RunResult[]): Growth[] {
  const groups = new Map<string, { runs: RunResult[]; parameters: Growth['parameters'] }>();
  for (const run of runs) {
    const { iterations, ...parameters } = run.parameters;
    if (iterations === undefined) continue;
    const key = JSON.stringify([run.label, parameters]);
    if (!groups.has(key)) groups.set(key, { runs: [], parameters });
    groups.get(key)!.runs.push(run);
  }
  const byHorizon = (a: RunResult, b: RunResult) => horizon(a) - horizon(b);
  return [...groups.values()]
    .filter((group) => group.runs.some((run) => run.regret ?? run.discrepancy))
    .map((group) => fit(group.runs.sort(byHorizon), group.parameters));
}
