/** How a run ends before its last sample: at its budget of time, or with its agents' snapshots of a stream. */
import type { Final, Snapshot } from '../core/agent/protocol.js';
import { hasTimeout } from '../core/agent/settings.js';
import type { Run } from './run.js';
import { hasBudget, samplingOf } from './settings.js';

/** Whether its `seconds` ended a run in rounds. */
export const ranOutOfTime = ({ plan, settings, spacing, endedBy, complete, reached }: Run) =>
  endedBy === 'budget' ||
  (hasBudget(plan) && spacing !== 'open' && complete && reached < settings.horizon);

export function checkBudget({ plan, settings }: Run, iterations: number): void {
  if (iterations > 0) return;
  throw new Error(
    `not one ${settings.times ? 'iteration' : 'round'} ended within its ${plan.experiment.seconds} s. Raise seconds`,
  );
}

/** Makes a run under a budget that of so many iterations, once those are known to fill it. */
export function setLength(run: Run, iterations: number): void {
  checkBudget(run, iterations);
  run.spacing = 'scattered';
  Object.assign(run.settings, samplingOf(run, iterations), { budgetMs: undefined });
}

/** Its budget is used up, so its newest sample is its last. */
export function endWithinBudget(run: Run): void {
  const { settings, history, reached, points } = run;
  checkBudget(run, reached);
  const [first, ...rest] = samplingOf(run, reached).evaluated;
  const between = rest.filter((it) => it < reached);
  run.endedBy = 'budget';
  settings.samples = settings.samples.slice(0, history.samples.length);
  if (points > 0)
    settings.evaluated = [
      first,
      ...between.slice(Math.max(0, between.length + 2 - points)),
      reached,
    ];
}

/** Gives the agents as its last sample has them, if they have gone on since. */
export function atLastSample({ endedBy, ends, latest }: Run, finals: Final[]): Final[] {
  return finals.map((final, k) => {
    if (endedBy === 'snapshots') return { ...final, iterate: latest[k].measurement.iterates! };
    return endedBy === 'budget' ? { ...final, ...ends[k] } : final;
  });
}

/** Adds the sample of those agents' snapshots that `covers` picks. */
function sampleLatest(run: Run, covers: (snapshot: Snapshot) => boolean): void {
  const given = run.neighbourhoods.map((_, k) => {
    const own = run.latest[k];
    if (!own || !covers(own)) return undefined;
    const isEvaluated = run.settings.evaluated.length > 0;
    return { ...own, iterates: isEvaluated ? own.measurement.iterates : undefined };
  });
  run.add(run.aggregator().sample(given));
}

/** Makes all agents' snapshots its last sample, which is called `at` in its `samples`. */
function endWithLatest(run: Run, at: number): void {
  const { settings, history } = run;
  const taken = settings.samples.slice(0, history.samples.length);
  settings.samples = [...taken, at];
  if (settings.evaluated.length > 0)
    settings.evaluated = [...settings.evaluated.filter((it) => taken.includes(it)), at];
  run.endedBy = 'snapshots';
  sampleLatest(run, () => true);
}

/** Ends a run with incarnations where its last agent stopped, once all lack rows or neighbours. */
export function endWithInputs(run: Run): void {
  if (run.settings.times) return endWithLatest(run, run.history.samples.length);
  const last = run.latest.reduce((most, { iteration }) => Math.max(most, iteration), 0);
  run.endAt(last);
  if (!run.over) sampleLatest(run, ({ iteration }) => iteration === last);
}

/** Ends the curves of a run that was stopped with the agents' snapshots, and gives those if they are sound. */
export function stopAtLatest(run: Run): (Final & { iteration: number })[] | undefined {
  const { settings, neighbourhoods, history, reached } = run;
  const latest = neighbourhoods.map((_, k) => run.latest[k]);
  if (!latest.every(Boolean)) return undefined;
  const least = latest.reduce((fewest, it) => Math.min(fewest, it.iteration), Infinity);
  // An asynchronous agent learns from its neighbours, even with no row of its own.
  if (settings.times ? latest.every(({ iteration }) => iteration === 0) : least === 0)
    return undefined;
  if (settings.times) {
    if (!run.over) endWithLatest(run, history.samples.length);
    // Under a timeout the record must have an iteration for each sample that all whom it covers were at.
  } else if (!history.blownUp && least > reached && !hasTimeout(settings))
    endWithLatest(run, least);
  if (history.blownUp) return undefined;
  return latest.map(({ iteration, measurement }) => ({
    iteration,
    iterate: measurement.iterates!,
  }));
}
