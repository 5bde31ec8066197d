/** A small experiment on generated data, with any fields replaced. */
export const small = (fields = {}) => ({
  iterations: 100,
  warmUp: 'never',
  topology: { kind: 'ring', agents: 4 },
  cost: { kind: 'least-squares' },
  data: { kind: 'linear-model', dimension: 2 },
  algorithms: [{ name: 'diffusion', stepSize: 0.05 }],
  ...fields,
});

export const CORRECTED = ['extra', 'exact-diffusion', 'diging', 'next', 'aug-dgm'];
export const CONSENSUS = ['dgd', 'diffusion', ...CORRECTED];
export const BASELINES = ['non-cooperative', 'centralized'];

export const named = (names, stepSize) => names.map((name) => ({ name, stepSize }));

/** The corrected algorithms do not project, so they run beside the others without the domain. */
export function online(fields = {}) {
  const all = small({ proximity: { gamma: 0.2 }, domain: { kind: 'ball', radius: 6 }, ...fields });
  const algorithms = all.algorithms.map((it) =>
    CORRECTED.includes(it.name) ? { ...it, ignoreDomain: true } : it,
  );
  return { ...all, algorithms };
}

const TIMELESS = [
  ...[
    'label',
    'status',
    'iterations',
    'msd',
    'centroidError',
    'disagreement',
    'bands',
    'finalIterates',
  ],
  ...[
    'regret',
    'discrepancy',
    'comparator',
    'totalLoss',
    'staleness',
    'lag',
    'messages',
    'bytes',
    'bytesSent',
    'samplesUsed',
    'wireBytes',
    'model',
    'distanceToTruth',
    'curves',
    'classes',
    'approximateSteadyStateMsd',
  ],
];

/** All of a result that no timing and no fault may change. */
export const bitsOf = ({ optimum, runs }) => ({
  optimum,
  runs: runs.map((run) => Object.fromEntries(TIMELESS.map((key) => [key, run[key]]))),
});

/** A run's events, without the changes of the network by which a test holds and paces it. */
export const faultsOf = ({ events }) =>
  events.filter(({ kind }) => !['cut', 'heal', 'network'].includes(kind));

export const decibels = (x) => 10 * Math.log10(x);
export const byLabel = ({ runs }) => Object.fromEntries(runs.map((run) => [run.label, run]));

/** The largest difference between two numbers, or nested lists of them. */
export function farthest(a, b) {
  const [x, y] = [[a].flat(3), [b].flat(3)];
  return x.length === y.length && x.length > 0
    ? Math.max(...x.map((it, i) => Math.abs(it - y[i])))
    : NaN;
}
