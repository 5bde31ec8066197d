import type { Random } from '../../core/random.js';

/** In place, with every order equally likely. */
export function shuffle(rows: number[] | Uint32Array, random: Random): void {
  for (let i = rows.length - 1; i > 0; i--) {
    const j = random.integer(i + 1);
    [rows[i], rows[j]] = [rows[j], rows[i]];
  }
}
