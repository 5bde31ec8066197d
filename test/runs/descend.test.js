import { afterAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { cleanUp, written } from '../support/processes.js';

afterAll(cleanUp);

const plugin = written(
  'two-passes.js',
  `import { addScaled } from 'peergrad/plugin';
  export default { algorithms: [{
    name: 'two-passes', description: 'Online gradient descent.', exchanges: 0,
    accepts: { feedbackDelay: true },
    init: () => ({}),
    *iterate(agent) { addScaled(agent.w, agent.w, -agent.stepSize, agent.gradient()); },
  }] };`,
);

test.each([
  ['one row', {}],
  ['the exact cost', { batch: 'full' }],
  ['a batch', { batch: 3 }],
  ['the logistic cost', { cost: { kind: 'logistic', l2: 0 } }],
  ['an l2 term', { cost: { kind: 'least-squares', l2: 0.3 } }],
  ['late feedback', {}, { feedbackDelay: { kind: 'uniform', max: 3 } }],
])('descend gives the bits of a gradient and a step, with %s', async (_, fields, settings) => {
  const data = { kind: 'linear-model', dimension: 7, regressorVariance: 1.7 };
  const algorithms = ['online-gradient', 'two-passes'].map((name) => ({
    name,
    stepSize: 0.013,
    ...settings,
  }));
  const { runs } = await simulate(small({ data, algorithms, trials: 3, ...fields }), {
    plugins: [plugin],
  });
  expect(runs.map(({ status }) => status)).toEqual(['completed', 'completed']);
  expect([runs[0].finalIterates, runs[0].msd]).toEqual([runs[1].finalIterates, runs[1].msd]);
});
