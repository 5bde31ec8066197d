import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../core/errors.js';
import type { RunResult } from '../core/result.js';
import { hasEnded } from '../core/run-status.js';
import { listed, plain } from '../core/text.js';
import { replayLocally } from '../runner/library/replay.js';
import { readResult } from '../runner/library/stored.js';
import { bracketed, byLabel, runName } from '../report/names.js';
import type { Outcome } from '../runner/library/run.js';
import { VERSION } from '../system/package.js';
import { OutputFolder } from './output.js';
import { present } from './present.js';

interface Options {
  out?: string;
  dataDir?: string;
  stateDir?: string;
  plugin?: string[];
  threads?: number;
}

/** What timing or the machine has a part in. All else must be repeated. */
const UNREPEATED = [
  ...['elapsedSeconds', 'seconds', 'links', 'events', 'notes', 'node', 'platform', 'noPrediction'],
  ...['predictedMsd', 'predictedCentroidError', 'predictedDisagreement'],
  // A sweep's runs carry it only where it differs, and the replay takes it from the record.
  'graph',
  'redefined',
];

/** What a run lacks, or has in part, if it was stopped while it was being evaluated. */
const UNEVALUATED = ['status', 'reason', 'curves', 'reached'];

/** Whether the replay has all that the original has, bit for bit. A later release may add more. */
function repeats(original: unknown, replayed: unknown, skipped: string[]): boolean {
  if (typeof original !== 'object' || original === null) return original === replayed;
  if (typeof replayed !== 'object' || replayed === null) return false;
  return Array.isArray(original)
    ? original.length === (replayed as unknown[]).length &&
        original.every((it, i) => repeats(it, replayed[i as never], skipped))
    : differences(original, replayed, skipped).length === 0;
}

const differences = (original: object, replayed: object, skipped: string[]): string[] =>
  Object.entries(original)
    .filter(([key]) => !skipped.includes(key))
    .filter(([key, value]) =>
      key === 'curves'
        ? !curvesRepeat(value, replayed[key as never], skipped)
        : !repeats(value, replayed[key as never], skipped),
    )
    .map(([key]) => key);

/** A curve may have any name, such as "seconds". Its band is in the curve itself. */
const curvesRepeat = (
  original: RunResult['curves'],
  replayed: RunResult['curves'],
  skipped: string[],
) =>
  Object.entries(original ?? {}).every(([name, curve]) =>
    repeats(curve, replayed?.[name], skipped.includes('bands') ? ['low', 'high'] : []),
  );

/** The runs that went as far as they had gone, by their places. One with lives may have been stopped. */
function repeatedRuns({ result, record, recorded }: Outcome) {
  const stoppedAlike = (i: number) =>
    recorded?.runs[i]?.stopped &&
    isDeepStrictEqual(recorded.runs[i].stopped, record.runs[i]?.stopped);
  return [...result.runs.entries()].filter(([i, run]) => hasEnded(run) || stoppedAlike(i));
}

export async function replay(dir: string, options: Options): Promise<void> {
  const { dataDir: folder, stateDir, plugin: plugins, threads, out } = options;
  if (out && existsSync(out) && existsSync(dir) && realpathSync(out) === realpathSync(dir)) {
    throw new InputError('--out would overwrite the recorded run. Choose another folder.');
  }
  const path = join(dir, 'result.json');
  const original = existsSync(path) ? await readResult(path) : undefined;
  const outcome = await present(
    await OutputFolder.open(out, dir),
    (shown) => replayLocally(dir, { ...shown, folder, stateDir, plugins, threads }),
    // Runs that never ended have no record, which is no fault of the replay.
    {
      mustEnd: (outcome) => {
        const repeated = repeatedRuns(outcome).map(([, run]) => run);
        return outcome.result.runs.filter(
          (run) => !repeated.includes(run) && (run.status !== 'cancelled' || repeated.length === 0),
        );
      },
    },
  );
  const { result } = outcome;
  const say = (sentence: string) => void process.stdout.write(`${plain(sentence)}\n`);
  if (!original) return say(`There is no ${path}, so the replay was compared with nothing.`);

  const uncompared = [...new Set(original.runs.flatMap((run) => run.redefined ?? []))];
  const ended = repeatedRuns(outcome);
  const wasStopped = (i: number) => original.runs[i] && !hasEnded(original.runs[i]);
  const differing = ended.flatMap(([i, run]) => {
    // A run has no w° of its own where it shares the result's.
    const { optimum = result.optimum } = run;
    const fields = differences(original.runs[i] ?? { status: null }, { ...run, optimum }, [
      ...UNREPEATED,
      ...(original.runs[i]?.redefined ?? []),
      ...(wasStopped(i) ? UNEVALUATED : []),
    ]);
    return fields.length > 0 ? `${bracketed(runName(byLabel(run)))}: ${listed(fields, 3)}` : [];
  });
  if (differing.length > 0) {
    const { platform, architecture, peergrad } = original.environment ?? {};
    const change =
      peergrad !== VERSION && original.runs.some(({ absences }) => absences)
        ? ' Since 0.2.0, agent.sharedRandom gives a plugin other numbers under neighbourTimeoutMs.'
        : '';
    throw new Error(
      `the replay differs from ${path} in ${differing.slice(0, 4).join('; ')}${differing.length > 4 ? '; and more' : ''}. ` +
        `That was made by peergrad ${peergrad} on ${platform} ${architecture}.${change}`,
    );
  }
  if (ended.length === 0) return;
  const part =
    ended.length < result.runs.length ? ` of ${ended.length} of ${result.runs.length} runs` : '';
  const but =
    uncompared.length > 0
      ? `, apart from ${uncompared.join(', ')}, which an earlier release defined in another way`
      : '';
  say(`The replay${part} equals ${path} bit for bit${but}.`);
  const stopped = ended.filter(([i]) => wasStopped(i)).map(([, run]) => runName(byLabel(run)));
  if (stopped.length > 0)
    say(
      `The curves of ${listed(stopped)} were not compared, since only the replay has them in full.`,
    );
}
