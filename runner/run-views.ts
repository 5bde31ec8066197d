/** A run's samples as a result shows them, where those differ from the ones that were taken. */
import { isEmpty, type Sample } from '../core/measurement/sample.js';
import type { Run } from './run.js';

/**
 * An asynchronous run, with the agents' mean count as each sample's iteration. A result finds a sample by that,
 * so of those with one count it has the first, or else the one that was evaluated or ends the run.
 */
function byMeanCount(run: Run): Run {
  const { history, settings, complete } = run;
  const evaluated = new Set(settings.evaluated);
  const kept: [number, Sample][] = [];
  history.samples.forEach((sample, i) => {
    if (isEmpty(sample)) return;
    const [place, last] = kept.at(-1) ?? [];
    const replaces =
      (complete && i === history.samples.length - 1) ||
      (evaluated.has(i) && !evaluated.has(place!));
    if (sample.iterations !== last?.iterations) kept.push([i, sample]);
    else if (replaces && kept.length > 1) kept[kept.length - 1] = [i, sample];
  });
  const countsOf = (some: typeof kept) => some.map(([, { iterations }]) => iterations!);
  const next = complete ? [] : [history.blownUp?.iterations ?? Infinity];
  return run.with(
    kept.map(([, sample]) => sample),
    {
      samples: [...countsOf(kept), ...next],
      evaluated: countsOf(kept.filter(([i]) => evaluated.has(i))),
    },
  );
}

/** A stale run, with all agents as they stood at each sample's time. What is summed by round stays so. */
export function withStanding(run: Run): Run {
  const { history, settings, plan } = run;
  const byRound = settings.metrics.filter((name) =>
    plan.catalogue.metric(name).needs?.includes('regret'),
  );
  return run.with(
    history.samples.map((sample) => {
      if (!sample.standing) return sample;
      const values = new Map(sample.standing.values);
      for (const name of byRound) values.set(name, sample.values.get(name)!);
      return { ...sample.standing, values, positions: sample.positions };
    }),
  );
}

export function asReported(run: Run): Run {
  if (run.settings.times) return byMeanCount(run);
  return run.settings.budgetMs ? withStanding(run) : run;
}
