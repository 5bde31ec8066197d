// Compression, local steps, momentum and SAGA on real nodes.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { bitsOf, small } from '../support/experiments.js';
import { FragileCluster } from '../support/fragile.js';
import { cleanUp, scratch, sleep, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

const folder = scratch();
const data = { kind: 'file', path: 'rows.csv' };
let cluster;
beforeAll(async () => {
  written(data.path, csvOf(rowsOf(60)), folder);
  cluster = await FragileCluster.start(4, { nodeArgs: ['--data-dir', join(folder)] });
});
afterAll(() => cluster.stop().then(cleanUp));

const all = { localSteps: 3, momentum: 0.5, estimator: 'saga' };

test.each([
  [{ name: 'aug-dgm', compress: { kind: 'random-k', k: 2 }, ...all }, {}],
  [
    { name: 'diging', compress: { kind: 'qsgd', bits: 3 } },
    { topology: { kind: 'exponential', agents: 4 } },
  ],
  [{ name: 'dgd', compress: { kind: 'top-k', k: 1 } }, {}],
  [{ name: 'extra', compress: { kind: 'float32' } }, {}],
  [{ name: 'exact-diffusion', compress: { kind: 'quantize', bits: 8 } }, {}],
  [{ name: 'push-pull', ...all }, { schedule: { kind: 'drops', rate: 0.3, meanLength: 2 } }],
  [{ name: 'diffusion', linkDelay: { kind: 'uniform', max: 2 }, ...all }, {}],
])('a kill changes no bit of %j', async (algorithm, fields) => {
  const experiment = small({
    ...{ data, iterations: 200, trials: 3, batch: 2, network: { computeMs: 25 }, ...fields },
    algorithms: [{ stepSize: 0.02, ...algorithm }],
  });
  const id = await cluster.submit(experiment);
  await cluster.holdAt(id, 0.14);
  await cluster.killOnceSaved('2');
  await cluster.revive('2');
  const result = await cluster.finish(id);
  expect(result.runs[0].events.map(({ kind }) => kind)).toContain('rollback');
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment, { folder })));
});

const sparse = small({
  ...{ data: { kind: 'linear-model', dimension: 5000 }, iterations: 100, batch: 'full' },
  algorithms: [{ name: 'diffusion', stepSize: 0.1, compress: { kind: 'top-k', k: 100 } }],
});

test('the packed bits are what crosses the socket', async () => {
  // Agent 0 opens the link to agent 1, through that one's proxy.
  const { carried } = cluster.proxies.get('1').link;
  await sleep(100);
  const before = carried.inward;
  const { bytes } = (await cluster.run(sparse)).runs[0].links[0];
  expect(bytes).toBe(100 * (42 + Math.ceil((100 * 45) / 8)));
  expect((carried.inward - before) / bytes).toBeCloseTo(1, 1);
});

test('a message that is damaged on its way closes its connection, and is sent again', async () => {
  const { link } = cluster.proxies.get('1');
  let messages = 0;
  link.accepted = 0;
  // A whole frame has 605 bytes, and its last places then lie outside the vector.
  link.tamper = (part) =>
    part.length > 600 && ++messages % 20 === 0 && part.fill(0xff, part.length - 20);
  const result = await cluster.run(sparse).finally(() => delete link.tamper);
  expect(messages).toBeGreaterThan(40);
  expect(link.accepted).toBeGreaterThan(Math.floor(messages / 20));
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(sparse)));
});
