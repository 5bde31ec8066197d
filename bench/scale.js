// Large and long runs.
import { run, simulate } from '../dist/index.js';
import { Cluster } from '../test/support/cluster.js';
import { cleanUp, sleep } from '../test/support/processes.js';
import { bareRate } from './baselines/ring.js';
import { alternate, diffusion, residentMiB, say, seconds, secondsOf, rateOf } from './measure.js';

/** Prints the milliseconds of a round at two sizes, and their ratio. */
async function tenfold(what, [small, large], contenders) {
  const turns = [small, large].flatMap((size) =>
    Object.entries(contenders).map(([name, rate]) => [
      `${name} ${size}`,
      async () => 1000 / (await rate(size)),
    ]),
  );
  const ms = await alternate(Object.fromEntries(turns));
  const names = Object.keys(contenders);
  say(
    `ms a round, ${what} = ${small}, ${large}`,
    ...names.map((name) => {
      const [a, b] = [`${name} ${small}`, `${name} ${large}`];
      return `${name} ${ms.of(a)}, ${ms.of(b)}, ratio ${ms.ratio(b, a)}`;
    }),
    names.includes('bare ring') &&
      `speed at ${large} against the bare ring ${ms.ratio(`bare ring ${large}`, `peergrad ${large}`)}`,
  );
}

/** `shape` gives a ring's agents, dimension and rounds at a size. */
const onRings = (shape) => ({
  async peergrad(size) {
    const [agents, dimension, iterations] = shape(size);
    return rateOf(await run(diffusion({ agents, dimension, iterations, batch: 'full' })));
  },
  'bare ring': (size) => bareRate(...shape(size)),
});

/** From the difference of two runs, which both start up once and take about 500 samples. */
const simulated = (agentRounds, fields) => ({
  async peergrad(agents) {
    const topology = { kind: 'regular', agents, degree: 4 };
    const time = (iterations) =>
      seconds(async () =>
        secondsOf(await simulate(diffusion({ topology, iterations, ...fields }))),
      );
    const more = agentRounds / agents;
    const short = await time(500);
    return more / ((await time(500 + more)) - short);
  },
});

export const nodes = () =>
  tenfold(
    'nodes',
    [13, 128],
    onRings((agents) => [agents, 10, 5000]),
  );

export const dimension = () =>
  tenfold(
    'M',
    [10_000, 100_000],
    onRings((dimension) => [8, dimension, 2000]),
  );

export async function agents() {
  await tenfold('K in one block', [1000, 10_000], simulated(4e7));
  await tenfold('K in one block', [2000, 20_000], simulated(4e7));
  const algorithms = [{ name: 'diffusion', stepSize: 0.01, momentum: 0.5 }];
  await tenfold('K with momentum', [1000, 10_000], simulated(5e6, { algorithms }));
  const schedule = { kind: 'random-links', p: 0.7 };
  await tenfold('K under random-links', [200, 2000], simulated(1e6, { schedule }));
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
