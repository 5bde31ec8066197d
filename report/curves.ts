/** The MSD and regret reports as data. */
import type { Result, RunResult } from '../core/result.js';
import { runsCsv, type Columns } from './csv.js';
import { decibels } from './format.js';
import { averageRegret } from './quantities.js';

export type ReportKind = 'msd' | 'regret';
export const REPORT_KINDS: readonly ReportKind[] = ['msd', 'regret'];

const hasCurve = (run: RunResult, kind: ReportKind) => Boolean(run[kind]?.length);

/** Undefined where the report applies. */
export function whyNoReport(result: Result, kind: ReportKind): string | undefined {
  const { runs, experiment } = result;
  if (runs.some((run) => hasCurve(run, kind))) return undefined;
  const stopped = runs.find((run) => run.reason)?.reason;
  const because = stopped ? `: ${stopped}` : '.';
  if (kind === 'msd') {
    return runs.some((run) => run.iterations.length > 0) || experiment.data.kind === 'stream'
      ? 'There is no MSD report, because this experiment has no optimum w° to measure from. ' +
          'Set `data.kind` to `file` or to generated data that does not drift, such as `linear-model`.'
      : `There is no MSD report, because no run has been measured${because}`;
  }
  const online = experiment.algorithms.some((algorithm) => algorithm.feedbackDelay);
  if (online && experiment.proximity && !runs.some((run) => run.status === 'completed')) {
    return `There is no regret report, because no run has reached its last iteration${because}`;
  }
  return (
    'There is no regret report for this experiment. It needs `proximity`, such as ' +
    '{ gamma: 0.1 }, a `domain`, and `saddle-point` or `online-gradient` among `algorithms`, ' +
    'on generated data or a file.'
  );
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

/** The runs that have the report's curve. `run` is the place in the result's `runs`. */
export function reportJson(result: Result, kind: ReportKind): unknown {
  const runs = result.runs.flatMap((run, index) => {
    if (!hasCurve(run, kind)) return [];
    const { label, algorithm, parameters, status, reason, notes, outsideGraph } = run;
    const { iterations, elapsedSeconds, bytesSent } = run;
    return {
      ...{ run: index, label, algorithm, parameters, status, reason, notes, outsideGraph },
      ...{ iterations, elapsedSeconds, bytesSent },
      ...(kind === 'msd' ? msdOf(run) : regretOf(run)),
    };
  });
  const growth = kind === 'regret' ? result.growth : undefined;
  return { report: kind, name: result.experiment.name, engine: result.engine, runs, growth };
}

const COLUMNS: Record<ReportKind, (run: RunResult) => Columns> = {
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

/** A row for each run and sampled iteration. */
export function reportCsv(result: Result, kind: ReportKind): string {
  return runsCsv(result, (run) => {
    if (!hasCurve(run, kind)) return undefined;
    const { iterations, elapsedSeconds, bytesSent } = run;
    return { iteration: iterations, elapsedSeconds, bytesSent, ...COLUMNS[kind](run) };
  });
}
