/** The reports of the MSD, the regret and the other curves, as data. */
import { asItStood, COST_LISTS, costsAt, type RunCost } from '../core/metrics/curves.js';
import type { Curve, Result, RunResult } from '../core/result.js';
import { runsCsv, type Columns } from './csv.js';
import { decibels } from './format.js';
import { averageRegret } from './quantities.js';

export const REPORT_KINDS = ['msd', 'regret', 'curves'] as const;
export type ReportKind = (typeof REPORT_KINDS)[number];

const hasCurve = (run: RunResult, kind: ReportKind) => Object.keys(run[kind] ?? {}).length > 0;

/** Undefined where the report applies. */
export function whyNoReport(result: Result, kind: ReportKind): string | undefined {
  const { runs, experiment } = result;
  if (runs.some((run) => hasCurve(run, kind))) return undefined;
  const stopped = runs.find((run) => run.reason)?.reason;
  const because = stopped ? `: ${stopped}` : '.';
  if (kind === 'curves')
    return 'There is no report of curves, because none was evaluated or logged. Set `evaluate.points`.';
  if (kind === 'msd') {
    return runs.some((run) => run.iterations.length > 0) || experiment.data.kind === 'stream'
      ? "There is no MSD report, because this experiment has no optimum w° to measure from. A live stream never has one, and otherwise the result's notes say why."
      : `There is no MSD report, because no run has been measured${because}`;
  }
  const online = experiment.algorithms.some((algorithm) => algorithm.feedbackDelay);
  if (online && experiment.proximity && !runs.some((run) => run.status === 'completed')) {
    return `There is no regret report, because no run has reached its last iteration${because}`;
  }
  return (
    'There is no regret report for this experiment. It needs `proximity`, such as ' +
    '{ gamma: 0.1 }, a `domain`, and `saddle-point` or `online-gradient` among `algorithms`.'
  );
}

/** The measured part of the MSD report, with all agents as they stood at each time. */
function standingMsdOf(run: RunResult) {
  if (!run.standing) return undefined;
  const { msd, msdDb, band, centroidError, disagreement } = msdOf(asItStood(run));
  return { msd, msdDb, band, centroidError, disagreement };
}

function standingCurveOf({ standing }: RunResult, name: string) {
  if (!standing || !Object.hasOwn(standing.curves, name)) return undefined;
  const { mean, low, high } = standing.curves[name];
  return { mean, low, high };
}

function msdOf(run: RunResult) {
  return {
    msd: run.msd,
    msdDb: run.msd?.map(decibels),
    band: run.bands?.msd,
    steadyState: run.steadyState,
    centroidError: run.centroidError,
    disagreement: run.disagreement,
    predictedMsd: run.predictedMsd,
    predictedCentroidError: run.predictedCentroidError,
    predictedDisagreement: run.predictedDisagreement,
    noPrediction: run.noPrediction,
  };
}

function regretOf(run: RunResult) {
  return {
    regret: run.regret,
    averageRegret: averageRegret(run),
    discrepancy: run.discrepancy,
    bands: run.bands && { regret: run.bands.regret, discrepancy: run.bands.discrepancy },
    localRegrets: run.agents.map(({ name, regret }) => ({ agent: name, regret: regret ?? null })),
    comparator: run.comparator,
    comparatorResidual: run.comparatorResidual,
    totalLoss: run.totalLoss,
    oscillating: run.oscillating,
    staleness: run.staleness,
    lag: run.lag,
  };
}

/** The run's lists of what it had spent, at some of its sampled iterations. */
const costListsAt = (run: RunResult, iterations: number[]) =>
  Object.fromEntries(
    Object.entries(COST_LISTS).map(([cost, list]) => [
      list,
      costsAt(run, cost as RunCost, iterations),
    ]),
  );

/** Each curve comes with the costs at its own iterations. */
const curvesOf = (run: RunResult) =>
  Object.entries(run.curves ?? {}).map(
    ([name, curve]) =>
      [
        name,
        { ...curve, ...costListsAt(run, curve.iterations), standing: standingCurveOf(run, name) },
      ] as const,
  );

const PARTS = {
  msd: (run: RunResult) => ({ ...msdOf(run), standing: standingMsdOf(run) }),
  regret: regretOf,
  curves: (run: RunResult) => ({ curves: Object.fromEntries(curvesOf(run)), reached: run.reached }),
};

/** The runs that have the report's curve. `run` is the place in the result's `runs`. */
export function reportJson(result: Result, kind: ReportKind): unknown {
  const runs = result.runs.flatMap((run, index) => {
    if (!hasCurve(run, kind)) return [];
    const { label, algorithm, parameters, status, reason, notes, outsideGraph } = run;
    return {
      ...{ run: index, label, algorithm, parameters, status, reason, notes, outsideGraph },
      asynchronous: run.asynchronous,
      iterations: run.iterations,
      ...costListsAt(run, run.iterations),
      ...PARTS[kind](run),
    };
  });
  const growth = kind === 'regret' ? result.growth : undefined;
  return { report: kind, name: result.experiment.name, engine: result.engine, runs, growth };
}

const COLUMNS: Record<'msd' | 'regret', (run: RunResult) => Columns> = {
  msd(run) {
    const { msd, msdDb, band, steadyState, noPrediction, ...parts } = msdOf(run);
    return { msd, msdDb, msdLow: band?.low, msdHigh: band?.high, ...parts };
  },
  regret: (run) => ({
    regret: run.regret,
    regretLow: run.bands?.regret?.low,
    regretHigh: run.bands?.regret?.high,
    averageRegret: averageRegret(run),
    discrepancy: run.discrepancy,
    discrepancyLow: run.bands?.discrepancy?.low,
    discrepancyHigh: run.bands?.discrepancy?.high,
  }),
};

/** `samplesUsed` comes after the values, so that the other columns keep the places that scripts know. */
function rowsAt(run: RunResult, iterations: number[], values: Columns): Columns {
  const { samplesUsed, ...costs } = costListsAt(run, iterations);
  return { iteration: iterations, ...costs, ...values, samplesUsed };
}

function standingMsdColumns(run: RunResult): Columns {
  const { msd, msdDb, band, centroidError, disagreement } = standingMsdOf(run) ?? {};
  return {
    ...{ standingMsd: msd, standingMsdDb: msdDb },
    ...{ standingMsdLow: band?.low, standingMsdHigh: band?.high },
    ...{ standingCentroidError: centroidError, standingDisagreement: disagreement },
  };
}

/** A row for each point of each curve, since they have iterations of their own. */
function curveRows(run: RunResult): Columns {
  const curves = Object.entries(run.curves ?? {});
  const column = (of: (name: string, curve: Curve) => Curve['mean'] | undefined) =>
    curves.flatMap(([name, curve]) => {
      const values = of(name, curve);
      return curve.iterations.map((_, i) => values?.[i]);
    });
  type Part = 'mean' | 'low' | 'high';
  const own = (key: Part) => column((_, curve) => curve[key]);
  const standing = (key: Part) => column((name) => standingCurveOf(run, name)?.[key]);
  const iterations = curves.flatMap(([, curve]) => curve.iterations);
  return {
    curve: curves.flatMap(([name, curve]) => curve.iterations.map(() => name)),
    ...rowsAt(run, iterations, { mean: own('mean'), low: own('low'), high: own('high') }),
    standingMean: standing('mean'),
    standingLow: standing('low'),
    standingHigh: standing('high'),
  };
}

/** A row for each run and sampled iteration. */
export function reportCsv(result: Result, kind: ReportKind): string {
  return runsCsv(result, (run) => {
    if (!hasCurve(run, kind)) return undefined;
    if (kind === 'curves') return curveRows(run);
    const columns = rowsAt(run, run.iterations, COLUMNS[kind](run));
    return kind === 'msd' ? { ...columns, ...standingMsdColumns(run) } : columns;
  });
}
