/** Turns what a run's agents reported into its part of the result. */
import type { CameraPath } from '../formats/agent-data/some-rows.js';
import { lastIteration } from '../core/agent/settings.js';
import { isStream } from '../core/experiment/types.js';
import { arcTest } from '../core/graph/directed.js';
import { COUNTER } from '../core/measurement/measurement.js';
import type { AgentResult, LinkResult, Localization, RunEvent, RunResult } from '../core/result.js';
import { scheduleIn } from '../core/schedule/phases.js';
import { steadyState } from '../core/statistics/steady-state.js';
import { compressionOf } from '../core/transforms/compress.js';
import { listOf, mean } from '../core/vector.js';
import { absenceEventsOf, absencesOf, isUndisturbed } from './absence.js';
import { asynchronousEventsOf, trafficOnLink } from './asynchrony.js';
import { concluded } from './conclusion.js';
import { ranOutOfTime } from './endings.js';
import type { Findings } from './findings.js';
import { withinFit } from './fit.js';
import type { RunPlan } from './plan.js';
import type { Run } from './run.js';
import { curvesOf, cycleOf, fieldsOf, measuredOf } from './run-curves.js';
import { notesOn } from './run-notes.js';
import { withStanding, asReported } from './run-views.js';
import { classesOf } from './table-model.js';
import { linkUseOf, trafficOf } from './traffic.js';

/** Gives the mean over the agents that each sample covers, or undefined if an earlier release began the run. */
function samplesUsedOf({ history, plan, hasIntervals }: Run): number[] | undefined {
  let most = 0;
  const used = history.samples.map(({ counters, lives }) => {
    const agents = (hasIntervals ? lives!.filter((life) => life >= 0) : plan.graph.agents).length;
    // An agent that was absent has read less, and its return must not turn the axis back.
    if (agents > 0) most = Math.max(most, counters[COUNTER.rowsRead] / agents);
    return most;
  });
  return Number.isNaN(most) ? undefined : used;
}

function standingOf(run: Run, cycle: number): RunResult['standing'] {
  const { msd, centroidError, disagreement, distanceToTruth, bands } = fieldsOf(run, cycle);
  const curves = curvesOf(run);
  return {
    msd,
    centroidError,
    disagreement,
    distanceToTruth,
    bands: bands && { msd: bands.msd },
    curves,
  };
}

/** What each agent has made. Under a timeout, those that run in rounds skip some, so there is no one count. */
function iterationsByAgent(run: Run, stoppedAt: Findings['stoppedAt']): (number | undefined)[] {
  if (run.settings.times) return run.history.made;
  return run.neighbourhoods.map((_, k) =>
    run.hasIntervals
      ? undefined
      : (stoppedAt?.[k].iteration ?? (run.endedBy === 'budget' ? run.ends[k].made : run.reached)),
  );
}

function samplesOf(run: Run, findings: Findings) {
  const { history, settings } = run;
  const { comparison, status } = findings;
  const { predicted, noPrediction } =
    findings.predicted && run.hasIntervals && !isUndisturbed(run)
      ? {
          predicted: undefined,
          noPrediction: 'the exact recursion needs every link, and some were given up',
        }
      : findings;
  const count = history.samples.length;
  const iterations = settings.samples.slice(0, count);
  const cycle = cycleOf(run, status === 'completed');
  const fields = fieldsOf(run, cycle, comparison);
  // Bursts of an unstable step can look level, though their mean has no bound.
  const settles = fields.msd && status === 'completed' && !run.plan.unstable;
  const msd = measuredOf(run, 'msd');
  return {
    iterations,
    ...fields,
    elapsedSeconds: history.samples.map(({ counters }) => counters[COUNTER.seconds]),
    samplesUsed: samplesUsedOf(run),
    curves: curvesOf(run),
    standing: history.samples.some(({ standing }) => standing)
      ? standingOf(withStanding(run), cycle)
      : undefined,
    // A lone cycle cannot be told from the transient.
    period: cycle > 1 && 2 * cycle <= run.reached ? cycle : undefined,
    steadyState: settles ? steadyState(msd.iterations, msd.byTrial, cycle) : undefined,
    predictedMsd: predicted?.msd.slice(0, count),
    predictedCentroidError: predicted?.centroidError.slice(0, count),
    predictedDisagreement: predicted?.disagreement.slice(0, count),
    noPrediction,
    ...findings.approximation,
  };
}

function agentsOf(
  run: Run,
  { hosts, comparison, stoppedAt }: Findings,
  classRows?: number[][],
): AgentResult[] {
  const { history, prepared, settings, plan } = run;
  const kept = settings.metrics.filter((name) => plan.catalogue.metric(name).field?.byAgent);
  const columns = kept.map((name) => {
    const values = history.byAgent(name);
    if (name !== 'regret') return values;
    return comparison && run.complete
      ? values?.map((it, k) => it - comparison.byAgent[k])
      : undefined;
  });
  const made = iterationsByAgent(run, stoppedAt);
  return run.neighbourhoods.map(({ name }, k) => {
    const values = kept.map((name, i) => [name, columns[i]?.[k]] as const);
    return {
      name,
      node: hosts?.[k].node ?? null,
      platform: hosts?.[k].platform,
      rows: prepared.summaries?.[k].rows ?? null,
      classRows: classRows?.[k],
      iterations: made[k],
      msd: null,
      ...Object.fromEntries(values.filter(([, value]) => Number.isFinite(value))),
    };
  });
}

/** The simulator gives them at a run's end. Under a timeout, the intervals stand in for an absent node's. */
const hasLinkCounts = ({ links, incarnations, neighbourhoods }: Run) =>
  incarnations
    ? links.length > 0
    : neighbourhoods.every(({ neighbours }, k) => links[k]?.length === neighbours.length);

function linksOf(run: Run, messages: number, bytes: number): LinkResult[] {
  const { links, neighbourhoods, communicates, hasIntervals, settings, plan } = run;
  // Zeros in place of missing counts would pass for measurements.
  if (!communicates || !hasLinkCounts(run)) return [];
  const { edges, arcs, neighbours: around } = plan.graph;
  const leads = arcs ? arcTest(plan.graph) : () => true;
  const { selective } = plan.catalogue.algorithm(plan.algorithm.name);
  const changing = !settings.times && (hasIntervals || scheduleIn(plan.experiment) || selective);
  const uses = hasIntervals ? linkUseOf(run) : links.map((all) => all.map(({ use }) => use));
  return neighbourhoods.flatMap(({ name: from, neighbours }, k) =>
    neighbours.flatMap(({ name: to, index: l }, j) => {
      if (!leads(k, l)) return [];
      const counts = links[k]?.[j];
      const passed = counts?.messages;
      const measuredMs = passed ? counts.heldMs / passed + (counts.transitMs ?? 0) : null;
      const byClock = settings.times && trafficOnLink(run, k, j, measuredMs);
      const own = changing
        ? (uses[k]?.[j]?.sent ?? 0) * settings.exchanges
        : (byClock?.messages ?? messages / (arcs?.length ?? 2 * edges.length));
      return {
        ...{ from, to, askedMs: passed ? counts.askedMs / passed : 0 },
        measuredMs,
        ageMs: byClock?.ageMs,
        ...{ messages: Math.round(own), bytes: Math.round(own * (bytes / messages || 0)) },
        lost: counts?.lost ?? 0,
        inUse: changing ? (uses[l]?.[around[l].indexOf(k)]?.heard ?? 0) : undefined,
      };
    }),
  );
}

function eventsOf(run: Run, elapsed: number[], ended: boolean): RunEvent[] {
  const { horizon, times } = run.settings;
  const seconds = ended ? (elapsed.at(-1) ?? 0) : Math.max(run.seconds, elapsed.at(-1) ?? 0);
  const injected = run.injected(ranOutOfTime(run) ? run.plan.experiment.seconds! : seconds);
  const iteration = lastIteration(run.settings);
  const end: RunEvent = { seconds, iteration, kind: 'input-ended', detail: 'the input ended' };
  const isEarly = times ? run.endedBy === 'snapshots' : iteration < horizon && !run.endedBy;
  const inputEnded = run.complete && run.finals && isEarly && isStream(run.plan.experiment.data);
  const all = [
    ...injected,
    ...run.events,
    ...(run.hasIntervals ? absenceEventsOf(run) : []),
    ...(times ? asynchronousEventsOf(run) : []),
    ...(inputEnded ? [end] : []),
  ];
  return all.sort((a, b) => a.seconds - b.seconds);
}

function localizationOf(
  { neighbourhoods, history, settings }: Run,
  cameraPaths: CameraPath[],
): Localization {
  return {
    target: (settings.truth ?? cameraPaths[0].target)?.slice(0, 2) ?? null,
    agents: neighbourhoods.map(({ name }, k) => ({
      name,
      path: cameraPaths[k].path,
      estimates: history.samples.map(({ positions }) => [positions[2 * k], positions[2 * k + 1]]),
    })),
  };
}

export function runResult(taken: Run, findings: Findings): RunResult {
  const run = asReported(taken);
  const { history, settings, plan, neighbourhoods } = run;
  const { status, reason, comparison, cameraPaths, model, stoppedAt } = findings;
  const finals = stoppedAt ?? (run.complete ? run.finals : undefined);
  const samples = samplesOf(run, findings);
  const traffic = trafficOf(run);
  const classes = classesOf(run.prepared.summaries);
  const [messages = 0, bytes = 0, wireBytes = 0] = Object.values(traffic).map((it) => it.at(-1));
  const share = (part: number, whole: number) => (whole > 0 ? part / whole : 0);
  const used = history.counter('ageCount');
  const rounds =
    settings.samples[history.samples.length - (history.blownUp ? 0 : 1)] *
    neighbourhoods.length *
    settings.trials;
  const losses = settings.regret ? history.byTrial('regret').at(-1) : undefined;
  const measured: RunResult = {
    label: plan.algorithm.label,
    algorithm: plan.algorithm.name,
    parameters: plan.parameters,
    status,
    reason,
    notes: [],
    consensusStep: compressionOf(settings)?.consensusStep,
    asynchronous: settings.times && true,
    unstable: run.plan.unstable || undefined,
    outsideGraph: run.hub && true,
    ...samples,
    bytesSent: traffic.bytes.slice(0, history.samples.length),
    comparator: comparison?.points.map(listOf),
    comparatorResidual: comparison?.residual,
    totalLoss: losses && mean(losses),
    oscillating: settings.domain && history.counter('oscillating') > 0,
    localization: cameraPaths && localizationOf(run, cameraPaths),
    model,
    finalIterates: finals?.map(({ iterate }) => listOf(iterate)) ?? [],
    seconds: samples.elapsedSeconds.at(-1) ?? 0,
    ...{ messages, bytes, wireBytes },
    staleness: {
      mean: share(history.counter('ageSum'), used),
      max: history.counter('ageMax'),
      atBound: share(history.counter('atBound'), used),
    },
    lag: settings.algorithm.feedbackDelay && {
      mean: share(history.counter('lagSum'), rounds),
      max: history.counter('lagMax'),
      repeated: share(history.counter('repeated'), rounds),
    },
    classes: classes?.labels,
    agents: agentsOf(run, findings, classes?.rows),
    links: linksOf(run, messages, bytes),
    events: eventsOf(run, samples.elapsedSeconds, run.over),
    absences: run.incarnations && absencesOf(run),
  };
  const result = concluded(measured, plan.experiment, run.prepared.optimum);
  return withinFit({ ...result, notes: notesOn(run, result, findings) }, run);
}

/** Stands for a run that had not ended when the others were stored. */
export function unfinishedResult({ algorithm, parameters }: RunPlan): RunResult {
  return {
    ...{ label: algorithm.label, algorithm: algorithm.name, parameters, status: 'cancelled' },
    ...{ reason: 'it had not ended when this result was stored', notes: [] },
    ...{ iterations: [], msd: null, centroidError: null, disagreement: null },
    ...{
      elapsedSeconds: [],
      bytesSent: [],
      samplesUsed: [],
      curves: {},
      finalIterates: [],
      seconds: 0,
    },
    ...{ messages: 0, bytes: 0, wireBytes: 0, staleness: { mean: 0, max: 0, atBound: 0 } },
    ...{ agents: [], links: [], events: [] },
  };
}
