// LASSO, softmax and networks on real nodes: a kill, a replay, and REST.
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { predict, simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { bitsOf, named, small } from '../support/experiments.js';
import { asLibsvm, idx, npy, pictures, sparseRows } from '../support/models.js';
import { cleanUp, peergrad, scratch, written } from '../support/processes.js';

const folder = scratch();
let cluster;
beforeAll(async () => {
  const [training, testing] = [pictures(90), pictures(30, 2)];
  written('x.gz', gzipSync(idx(training.images)), folder);
  written('y', idx(training.labels), folder);
  written('tx.npy', npy(testing.images, '|u1'), folder);
  written('ty.npy', npy(testing.labels, '<i8'), folder);
  written('wide', asLibsvm(sparseRows(80, 12_000, 4)), folder);
  written('narrow', asLibsvm(sparseRows(80, 9, 3)), folder);
  cluster = await Cluster.start(4, { nodeArgs: ['--data-dir', folder] });
});
afterAll(() => cluster.stop().then(cleanUp));

const images = {
  ...{ kind: 'file', path: 'x.gz', labels: 'y', test: { path: 'tx.npy', labels: 'ty.npy' } },
  ...{ split: { dirichlet: 0.3 }, weighting: 'rows' },
};
const MLP = { kind: 'mlp', hidden: [7, 5] };

test.each([
  ['exact-diffusion', MLP, images],
  ['diffusion', { kind: 'softmax', l2: 0.1 }, { ...images, validation: 0.2 }],
  ['dgd', { kind: 'softmax', l2: 0.1 }, { ...images, split: { classes: 2 }, splitSeed: 7 }],
  [
    'diffusion',
    { kind: 'logistic', l2: 0.1 },
    { kind: 'file', path: 'narrow', split: 'shuffled', intercept: false },
  ],
  ['nids', { kind: 'logistic', l1: 0.02, l2: 1 }, { kind: 'file', path: 'wide' }],
  [
    'pg-extra',
    { kind: 'least-squares', l1: 0.1 },
    { kind: 'file', path: 'narrow', standardize: false },
  ],
])('a kill changes no bit of %s on %j', async (name, cost, data) => {
  const fields = { iterations: 200, trials: 2, batch: 3, network: { computeMs: 25 } };
  const experiment = small({ ...fields, cost, data, algorithms: named([name], 0.02) });
  const id = await cluster.submit(experiment);
  await cluster.holdAt(id, 0.14);
  await cluster.killOnceSaved('2');
  cluster.startNode('2');
  const result = await cluster.finish(id);
  expect(result.runs[0].events.map(({ kind }) => kind)).toContain('rollback');
  expect(bitsOf(result)).toEqual(
    JSON.parse(JSON.stringify(bitsOf(await simulate(experiment, { folder })))),
  );
});

test('a network that learnt from stale messages replays', async () => {
  const algorithms = [{ name: 'diffusion', stepSize: 0.1, maxStaleness: 3 }];
  const network = { delay: { kind: 'uniform', minMs: 0, maxMs: 4 } };
  const file = written(
    'stale.json',
    JSON.stringify(small({ cost: { ...MLP, l1: 1e-3 }, data: images, algorithms, network })),
    folder,
  );
  const out = join(scratch(), 'out');
  await peergrad(['run', file, '--out', out]);
  expect((await peergrad(['replay', out])).stdout).toMatch(/bit for bit/);
});

test('over REST, idle nodes give the approximate steady state, and busy ones the reason for none', async () => {
  const experiment = small({ cost: { kind: 'softmax', l2: 0.1 }, data: images });
  const ask = async (query = '') => {
    const answer = await cluster.fetch(`/api/predict${query}`, 'POST', experiment);
    return (await answer.json()).runs[0];
  };
  const [{ approximateSteadyStateMsd }] = (await predict(experiment, { folder })).runs;
  expect(approximateSteadyStateMsd).toBeGreaterThan(0);
  expect(await ask()).toMatchObject({ approximateSteadyStateMsd });
  expect((await ask('?nodes=false')).noApproximation).toMatch(/nodes were not asked/);
  const id = await cluster.submit(small({ iterations: 1e5, network: { computeMs: 20 } }));
  expect((await ask()).noApproximation).toMatch(/nodes are busy/);
  await cluster.fetch(`/api/experiments/${id}/cancel`, 'POST');
});
