import { builtIn } from './types.js';

/** v ← βv + g, and v takes the place of g. */
export const momentum = builtIn<{ beta: number }>({
  name: 'momentum',
  description: 'β: the gradient is replaced by v ← βv + g.',
  option: {
    key: 'momentum',
    schema: ({ z }) => z.number().min(0).lt(1),
    parameters: (beta: number) => (beta > 0 ? { beta } : undefined),
  },
  needs: ['smooth'],
  stacks: true,
  theoryNeeds: 'plain gradients, not momentum',
  init: (agent) => ({ velocity: agent.vector() }),
  gradient(g, _agent, state, { beta }) {
    const velocity = state.velocity as Float64Array;
    for (let i = 0; i < g.length; i++) g[i] = velocity[i] = beta * velocity[i] + g[i];
  },
});
