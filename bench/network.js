// Real processes, against the bare ring.
import { execFileSync } from 'node:child_process';
import { run } from '../dist/index.js';
import { Cluster } from '../test/support/cluster.js';
import { cleanUp } from '../test/support/processes.js';
import { bareRate, withRing } from './baselines/ring.js';
import {
  alternate,
  diffusion,
  figure,
  hasPython,
  here,
  median,
  rateOf,
  residentMiB,
  say,
  seconds,
  secondsOf,
} from './measure.js';

function overMpi(agents, dimension, rounds) {
  const settings = {
    pml: 'ob1',
    btl: 'self,tcp',
    btl_tcp_if_include: 'lo',
    mpi_yield_when_idle: '1',
  };
  const flags = [
    '--oversubscribe',
    '--allow-run-as-root',
    ...Object.entries(settings).flatMap((it) => ['--mca', ...it]),
  ];
  const program = ['python3', here('baselines/ring.py'), dimension, rounds];
  return Number(
    execFileSync('mpiexec', [...flags, '-n', agents, ...program], { encoding: 'utf8' }),
  );
}

export async function rounds() {
  const mpi = hasPython('mpi4py');
  for (const [agents, dimension, iterations] of [
    [8, 10, 30_000],
    [20, 10, 15_000],
    [8, 10_000, 8000],
  ]) {
    const experiment = diffusion({ agents, dimension, iterations, batch: 'full' });
    const rate = await alternate({
      bare: () => bareRate(agents, dimension, iterations),
      ours: async () => rateOf(await run(experiment)),
      ...(mpi && { mpi: () => iterations / overMpi(agents, dimension, iterations) }),
    });
    say(
      `rounds a second, K = ${agents}, M = ${dimension}`,
      rate.of('ours'),
      `bare ring ${rate.of('bare')}, ratio ${rate.ratio('ours', 'bare')}`,
      mpi && `mpi4py ${rate.of('mpi')}, ratio ${rate.ratio('ours', 'mpi')}`,
    );
  }
}

/** One algorithm listed six times: its place in the list must not decide its time. */
export async function order() {
  const algorithms = Array.from({ length: 6 }, (_, i) => ({
    name: 'diffusion',
    label: `${i}`,
    stepSize: 0.01,
  }));
  for (const [what, network] of [
    ['no delay', {}],
    ['1 ms links', { delay: { kind: 'constant', ms: 1 } }],
  ]) {
    let times, whole;
    const time = await alternate({
      async first() {
        const experiment = diffusion({ iterations: 2000, trials: 10, algorithms, network });
        whole = await seconds(
          async () => (times = (await run(experiment)).runs.map((it) => it.seconds)),
        );
        return times[0];
      },
      later: () => median(times.slice(1)),
      untimed: () => times.reduce((rest, it) => rest - it, whole),
    });
    say(
      `seconds of the first of six runs, ${what}`,
      time.of('first'),
      `later ones ${time.of('later')}, ratio ${time.ratio('first', 'later')}`,
      `start-up and warm-up ${time.of('untimed')}`,
    );
  }
}

export async function trials() {
  const rateWith = (trials) => async () =>
    trials * rateOf(await run(diffusion({ iterations: 24_000, trials })));
  const rate = await alternate({ one: rateWith(1), hundred: rateWith(100) });
  say(
    'trial-rounds a second, 100 trials',
    rate.of('hundred'),
    `1 trial ${rate.of('one')}, ratio ${rate.ratio('hundred', 'one')}`,
  );
}

export async function delay() {
  for (const ms of [1, 3, 10, 30, 100]) {
    const iterations = Math.max(60, 3000 / ms);
    const experiment = {
      ...diffusion({ agents: 2, dimension: iterations, iterations, batch: 'full' }),
      algorithms: [{ name: 'stopwatch', stepSize: 1 }],
      network: { delay: { kind: 'constant', ms } },
    };
    const { runs } = await run(experiment, { plugins: [here('stopwatch.js')] });
    const late = runs[0].finalIterates.flat().map((time) => time - ms);
    say(
      `ms late, at a delay of ${ms} ms`,
      `median ${figure(median(late))}`,
      `least ${figure(Math.min(...late))}`,
      `${late.length} messages`,
    );
  }
  const constant = { delay: { kind: 'constant', ms: 10 } };
  say(
    'seconds for 200 rounds at 10 ms, K = 8',
    figure(secondsOf(await run(diffusion({ iterations: 200, network: constant })))),
  );

  const algorithms = [0, 10].map((maxStaleness) => ({
    name: 'saddle-point',
    label: `${maxStaleness}`,
    maxStaleness,
    stepSize: 0.01,
  }));
  const online = { proximity: { gamma: 0.1 }, domain: { kind: 'ball', radius: 5 }, algorithms };
  const network = { delay: { kind: 'uniform', minMs: 5, maxMs: 15 } };
  const [lockStep, stale] = (
    await run(diffusion({ dimension: 2, iterations: 1000, ...online, network }))
  ).runs;
  say(
    'times sooner with maxStaleness: 10',
    figure(lockStep.seconds / stale.seconds),
    `largest staleness ${stale.staleness.max}`,
  );
}

export async function startup() {
  const time = await alternate({
    bare: () => seconds(() => withRing(20, 10, ({ play }) => play(1))),
    ours: () => seconds(() => run(diffusion({ agents: 20, iterations: 1 }))),
    servers: () =>
      seconds(async () =>
        (await Cluster.start(20)).run(diffusion({ agents: 20, iterations: 1 })).finally(cleanUp),
      ),
  });
  say(
    'seconds to start 20 nodes, by run',
    time.of('ours'),
    `bare ring ${time.of('bare')}, ratio ${time.ratio('ours', 'bare')}`,
  );
  say(
    'the same, by orchestrator and node',
    time.of('servers'),
    `ratio ${time.ratio('servers', 'bare')}`,
  );
}

export async function memory() {
  const iterations = 30_000;
  const size = await alternate({
    bare: () =>
      withRing(
        8,
        10,
        async ({ play, pids }) => (await play(iterations)) && median(pids.map(residentMiB)),
      ),
    async ours() {
      const cluster = await Cluster.start(8);
      await cluster.run(diffusion({ iterations, batch: 'full' }));
      const found = median([...cluster.nodes.values()].map(({ child }) => residentMiB(child.pid)));
      await cleanUp();
      return found;
    },
  });
  say(
    'MiB resident, peergrad node',
    size.of('ours'),
    `bare ring ${size.of('bare')}, ratio ${size.ratio('ours', 'bare')}`,
  );
}
