/** Each agent's own model on all test or held-out rows, and on all validation rows. */
import type { Purpose } from '../data/test-rows.js';
import { mean } from '../vector.js';
import type { BuiltInMetric, EvaluatedPoint } from './types.js';

function scoresFor(purpose: Purpose): BuiltInMetric[] {
  const capital = purpose[0].toUpperCase() + purpose.slice(1);
  const scores = (point: EvaluatedPoint) => point[`${purpose}Scores`];
  const accuracy = { scale: 'linear', range: [0, 1], needs: [`${purpose}Classes`] } as const;
  const rmse = { range: [0, Infinity], needs: [`${purpose}Numbers`] } as const;
  return [
    {
      name: `${purpose}Accuracy`,
      title: `${capital} accuracy`,
      description: `The share of ${purpose} rows that an agent's own model gets right: the mean over agents.`,
      ...accuracy,
      evaluate: (point) => mean(scores(point)),
    },
    {
      name: `worst${capital}Accuracy`,
      title: `Worst ${purpose} accuracy`,
      description: `The ${purpose} accuracy of the agent that does worst.`,
      ...accuracy,
      evaluate: (point) => scores(point).reduce((a, b) => Math.min(a, b)),
    },
    {
      name: `${purpose}Rmse`,
      title: `${capital} RMSE`,
      description: `The RMSE of an agent's own model on the ${purpose} rows: the mean over agents.`,
      ...rmse,
      evaluate: (point) => mean(scores(point)),
    },
    {
      name: `worst${capital}Rmse`,
      title: `Worst ${purpose} RMSE`,
      description: `The ${purpose} RMSE of the agent that does worst.`,
      ...rmse,
      evaluate: (point) => scores(point).reduce((a, b) => Math.max(a, b)),
    },
  ];
}

export const testScores = scoresFor('test');
export const validationScores = scoresFor('validation');

/** The curve that is the same score on validation rows, if `curve` is a test score. */
export const onValidationRows = (curve: string): string | undefined =>
  validationScores[testScores.findIndex(({ name }) => name === curve)]?.name;
