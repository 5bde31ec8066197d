// What the warm-up may and may not do. That it evens out the time is shown by `npm run bench -- order`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { run, simulate } from '../../dist/index.js';
import { bitsOf, named, small } from '../support/experiments.js';
import { cleanUp, scratch, written } from '../support/processes.js';

afterAll(cleanUp);

const topology = { kind: 'path', agents: 2 };

/** Runs a plugin's algorithm once for each label. Gives the result, and the step and iteration of each round. */
async function watched(labels, fields) {
  const log = join(scratch(), 'log');
  const plugins = [
    written(
      'mine.js',
      `import { appendFileSync } from 'node:fs';
      export default { algorithms: [{ name: 'mine', description: '', exchanges: 1, init: () => ({}), *iterate(agent) {
        if (agent.name === '0') appendFileSync(${JSON.stringify(log)}, agent.stepSize + ' ' + agent.iteration + '\\n');
        agent.descend();
        (yield [agent.w]).mix(agent.w);
      } }] };`,
    ),
  ];
  const algorithms = labels.map((label) => ({ name: 'mine', label, stepSize: 0.05 }));
  const experiment = small({ topology, algorithms, ...fields });
  const result = await run(experiment, { plugins });
  const rounds = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(' ').map(Number));
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment, { plugins })));
  return { runs: result.runs, rounds };
}

test('an algorithm is warmed up once, with its own step and iterations, and leaves no trace in the result', async () => {
  const { runs, rounds } = await watched(['a', 'b'], { iterations: 400, warmUp: 'always' });
  expect(rounds.map(([step]) => step)).toEqual(Array(5200 + 800).fill(0.05));
  expect(Math.max(...rounds.map(([, iteration]) => iteration))).toBe(399);
  for (const { notes, events } of runs) expect([notes, events]).toEqual([[], []]);
});

// How far it gets in its time depends on the machine, so the exact counts are tested under `always`.
test('by default the nodes make the whole warm-up, or the first run says that they did not', async () => {
  const { runs, rounds } = await watched(['a', 'b'], { iterations: 400, warmUp: undefined });
  const made = rounds.length - 800;
  expect(made).toBeGreaterThan(0);
  expect(made).toBeLessThanOrEqual(5200);
  if (made < 5200)
    expect(runs[0].notes).toEqual([expect.stringContaining('warm-up was too short')]);
});

test('a later run with another option has a warm-up of its own', async () => {
  const plain = { name: 'mine', label: 'plain', stepSize: 0.05 };
  const algorithms = [plain, { ...plain, label: 'heavy', momentum: 0.5 }];
  const { rounds } = await watched([], { algorithms, iterations: 400, warmUp: 'always' });
  expect(rounds).toHaveLength(5200 + 400 + 1600 + 400);
});

test('always makes the whole warm-up for a run that auto would cut it short for', async () => {
  const { runs, rounds } = await watched(['a'], { iterations: 400, warmUp: 'always' });
  expect([rounds.length, runs[0].notes]).toEqual([5200 + 400, []]);
});

test('never makes no round of it, and says so even of a lone run', async () => {
  const { runs, rounds } = await watched(['a'], { iterations: 400, warmUp: 'never' });
  expect(rounds).toHaveLength(400);
  expect(runs[0].notes).toEqual([expect.stringContaining('did not warm up')]);
  expect((await simulate(small({ warmUp: 'never' }))).runs[0].notes).toEqual([]);
});

test('a live stream refuses always', async () => {
  const experiment = small({ data: { kind: 'stream', path: '-' }, warmUp: 'always' });
  await expect(run(experiment)).rejects.toThrow(/^warmUp: cannot be always on a live stream/);
});

test('runs that are too short to warm up for say that their times do not compare', async () => {
  const { runs } = await run(
    small({ topology, iterations: 5, warmUp: null, algorithms: named(['dgd', 'extra'], 0.05) }),
  );
  expect(runs[0].notes).toEqual([expect.stringContaining('warm-up was too short')]);
});
