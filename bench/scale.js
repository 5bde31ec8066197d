// Large and long runs.
import { run, simulate } from '../dist/index.js';
import { Cluster } from '../test/support/cluster.js';
import { cleanUp, sleep } from '../test/support/processes.js';
import { withRing } from './baselines/ring.js';
import { diffusion, figure, residentMiB, say, seconds, secondsOf, warmRate } from './measure.js';

/** Prints the milliseconds of a round at two sizes, and their ratio. */
async function tenfold(what, sizes, contenders) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (const size of sizes) {
    for (const [name, rate] of Object.entries(contenders))
      times[name].push(1000 / (await rate(size)));
  }
  say(
    `ms a round, ${what} = ${sizes.join(', ')}`,
    ...Object.entries(times).map(
      ([name, [small, large]]) =>
        `${name} ${figure(small)}, ${figure(large)}, ratio ${figure(large / small)}`,
    ),
  );
}

/** `shape` gives a ring's agents and dimension at a size, and half of the rounds to run. */
const onRings = (shape) => ({
  async peergrad(size) {
    const [agents, dimension, half] = shape(size);
    return warmRate(
      await run(diffusion({ agents, dimension, iterations: 2 * half, batch: 'full' })),
    );
  },
  'bare ring'(size) {
    const [agents, dimension, half] = shape(size);
    return withRing(
      agents,
      dimension,
      async ({ play }) => (await play(half)) && half / (await play(half)),
    );
  },
});

const simulated = {
  /** From the difference of two runs, which both start up once and take about 500 samples. */
  async peergrad(agents) {
    const topology = { kind: 'regular', agents, degree: 4 };
    const time = (iterations) =>
      seconds(async () => secondsOf(await simulate(diffusion({ topology, iterations }))));
    const more = 1e7 / agents;
    const short = await time(500);
    return more / ((await time(500 + more)) - short);
  },
};

export async function scale() {
  await tenfold(
    'nodes',
    [13, 128],
    onRings((agents) => [agents, 10, 6000]),
  );
  await tenfold(
    'M',
    [10_000, 100_000],
    onRings((dimension) => [8, dimension, 1500]),
  );
  await tenfold('simulated K', [1000, 10_000], simulated);
  await tenfold('simulated K', [2000, 20_000], simulated);
}

export async function soak() {
  const cluster = await Cluster.start(4);
  const processes = { orchestrator: cluster.orchestrator, node: cluster.nodes.get('0') };
  const record = async (what, steps) => {
    const sizes = { orchestrator: [], node: [] };
    for (const step of steps) {
      await step();
      for (const [name, { child }] of Object.entries(processes))
        sizes[name].push(Math.round(residentMiB(child.pid)));
    }
    for (const name of Object.keys(sizes)) say(`MiB, ${name}, ${what}`, sizes[name].join(' '));
  };
  const tenths = Array.from({ length: 10 }, (_, i) => (i + 1) / 10);

  const id = await cluster.submit(diffusion({ agents: 4, iterations: 1_000_000 }));
  const reach = (share) => async () => {
    while ((await cluster.get(`/api/experiments/${id}`)).progress < share) await sleep(500);
  };
  await record('each 100,000 iterations', tenths.map(reach));
  const twenty = async () => {
    for (let i = 0; i < 20; i++)
      secondsOf(await cluster.run(diffusion({ agents: 4, iterations: 500, trials: 10 })));
  };
  await record(
    'each 20 experiments',
    tenths.map(() => twenty),
  );
  await cleanUp();
}
