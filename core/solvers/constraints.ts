import type { Domain } from './domain-schema.js';
import { dot, squaredDistance } from '../vector.js';

/** c(x) ≤ 0 on the agents' stacked points. */
export interface Constraint {
  /** The coordinates that it depends on, in ascending order. */
  index: number[];
  /** −c(x). */
  slack(x: Float64Array): number;
  /** Writes ∇c on those coordinates. */
  normal(out: Float64Array, x: Float64Array): void;
  /** Adds weight × ∇²c to the lower triangle of an n × n matrix. */
  bend?(matrix: Float64Array, n: number, weight: number): void;
}

export interface Region {
  agents: number;
  dimension: number;
  edges: [number, number][];
  gammas: number[];
  domain?: Domain;
}

const span = (from: number, length: number) => Array.from({ length }, (_, i) => from + i);

function proximity(low: number, high: number, m: number, gamma: number): Constraint {
  return {
    index: [...span(low, m), ...span(high, m)],
    slack: (x) => gamma - squaredDistance(x, low, x, high, m),
    normal(out, x) {
      for (let i = 0; i < m; i++) out[m + i] = -(out[i] = 2 * (x[low + i] - x[high + i]));
    },
    bend(matrix, n, weight) {
      for (let i = 0; i < m; i++) {
        matrix[(low + i) * (n + 1)] += 2 * weight;
        matrix[(high + i) * (n + 1)] += 2 * weight;
        matrix[(high + i) * n + low + i] -= 2 * weight;
      }
    },
  };
}

function ball(at: number, m: number, radius: number): Constraint {
  return {
    index: span(at, m),
    slack: (x) => radius * radius - dot(x, at, x, at, m),
    normal(out, x) {
      for (let i = 0; i < m; i++) out[i] = 2 * x[at + i];
    },
    bend(matrix, n, weight) {
      for (let i = 0; i < m; i++) matrix[(at + i) * (n + 1)] += 2 * weight;
    },
  };
}

function wall(at: number, side: 1 | -1, bound: number): Constraint {
  return {
    index: [at],
    slack: (x) => side * (bound - x[at]),
    normal: (out) => void (out[0] = side),
  };
}

/** The constraints, a point strictly inside them, and the coordinates that a box leaves no room. */
export function describeRegion({ agents, dimension: m, edges, gammas, domain }: Region) {
  const constraints = edges.flatMap(([i, j], e) =>
    gammas[e] < Infinity ? [proximity(Math.min(i, j) * m, Math.max(i, j) * m, m, gammas[e])] : [],
  );
  const inside = new Float64Array(agents * m);
  const pinned: number[] = [];
  if (domain?.kind === 'ball') {
    for (let k = 0; k < agents; k++) constraints.push(ball(k * m, m, domain.radius));
  } else if (domain) {
    for (let at = 0; at < inside.length; at++) {
      const [min, max] = [domain.min, domain.max].map((it) =>
        Array.isArray(it) ? it[at % m] : it,
      );
      // Near the origin rather than central, since a side may stand at 1e50 to mean "open".
      const nearest = Math.min(Math.max(0, min), max);
      const margin = Math.min((max - min) / 2, Math.max(1, 1e-3 * Math.abs(nearest)));
      inside[at] = Math.min(Math.max(0, min + margin), max - margin);
      if (margin <= 1e-12 * Math.abs(nearest)) pinned.push(at);
      else constraints.push(wall(at, -1, min), wall(at, 1, max));
    }
  }
  return { constraints, inside, pinned };
}
