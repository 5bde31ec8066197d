import { afterEach, expect, test } from 'vitest';
import { simulate, validate } from '../../dist/index.js';
import { named, small } from '../support/experiments.js';
import { blobs } from '../support/models.js';
import { cleanUp, scratch, written } from '../support/processes.js';
import { csvOf } from '../support/tables.js';

afterEach(cleanUp);

function experimentOf(fields, sweep) {
  const path = written(
    'trees.csv',
    csvOf(blobs(90, 3, ['ash', 'elm', 'oak']), 'a,b,c,kind'),
    scratch(),
  );
  const data = { kind: 'file', path, ...fields };
  const algorithms = named(['diffusion'], 0.1);
  return small({ cost: { kind: 'softmax', l2: 0.1 }, data, algorithms, sweep });
}
const swept = (fields, sweep) => simulate(experimentOf(fields, sweep));

test('validate names a drawn split and its seed', async () => {
  const { data } = await validate(experimentOf({ split: { classes: 2 }, splitSeed: 9 }));
  expect(data).toContain('Split: classes = 2, drawn with splitSeed 9');
});

test.each([
  { split: 'shuffled' },
  { split: { classes: 2 } },
  { split: { dirichlet: 1 } },
  { holdout: 0.2, validation: 0.2 },
])('splitSeed keeps one problem under %j, and is the seed by default', async (fields) => {
  const free = await swept(fields, { seed: [5, 6] });
  const fixed = await swept({ ...fields, splitSeed: 5 }, { seed: [6, 5] });
  expect(free.runs[1].optimum).toHaveLength(free.optimum.length);
  expect(free.runs[1].optimum).not.toEqual(free.optimum);
  expect(fixed.optimum).toEqual(free.optimum);
  expect(fixed.runs.map((run) => run.optimum)).toEqual([undefined, undefined]);
  expect(fixed.runs[1].finalIterates).toEqual(free.runs[0].finalIterates);
  expect(fixed.runs[0].finalIterates).not.toEqual(fixed.runs[1].finalIterates);

  const { runs } = await swept(fields, { 'data.splitSeed': [5, 6] });
  expect(runs[1].optimum).toEqual(free.runs[1].optimum);
});
