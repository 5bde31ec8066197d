/** What a curve can be plotted against, which is also what reaching a target can cost. */
import { asItStood, costsAt, type RunCost } from '../core/metrics/curves.js';
import type { Result, RunResult } from '../core/result.js';
import { extent, formatBytes, formatCount, formatNumber } from './format.js';

export type XAxis = 'iterations' | RunCost;

interface XAxisRecord {
  /** A figure's label. That of time also names the clock. */
  label: string;
  /** It replaces the caption of the quantity. */
  caption?: string;
  /** Its key in a run's `reached`. */
  reached: keyof NonNullable<RunResult['reached']>;
  format(value: number): string;
  /** A value that stands alone, with its unit. */
  phrase(value: number): string;
  /** What a run did that stays at 0, as in "runs that …". */
  atZero?: string;
}

export const X_AXES: Record<XAxis, XAxisRecord> = {
  iterations: {
    label: 'Iteration',
    reached: 'iteration',
    format: formatCount,
    phrase: (value) => `iteration ${formatCount(value)}`,
  },
  seconds: {
    label: 'Time (s)',
    caption: 'Against time, with start-up and evaluating left out.',
    reached: 'seconds',
    format: formatNumber,
    phrase: (value) => `${formatNumber(value)} s`,
    atZero: 'took no time',
  },
  bytes: {
    label: 'Bytes sent',
    caption: 'Against the bytes that all agents have sent for one trial.',
    reached: 'bytes',
    format: formatBytes,
    phrase: formatBytes,
    atZero: 'sent nothing',
  },
  samples: {
    label: 'Samples used per agent',
    caption: "Against the rows that one trial's gradients have read, as a mean over agents.",
    reached: 'samples',
    format: formatCount,
    phrase: (value) => `${formatCount(value)} samples`,
    atZero: 'read no rows',
  },
};

export const X_AXIS_NAMES = Object.keys(X_AXES) as XAxis[];
export const isXAxis = (name: string): name is XAxis => Object.hasOwn(X_AXES, name);

/** The runs, and their experiment where they have only one. */
export type Runs = { runs: readonly RunResult[] } & Partial<Pick<Result, 'experiment'>>;

/** Whether the clock ends or paces any of the runs, so that equal iterations are no fair comparison. */
export const isTimed = ({ experiment, runs }: Runs) =>
  Boolean(experiment?.seconds || experiment?.sweep?.seconds) ||
  runs.some(({ asynchronous }) => asynchronous);

/** When a final value was taken, for a heading. */
export const atTheEnd = (timed?: boolean) => (timed ? 'at the end' : 'at the last iteration');

export const axesFrom = (first: XAxis) => [...new Set([first, ...X_AXIS_NAMES])];

/** The run with the curves that belong on an axis. */
export const seenAgainst = (run: RunResult, x: XAxis) => (x === 'seconds' ? asItStood(run) : run);

/** Undefined where the run did not count them. */
export function xValues(run: RunResult, x: XAxis, iterations = run.iterations) {
  return x === 'iterations' ? iterations : costsAt(run, x, iterations);
}

/** Why the run has no curve against an axis, as in "runs that …". Undefined if it has one. */
export function whyOffAxis(run: RunResult, x: XAxis): string | undefined {
  const values = xValues(run, x);
  if (!values) return `come from a release that did not count ${x}`;
  return values.at(-1) ? undefined : X_AXES[x].atZero;
}

/** The same for several runs, and empty if all have one. */
export const whyAnyOffAxis = (runs: readonly RunResult[], x: XAxis) =>
  [...new Set(runs.flatMap((run) => whyOffAxis(run, x) ?? []))].join(' or ');

/** The sentence for a figure that lacks some of these runs. */
export function leftOutOf(runs: readonly RunResult[], x: XAxis): string | false {
  const why = whyAnyOffAxis(runs, x);
  return why !== '' && `Runs that ${why} are left out.`;
}

/** The name of a figure's file, from that of its quantity. */
export const fileAgainst = (file: string, x: XAxis) => (x === 'iterations' ? file : `${file}-${x}`);

/** Whether some runs read more rows in an iteration than others. */
export function readAtDifferentRates(runs: readonly RunResult[]): boolean {
  const [least, greatest] = extent(
    runs.flatMap(({ samplesUsed, iterations }) =>
      samplesUsed && iterations.length > 1 ? samplesUsed.at(-1)! / iterations.at(-1)! : [],
    ),
  );
  return greatest > 1.01 * least;
}

const compresses = ({ consensusStep }: RunResult) => consensusStep;

/** Where runs compress, their bytes are shown on a logarithmic axis once they are far apart. */
export function hasBytesApart(runs: readonly RunResult[]): boolean {
  const rates = runs.flatMap(({ bytes, iterations }) =>
    bytes > 0 ? bytes / iterations.at(-1)! : [],
  );
  const [least, greatest] = extent(rates);
  return runs.some(compresses) && greatest > 5 * least;
}

/** Timed runs are about their seconds, and others that compress are about their bytes. */
export function firstAxisOf(runs: readonly RunResult[], timed?: boolean): XAxis {
  const takesTime = (run: RunResult) => run.status === 'running' || !whyOffAxis(run, 'seconds');
  if (timed && runs.some(takesTime)) return 'seconds';
  return runs.some(compresses) ? 'bytes' : 'iterations';
}
