/** What a run has learnt of a table. */
import { heldOutRows, holdoutSummary } from '../core/data/holdout.js';
import { modelInFileUnits } from '../core/data/table-model.js';
import type { FittedModel } from '../core/result.js';
import { addScaled, meanOf } from '../core/vector.js';
import type { Fleet } from './fleet.js';
import type { Prepared } from './prepare.js';

/** Numbers in the models of one question, over all agents that it goes to. */
const QUESTION_NUMBERS = 4_000_000;

type Agents = { iterate: Float64Array }[];

/** The agents' mean, in the file's units. */
export const meanModel = ({ setup: { table } }: Prepared, agents: Agents) =>
  table && modelInFileUnits(table, meanOf(agents.map(({ iterate }) => iterate)));

/** Held-out rows stay where they are, so every agent's model goes to each of their holders. */
export async function holdoutScore(
  { setup, surveys = [], dimension }: Prepared,
  agents: Agents,
  fleet: Fleet,
): Promise<FittedModel['holdout']> {
  const rows = heldOutRows(surveys, setup.holdoutDraws);
  if (rows === 0) return undefined;
  const sums = new Float64Array(agents.length);
  const step = Math.ceil(QUESTION_NUMBERS / (agents.length * dimension));
  for (let first = 0; first < agents.length; first += step) {
    const some = agents.slice(first, first + step);
    const models = new Float64Array(some.length * dimension);
    some.forEach(({ iterate }, i) => models.set(iterate, i * dimension));
    const part = sums.subarray(first, first + step);
    const points = agents.map(() => models);
    for (const { vectors } of await fleet.ask(setup, { kind: 'holdout' }, points))
      if (vectors[0]) addScaled(part, part, 1, vectors[0]);
  }
  return holdoutSummary(setup.table!, sums, rows);
}
