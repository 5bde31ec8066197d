/** Deals each class's rows out in shares that are drawn from a symmetric Dirichlet law. */
import { exp, log } from '../../core/math.js';
import type { Random } from '../../core/random.js';
import { shuffle } from './shuffle.js';

/** The logarithm of a Gamma(α) draw, by Marsaglia and Tsang. For a small α the draw itself would round to 0. */
function logGamma(alpha: number, random: Random): number {
  const boost = alpha < 1 ? log(1 - random.uniform()) / alpha : 0;
  const d = alpha + Number(alpha < 1) - 1 / 3;
  for (;;) {
    const x = random.normal();
    const root = 1 + x / Math.sqrt(9 * d);
    const v = root * root * root;
    if (v > 0 && log(1 - random.uniform()) < (x * x) / 2 + d * (1 - v + log(v)))
      return log(d * v) + boost;
  }
}

export function dirichlet(alpha: number, size: number, random: Random): number[] {
  const logs = Array.from({ length: size }, () => logGamma(alpha, random));
  const highest = logs.reduce((a, b) => Math.max(a, b));
  const draws = logs.map((it) => exp(it - highest));
  const total = draws.reduce((a, b) => a + b);
  return draws.map((it) => it / total);
}

/** Each agent's rows. One that the draw leaves empty takes a row from whoever has the most. */
export function dealClasses(classes: number[][], alpha: number, agents: number, random: Random) {
  // The shares come first, so that they do not depend on how many rows there are.
  const shares = classes.map(() => dirichlet(alpha, agents, random));
  const hands = Array.from({ length: agents }, (): number[] => []);
  classes.forEach((rows, c) => {
    shuffle(rows, random);
    for (let k = 0, sum = 0, r = 0; k < agents; k++) {
      const end = k === agents - 1 ? rows.length : Math.round((sum += shares[c][k]) * rows.length);
      while (r < end) hands[k].push(rows[r++]);
    }
  });
  const empty = [...hands.keys()].filter((k) => hands[k].length === 0);
  for (const k of empty) {
    const fullest = hands.reduce((most, hand) => (hand.length > most.length ? hand : most));
    if (fullest.length > 1) hands[k].push(fullest.pop()!);
  }
  return { hands, empty };
}
