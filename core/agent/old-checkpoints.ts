/** Checkpoints of versions 1 and 2 had most vectors by position, and not by name. */
import { migrateCounters } from '../measurement/measurement.js';
import { largestAge } from '../run-options.js';
import { bytesOf, numbersOf } from '../vector.js';
import { roundOf, type RunSettings } from './settings.js';
import { leavesOf, type Saved, type StateTree } from './state.js';

const ORDER = [
  /^view\/(w|history|oscillation)/,
  /^gradients\/estimator/,
  /^transforms/,
  /^gradients\/(samples|delays|lags|late|missed|drift)/,
  /^delivery\/lateness/,
  /^recorder/,
  /^delivery\/use/,
  /^algorithm/,
];

const RENAMED: [RegExp, string][] = [
  [/^extraBatches$/, 'gradients/extraBatches'],
  [/^(random|sharedRandom)$/, 'view/streams/$1'],
  [/^log /, 'logs/'],
  [/^pushed /, 'delivery/sums/'],
  [/^public copies /, 'delivery/codec/'],
];

/** `state` is that of a new agent of the same run, and `degree` counts its neighbours. */
export function upgradeCheckpoint(
  { parts, named }: { parts: Uint8Array[]; named: Saved },
  iteration: number,
  { settings, state, degree }: { settings: RunSettings; state: StateTree; degree: number },
): Saved {
  const saved: Saved = { 'gradients/extraBatches': new Uint8Array(8) };
  const paths = leavesOf(state).map(([path]) => path);
  const positional = ORDER.flatMap((pattern) => paths.filter((path) => pattern.test(path)));
  positional.forEach((path, i) => (saved[path] = parts[i]));
  const counters = migrateCounters(numbersOf(saved['recorder/counters']), settings.trials);
  saved['recorder/counters'] = bytesOf(counters);
  for (const [name, bytes] of Object.entries(named)) {
    const rule = RENAMED.find(([pattern]) => pattern.test(name));
    if (rule) saved[name.replace(...rule)] = bytes;
  }
  // Then came the last messages, to each neighbour in turn.
  const sent = largestAge(settings.algorithm) > 0 ? parts.slice(positional.length) : [];
  const first = roundOf(settings, iteration) * settings.exchanges - sent.length / degree;
  sent.forEach(
    (bytes, i) => (saved[`sent/${i % degree}/${first + Math.floor(i / degree)}`] = bytes),
  );
  return saved;
}
