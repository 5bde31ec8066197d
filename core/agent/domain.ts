import type { Domain } from '../experiment/types.js';
import { dot } from '../vector.js';

/** One number for every coordinate, or a list. */
export type Point = number | number[];

/** `random` is a draw for each trial, which all agents make alike. */
export type Start = Point | 'random';

export const pointOf = (point: Point, dimension: number) =>
  typeof point === 'number' ? new Float64Array(dimension).fill(point) : Float64Array.from(point);

export interface Projection {
  /** Half the domain's diameter. */
  radius: number;
  /** Projects the point at `at` in place, and says whether that moved it. */
  project(v: Float64Array, at: number): boolean;
}

export function projectionOn(domain: Domain, dimension: number): Projection {
  if (domain.kind === 'ball') {
    const { radius } = domain;
    return {
      radius,
      project(v, at) {
        const norm = Math.sqrt(dot(v, at, v, at, dimension));
        if (!(norm > radius)) return false;
        for (let i = at; i < at + dimension; i++) v[i] *= radius / norm;
        return true;
      },
    };
  }
  const [min, max] = [pointOf(domain.min, dimension), pointOf(domain.max, dimension)];
  const sides = max.map((high, i) => high - min[i]);
  return {
    radius: Math.sqrt(dot(sides, 0, sides, 0, dimension)) / 2,
    project(v, at) {
      let moved = false;
      for (let i = 0; i < dimension; i++) {
        const inside = Math.min(max[i], Math.max(min[i], v[at + i]));
        moved ||= inside !== v[at + i];
        v[at + i] = inside;
      }
      return moved;
    },
  };
}
