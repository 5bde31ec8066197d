// A killed node loses none of the lines that it had read from standard input, and uses none twice.
import { execFileSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { Cluster } from '../support/cluster.js';
import { small } from '../support/experiments.js';
import { cleanUp, written } from '../support/processes.js';

afterEach(cleanUp);

const HEADER = 'a,b,y\n';
const lines = (first, count) =>
  Array.from({ length: count }, (_, i) => first + i)
    .map((i) => `${Math.sin(i)},${Math.cos(3 * i)},${Math.sin(7 * i)}\n`)
    .join('');
// With so small a step, every row leaves its mark on the last iterate.
const common = {
  topology: { kind: 'path', agents: 1 },
  algorithms: [{ name: 'diffusion', stepSize: 0.001 }],
};
const streamed = (iterations, computeMs = 0) =>
  small({ ...common, iterations, data: { kind: 'stream', path: '-' }, network: { computeMs } });

async function expectRows(result, first, count) {
  const path = written('rows.csv', HEADER + lines(first, count));
  const data = { kind: 'file', path, order: 'file', standardize: false };
  const [wanted] = (await simulate(small({ ...common, iterations: count, data }))).runs;
  expect(result.runs[0].finalIterates).toEqual(wanted.finalIterates);
}

function startOn(cluster, path) {
  const stdin = openSync(path, 'r');
  cluster.startNode('0', [], { stdio: [stdin, 'pipe', 'pipe'] });
  closeSync(stdin);
}

test('on a pipe that outlasts it, within an experiment and between two', async () => {
  const cluster = await Cluster.start(0);
  const fifo = join(cluster.folder, 'fifo');
  execFileSync('mkfifo', [fifo]);
  const pipe = await open(fifo, 'r+');
  const startNode = () => startOn(cluster, fifo);
  startNode();
  // More than a pipe holds, so that reads end in the middle of lines.
  const writing = pipe.writeFile(HEADER + lines(0, 3000));
  const first = await cluster.submit(streamed(2500, 2));
  for (const progress of [0.1, 0.5]) {
    await cluster.reached(first, progress);
    await cluster.nodes.get('0').stop();
    startNode();
  }
  await expectRows(await cluster.finish(first), 0, 2500);
  await writing;
  await cluster.nodes.get('0').stop();
  startNode();
  await expectRows(await cluster.run(streamed(499)), 2500, 499);
  // A stop is the user's own, and the pipe may then get other rows.
  await cluster.nodes.get('0').stop('SIGTERM');
  startNode();
  await pipe.writeFile(HEADER + lines(5000, 50));
  await expectRows(await cluster.run(streamed(50)), 5000, 50);
  await pipe.close();
});

test('with a new writer, whose later experiments get none of the old lines', async () => {
  const cluster = await Cluster.start(1);
  const restart = async (input) => {
    await cluster.nodes.get('0').stop();
    cluster.startNode('0').child.stdin.write(input);
  };
  const id = await cluster.submit(streamed(700, 10));
  cluster.nodes.get('0').child.stdin.write(`${HEADER}${lines(0, 500)}0.12`);
  await cluster.reached(id, 0.1);
  await restart(HEADER + lines(500, 300));
  await expectRows(await cluster.finish(id), 0, 700);
  await restart(HEADER + lines(5000, 50));
  await expectRows(await cluster.run(streamed(50)), 5000, 50);
});

test('on a file', async () => {
  const cluster = await Cluster.start(0);
  const path = written('rows.csv', HEADER + lines(0, 2000));
  startOn(cluster, path);
  const id = await cluster.submit(streamed(5000, 4));
  await cluster.reached(id, 0.05);
  await cluster.nodes.get('0').stop();
  startOn(cluster, path);
  await expectRows(await cluster.finish(id), 0, 2000);
});
