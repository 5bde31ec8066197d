import { simulate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { peergrad, scratch, written } from '../support/processes.js';

export const STRAGGLER = { default: 1, agents: { 0: 20 } };

/** Exact gradients of costs ½ ‖w − model‖², so w° is the mean of the models. */
export const MODELS = [
  [4, 0],
  [0, 2],
  [-1, 1],
  [1, -3],
];

export const timed = (fields) =>
  small({
    iterations: null,
    seconds: 1,
    batch: 'full',
    data: { kind: 'linear-model', models: MODELS },
    network: { delay: { kind: 'constant', ms: 2 }, computeMs: STRAGGLER },
    ...fields,
  });

export const byClock = (name, more) => ({ name, stepSize: 0.05, asynchronous: true, ...more });
export const runOf = async (experiment, options) => (await simulate(experiment, options)).runs[0];
export const countsOf = ({ agents }) => agents.map(({ iterations }) => iterations);

/** Runs the command, and gives its output folder. */
export async function recorded(experiment, args = ['--simulate'], folder = scratch()) {
  const out = scratch();
  const file = written('experiment.json', experiment, folder);
  const { status, stderr } = await peergrad(['run', file, '--out', out, ...args]);
  if (status !== 0) throw new Error(stderr);
  return out;
}

export const replayed = (folder, args = []) =>
  peergrad(['replay', folder, '--out', scratch(), ...args]);
