import { addScaled, defineAlgorithm } from '../plugin.js';
import { waitsBecause } from './exactness.js';

const degree = (polynomial: number[]) =>
  Math.max(
    0,
    polynomial.findLastIndex((c) => c !== 0),
  );
const coefficients = (matrix: string) =>
  ({
    type: 'numbers',
    description: `${matrix} as a polynomial in A, constant term first.`,
  }) as const;

/** z = (I − C) w − μg − y; y ← y + B² z; w ← Ā z. Each power of A costs one exchange. */
export const uda = defineAlgorithm({
  name: 'uda',
  description: 'The unified decentralized algorithm, from your own three polynomials.',
  parameters: { combine: coefficients('Ā'), dual: coefficients('B²'), penalty: coefficients('C') },
  exchanges: (p) => degree(p.penalty) + Math.max(degree(p.combine), degree(p.dual)),
  network: 'undirected',
  accepts: { compression: 'fine' },
  waitsBecause,
  unified: ({ combine, dual, penalty }) => ({ combine, dual, penalty, fromAnyStart: true }),
  stacks: true,
  init: (agent) => ({ y: agent.vector(), z: agent.vector() }),
  *iterate(agent, { y, z }, { combine, dual, penalty }) {
    const { w } = agent;
    addScaled(z, w, -agent.stepSize, agent.gradient());
    addScaled(z, z, -1, y);
    // w and then z are multiplied by A in place, once for each power.
    for (let power = 0; power <= degree(penalty); power++) {
      if (power > 0) (yield [w]).mix(w);
      addScaled(z, z, -penalty[power], w);
    }
    w.fill(0);
    for (let power = 0; power <= Math.max(degree(combine), degree(dual)); power++) {
      if (power > 0) (yield [z]).mix(z);
      addScaled(y, y, dual[power] ?? 0, z);
      addScaled(w, w, combine[power] ?? 0, z);
    }
  },
});
