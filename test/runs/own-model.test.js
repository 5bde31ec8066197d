import { afterAll, expect, test } from 'vitest';
import { run, simulate } from '../../dist/index.js';
import { bitsOf, small } from '../support/experiments.js';
import { blobs } from '../support/models.js';
import { ownModel } from '../support/own-models.js';
import { cleanUp, written } from '../support/processes.js';
import { csvOf } from '../support/tables.js';

afterAll(cleanUp);

test("a plugin's model has the same bits and test scores on real nodes", async () => {
  const plugin = ownModel('softmax', 'start: (w, random) => random.normals(w, 0, w.length, 0.1)');
  const path = written('trees.csv', csvOf(blobs(120), 'a,b,c,kind'));
  const experiment = small({
    topology: { kind: 'ring', agents: 3 },
    cost: { kind: 'mine', l2: 0.05 },
    data: { kind: 'file', path, holdout: 0.25 },
    batch: 4,
    trials: 2,
    warmUp: 'never',
    algorithms: [
      { name: 'diffusion', stepSize: 0.05 },
      { name: 'extra', stepSize: 0.05, estimator: 'saga' },
    ],
  });
  const real = await run(experiment, plugin);
  for (const { model } of real.runs) expect(model.holdout.accuracy).toBeGreaterThan(0.8);
  expect(bitsOf(real)).toEqual(bitsOf(await simulate(experiment, plugin)));
});
