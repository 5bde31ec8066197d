// What the warm-up may and may not do. That it evens out the time is shown by `npm run bench -- order`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { run, simulate } from '../../dist/index.js';
import { bitsOf, named, small } from '../support/experiments.js';
import { cleanUp, scratch, written } from '../support/processes.js';

afterAll(cleanUp);

const topology = { kind: 'path', agents: 2 };

test('an algorithm is warmed up once, with its own step and iterations, and leaves no trace in the result', async () => {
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
  const algorithms = ['a', 'b'].map((label) => ({ name: 'mine', label, stepSize: 0.05 }));
  const experiment = small({ topology, iterations: 400, algorithms });
  const result = await run(experiment, { plugins });
  const rounds = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(' ').map(Number));
  expect(rounds.map(([step]) => step)).toEqual(Array(5200 + 800).fill(0.05));
  expect(Math.max(...rounds.map(([, iteration]) => iteration))).toBe(399);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment, { plugins })));
  for (const { notes, events } of result.runs) expect([notes, events]).toEqual([[], []]);
});

test('runs that are too short to warm up for say that their times do not compare', async () => {
  const { runs } = await run(
    small({ topology, iterations: 5, algorithms: named(['dgd', 'extra'], 0.05) }),
  );
  expect(runs[0].notes).toEqual([expect.stringContaining('warm-up was too short')]);
});
