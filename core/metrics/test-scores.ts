/** Each agent's own model on all test or held-out rows. */
import { mean } from '../vector.js';
import type { BuiltInMetric } from './types.js';

const accuracy = { scale: 'linear', range: [0, 1], needs: ['testClasses'] } as const;
const rmse = { range: [0, Infinity], needs: ['testNumbers'] } as const;

export const testAccuracy: BuiltInMetric = {
  name: 'testAccuracy',
  title: 'Test accuracy',
  description: "The share of test rows that an agent's own model gets right: the mean over agents.",
  ...accuracy,
  evaluate: ({ testScores }) => mean(testScores),
};

export const worstTestAccuracy: BuiltInMetric = {
  name: 'worstTestAccuracy',
  title: 'Worst test accuracy',
  description: 'The test accuracy of the agent that does worst.',
  ...accuracy,
  evaluate: ({ testScores }) => testScores.reduce((a, b) => Math.min(a, b)),
};

export const testRmse: BuiltInMetric = {
  name: 'testRmse',
  title: 'Test RMSE',
  description: "The RMSE of an agent's own model on the test rows: the mean over agents.",
  ...rmse,
  evaluate: ({ testScores }) => mean(testScores),
};

export const worstTestRmse: BuiltInMetric = {
  name: 'worstTestRmse',
  title: 'Worst test RMSE',
  description: 'The test RMSE of the agent that does worst.',
  ...rmse,
  evaluate: ({ testScores }) => testScores.reduce((a, b) => Math.max(a, b)),
};
