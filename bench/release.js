// This build against another, such as a release's. BENCH_AGAINST is the folder of that build.
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as ours from '../dist/index.js';
import { cleanUp, written } from '../test/support/processes.js';
import { classesOf, csvOf, rowsOf } from '../test/support/tables.js';
import { alternate, diffusion, say, seconds, rateOf } from './measure.js';

export async function release() {
  const folder = process.env.BENCH_AGAINST;
  if (!folder) throw new Error('Set BENCH_AGAINST to a built checkout of the other release.');
  const theirs = await import(pathToFileURL(join(resolve(folder), 'dist/index.js')));
  const compare = async (what, speedOf) => {
    const speed = await alternate({ ours: () => speedOf(ours), theirs: () => speedOf(theirs) });
    say(what, `${speed.ratio('ours', 'theirs')} times the other's speed`);
  };
  const simulated = (what, experiment, onlyOurs = {}) =>
    compare(what, async (build) => {
      const input = build === ours ? { ...experiment, ...onlyOurs } : experiment;
      return 1 / (await seconds(() => build.simulate(input)));
    });

  for (const [agents, dimension, iterations] of [
    [8, 10, 20_000],
    [20, 10, 12_000],
    [8, 10_000, 6000],
  ]) {
    const experiment = diffusion({ agents, dimension, iterations, batch: 'full' });
    await compare(`real nodes, K = ${agents}, M = ${dimension}`, async ({ run }) =>
      rateOf(await run(experiment)),
    );
  }
  await simulated(
    'simulated, 20 agents, 100 trials',
    diffusion({ agents: 20, trials: 100, iterations: 10_000 }),
  );
  await simulated('simulated, 8 agents, 1 trial', diffusion({ iterations: 300_000 }));
  const topology = { kind: 'torus', rows: 50, columns: 40 };
  await simulated('simulated, 2,000 agents', diffusion({ topology, iterations: 400 }));
  const data = { kind: 'file', path: written('rows.csv', csvOf(classesOf(rowsOf(5000)))) };
  const cost = { kind: 'logistic', l2: 0.01 };
  const table = diffusion({ cost, data, trials: 20, iterations: 20_000 });
  await simulated('simulated, a table with no curves', table, { evaluate: { points: 0 } });
  await simulated('simulated, a table with its default curves', table);
  await cleanUp();
}
