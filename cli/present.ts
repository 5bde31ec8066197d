import { SingleBar } from 'cli-progress';
import { messageOf } from '../core/errors.js';
import { isStream } from '../core/experiment/types.js';
import { type RunResult } from '../core/result.js';
import { hasEnded } from '../core/run-status.js';
import { plain } from '../core/text.js';
import type { Progress } from '../runner/library/options.js';
import type { CommandOptions, Outcome } from '../runner/library/run.js';
import { summaryText } from '../report/summary.js';
import { stopSignal } from './options.js';
import { isWhole, type OutputFolder } from './output.js';
import { storeOrRescue } from './rescue.js';

/** Storing the runs so far may take one part in this many of the time, however large they grow. */
const STORE_SHARE = 5;

export const warn = (warning: string) => void process.stderr.write(`Warning: ${plain(warning)}\n`);

function duration(seconds: number): string {
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function progressBar() {
  const bar = new SingleBar({
    format: '[{bar}] {percentage}% {detail}{left}',
    barsize: 30,
    stream: process.stderr,
    noTTYOutput: true,
    notTTYSchedule: 2000,
    clearOnComplete: true,
    linewrap: true,
  });
  const show = ({ progress, detail, secondsLeft }: Progress) => {
    const payload = {
      detail: plain(detail),
      left: secondsLeft ? `, ${duration(secondsLeft)} left` : '',
    };
    if (bar.isActive) bar.update(progress, payload);
    else if (progress > 0 || performance.now() > 1500) bar.start(1, progress, payload);
  };
  return { show, stop: () => bar.stop() };
}

/** Stores each run as it ends, so that a kill costs only the one under way. */
function runStorer(output: OutputFolder) {
  let dueMs = 0;
  let timer: NodeJS.Timeout | undefined;
  const store = (sofar: () => Outcome) => {
    clearTimeout(timer);
    const beganMs = performance.now();
    if (beganMs < dueMs) return void (timer = setTimeout(store, dueMs - beganMs, sofar));
    try {
      output.store(sofar());
    } catch (error) {
      warn(`The runs so far are not stored: ${messageOf(error)}`);
    }
    dueMs = beganMs + STORE_SHARE * (performance.now() - beganMs);
  };
  return { store, stop: () => clearTimeout(timer) };
}

/** Shows an experiment's progress, prints its summary, writes its folder and sets the exit status. */
export async function present(
  output: OutputFolder,
  perform: (options: CommandOptions) => Promise<Outcome>,
  { mustEnd = ({ result }: Outcome): RunResult[] => result.runs, summary = summaryText } = {},
): Promise<Outcome> {
  const signal = stopSignal();
  signal.addEventListener('abort', () => (process.exitCode = signal.reason.cause));
  const [bar, storer] = [progressBar(), runStorer(output)];
  const options = {
    signal,
    onProgress: bar.show,
    onWarning: warn,
    onRunEnded: storer.store,
    resume: output.resume,
  };
  const outcome = await perform(options)
    .finally(() => {
      bar.stop();
      storer.stop();
    })
    .catch((error) => {
      output.abandon();
      throw error;
    });
  // First, since the disk may be full.
  process.stdout.write(summary(outcome.result));
  const place = await storeOrRescue(output, outcome, signal, warn);
  const report = await output.finish(outcome, place, warn);
  process.stdout.write(`\nReport: ${plain(report)}\n`);
  const { runs, experiment } = outcome.result;
  const resumable = !outcome.recorded && !isStream(experiment.data) && runs.some(hasEnded);
  if (
    resumable &&
    !isWhole(outcome.result) &&
    (signal.aborted || !mustEnd(outcome).every(hasEnded))
  )
    process.stdout.write(`To go on, give the same command with --out ${plain(output.folder)}\n`);
  const stopped = mustEnd(outcome).find((run) => !hasEnded(run));
  if (stopped && !signal.aborted) {
    process.stderr.write(
      `peergrad: ${plain(`${stopped.label} ${stopped.status}: ${stopped.reason}`)}\n`,
    );
    process.exitCode = 1;
  }
  return outcome;
}
