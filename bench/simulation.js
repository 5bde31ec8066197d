// The simulator, the theory and the comparator.
import { execFileSync } from 'node:child_process';
import { Catalogue } from '../dist/core/catalogue.js';
import { sampledIterations } from '../dist/core/measurement/sampling.js';
import { predictCurves } from '../dist/core/theory/index.js';
import { planExperiment } from '../dist/runner/plan.js';
import { simulate } from '../dist/index.js';
import { cleanUp, peergrad, scratch, written } from '../test/support/processes.js';
import { plainLoop } from './baselines/loop.js';
import { alternate, diffusion, figure, hasPython, here, say, seconds } from './measure.js';

export async function simulator() {
  const size = [20, 100, 10, 10_000];
  const [agents, trials, dimension, iterations] = size;
  const file = written('it.json', diffusion({ agents, trials, dimension, iterations }));
  const numpy = hasPython('numpy');
  const time = await alternate({
    ours: () => seconds(() => peergrad(['run', file, '--simulate', '--out', scratch()])),
    loop: () => plainLoop(...size),
    ...(numpy && {
      numpy: () =>
        Number(execFileSync('python3', [here('baselines/loop.py'), ...size], { encoding: 'utf8' })),
    }),
  });
  await cleanUp();
  say(
    'seconds for run --simulate, whole',
    time.of('ours'),
    `plain loop ${time.of('loop')}, speed ratio ${time.ratio('loop', 'ours')}`,
    numpy && `NumPy loop ${time.of('numpy')}, speed ratio ${time.ratio('numpy', 'ours')}`,
  );
}

export async function theory() {
  const graphs = {
    'a ring': { kind: 'ring', agents: 50 },
    'a random graph': { kind: 'erdos-renyi', agents: 50, p: 0.15 },
  };
  const algorithms = [
    'dgd',
    'diffusion',
    'extra',
    'exact-diffusion',
    'diging',
    'next',
    'aug-dgm',
  ].map((name) => ({ name, stepSize: 0.01 }));
  const online = {
    algorithms: [{ name: 'saddle-point', stepSize: 0.01 }],
    proximity: { gamma: 0.1 },
    domain: { kind: 'ball', radius: 5 },
  };
  for (const [name, topology] of Object.entries(graphs)) {
    const { runPlans } = await planExperiment(
      diffusion({ topology, algorithms, iterations: 10_000 }),
      new Catalogue(),
      () => {},
    );
    const times = [];
    for (const plan of runPlans)
      times.push(await seconds(() => predictCurves(plan, sampledIterations(10_000), () => {})));
    say(
      `seconds a prediction, ${name} of 50`,
      `${figure(Math.min(...times))} to ${figure(Math.max(...times))}`,
    );
    say(
      'seconds for 1,000 rounds with regret on it',
      figure(await seconds(() => simulate(diffusion({ topology, iterations: 1000, ...online })))),
    );
  }
}
