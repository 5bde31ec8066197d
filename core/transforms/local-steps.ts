import { LIMITS } from '../limits.js';
import { isLinked } from '../run-options.js';
import { scheduleIn } from '../schedule/phases.js';
import { builtIn } from './types.js';

export const localSteps = builtIn<{ steps: number }>({
  name: 'local-steps',
  description: 'Only every n-th iteration has links.',
  option: {
    key: 'localSteps',
    schema: ({ z }) => z.int().min(1).max(LIMITS.iterations),
    parameters: (steps: number) => (steps > 1 ? { steps } : undefined),
  },
  needs: ['links'],
  stacks: true,
  // An agent with no links still sleeps for whole rounds.
  isIdle: ({ experiment, algorithm, catalogue }) =>
    !isLinked(experiment, algorithm, catalogue) && scheduleIn(experiment)?.kind !== 'random-agents',
  theoryNeeds: 'links in every iteration, not localSteps',
  roundLength: ({ steps }) => steps,
});
