/** Turns what a run's agents reported into its part of the result. */
import { lastIteration } from '../core/agent/settings.js';
import { isLinearModel } from '../core/experiment/types.js';
import { COUNTER } from '../core/metrics/measurement.js';
import { confidence, steadyState } from '../core/metrics/statistics.js';
import { mean } from '../core/metrics/tally.js';
import type { AgentResult, Band, LinkResult, Localization } from '../core/result.js';
import type { RunEvent, RunResult } from '../core/result.js';
import { listOf } from '../core/vector.js';
import type { Flight } from '../runtime/queries.js';
import type { Findings } from './findings.js';
import type { Run } from './run.js';
import { notesOn } from './run-notes.js';
import type { Subject } from './study.js';

function bandOf(byTrial: Float64Array[], floor = -Infinity): Band {
  const intervals = byTrial.map(confidence);
  return {
    low: intervals.map(({ low }) => Math.max(floor, low)),
    high: intervals.map(({ high }) => high),
  };
}

function curvesOf(run: Run, findings: Findings) {
  const { tally, settings } = run;
  const { comparison, predicted } = findings;
  const count = tally.samples.length;
  const iterations = settings.samples.slice(0, count);
  const msd = run.prepared.optimum && tally.byTrial('msd');
  const discrepancy = settings.regret ? tally.byTrial('discrepancy') : undefined;
  const regret =
    comparison &&
    tally
      .byTrial('loss')
      .map((losses, i) => losses.map((loss, trial) => loss - comparison.losses[trial][i]));
  // Bursts of an unstable step can look level, though their mean has no bound.
  const settles = findings.status === 'completed' && !run.subject.unstable;
  const distances = tally.byTrial('distance').map(mean);
  const bands = {
    msd: msd && bandOf(msd, 0),
    regret: regret && bandOf(regret),
    discrepancy: discrepancy && bandOf(discrepancy, 0),
  };
  // A local model is the goal only of an agent that need not agree with the others.
  const sought = settings.truth || settings.regret || !isLinearModel(run.subject.experiment.data);
  return {
    iterations,
    msd: msd?.map(mean) ?? null,
    centroidError: msd && settings.vectors ? tally.byTrial('centroidError').map(mean) : null,
    disagreement: settings.vectors ? tally.byTrial('disagreement').map(mean) : null,
    elapsedSeconds: tally.samples.map(({ counters }) => counters[COUNTER.seconds]),
    bytesSent: tally.samples.map(({ counters }) => counters[COUNTER.bytes]),
    bands: settings.trials > 1 ? bands : undefined,
    steadyState: msd && settles ? steadyState(iterations, msd) : undefined,
    predictedMsd: predicted?.msd.slice(0, count),
    predictedCentroidError: predicted?.centroidError.slice(0, count),
    predictedDisagreement: predicted?.disagreement.slice(0, count),
    noPrediction: findings.noPrediction,
    regret: regret?.map(mean),
    discrepancy: discrepancy?.map(mean),
    distanceToTruth: sought && distances.some(Boolean) ? distances : undefined,
  };
}

function agentsOf(run: Run, { hosts, comparison }: Findings, truth: boolean): AgentResult[] {
  const { tally, prepared } = run;
  const errors = prepared.optimum && tally.byAgent('error');
  const losses = comparison && run.complete ? tally.byAgent('loss') : undefined;
  const distances = truth ? tally.byAgent('distance') : undefined;
  return run.seats.map(({ name }, k) => ({
    name,
    node: hosts?.[k].node ?? null,
    platform: hosts?.[k].platform,
    rows: prepared.surveys?.[k].rows ?? null,
    msd: errors?.[k] ?? null,
    regret: losses && losses[k] - comparison!.byAgent[k],
    distanceToTruth: distances?.[k],
  }));
}

function linksOf({ links, seats, tally, linked }: Run): LinkResult[] {
  // Every link carries the same messages.
  const directions = seats.reduce((sum, { neighbours }) => sum + neighbours.length, 0);
  const [messages, bytes] = [
    tally.counter('messages') / directions,
    tally.counter('bytes') / directions,
  ];
  return (linked ? seats : []).flatMap(({ name: from, neighbours }, k) =>
    neighbours.map(({ name: to }, j) => {
      const counts = links[k]?.[j];
      const passed = counts?.messages;
      const askedMs = passed ? counts.askedMs / passed : 0;
      const measuredMs = passed ? counts.heldMs / passed + (counts.transitMs ?? 0) : null;
      return { from, to, askedMs, measuredMs, messages, bytes, lost: counts?.lost ?? 0 };
    }),
  );
}

function eventsOf(run: Run, elapsed: number[], ended: boolean): RunEvent[] {
  const { horizon } = run.settings;
  const seconds = ended ? (elapsed.at(-1) ?? 0) : Math.max(run.seconds, elapsed.at(-1) ?? 0);
  const injected = run.injected(seconds);
  const iteration = lastIteration(run.settings);
  const end: RunEvent = { seconds, iteration, kind: 'input-ended', detail: 'the input ended' };
  const all = [
    ...injected,
    ...run.events,
    ...(run.complete && run.finals && iteration < horizon ? [end] : []),
  ];
  return all.sort((a, b) => a.seconds - b.seconds);
}

function localizationOf({ seats, tally, settings }: Run, flights: Flight[]): Localization {
  return {
    target: (settings.truth ?? flights[0].target)?.slice(0, 2) ?? null,
    agents: seats.map(({ name }, k) => ({
      name,
      path: flights[k].path,
      estimates: tally.samples.map(({ positions }) => [positions[2 * k], positions[2 * k + 1]]),
    })),
  };
}

export function runResult(run: Run, findings: Findings): RunResult {
  const { tally, settings, subject, seats } = run;
  const { status, reason, comparison, flights, model, stoppedAt } = findings;
  const finals = stoppedAt ?? (run.complete ? run.finals : undefined);
  const curves = curvesOf(run, findings);
  const share = (part: number, whole: number) => (whole > 0 ? part / whole : 0);
  const used = tally.counter('ageCount');
  const rounds =
    settings.samples[tally.samples.length - (tally.blownUp ? 0 : 1)] *
    seats.length *
    settings.trials;
  const losses = settings.regret ? tally.byTrial('loss').at(-1) : undefined;
  const result: RunResult = {
    label: subject.algorithm.label,
    algorithm: subject.algorithm.name,
    parameters: subject.parameters,
    status,
    reason,
    notes: [],
    outsideGraph: run.hub || undefined,
    ...curves,
    comparator: comparison?.points.map(listOf),
    comparatorResidual: comparison?.residual,
    totalLoss: losses && mean(losses),
    oscillating: settings.domain && tally.counter('swinging') > 0,
    localization: flights && localizationOf(run, flights),
    model,
    finalIterates: finals?.map(({ iterate }) => listOf(iterate)) ?? [],
    seconds: curves.elapsedSeconds.at(-1) ?? 0,
    messages: tally.counter('messages'),
    bytes: tally.counter('bytes'),
    wireBytes: tally.counter('wireBytes'),
    staleness: {
      mean: share(tally.counter('ageSum'), used),
      max: tally.counter('ageMax'),
      atBound: share(tally.counter('atBound'), used),
    },
    lag: settings.algorithm.feedbackDelay && {
      mean: share(tally.counter('lagSum'), rounds),
      max: tally.counter('lagMax'),
      repeated: share(tally.counter('repeated'), rounds),
    },
    agents: agentsOf(run, findings, curves.distanceToTruth !== undefined),
    links: linksOf(run),
    events: eventsOf(run, curves.elapsedSeconds, run.over),
  };
  return { ...result, notes: notesOn(run, result, findings) };
}

/** Stands for a run that had not ended when the others were stored. */
export function unfinishedResult({ algorithm, parameters }: Subject): RunResult {
  return {
    ...{ label: algorithm.label, algorithm: algorithm.name, parameters, status: 'cancelled' },
    ...{ reason: 'it had not ended when this result was stored', notes: [] },
    ...{ iterations: [], msd: null, centroidError: null, disagreement: null },
    ...{ elapsedSeconds: [], bytesSent: [], finalIterates: [], seconds: 0 },
    ...{ messages: 0, bytes: 0, wireBytes: 0, staleness: { mean: 0, max: 0, atBound: 0 } },
    ...{ agents: [], links: [], events: [] },
  };
}
