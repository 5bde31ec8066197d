import type { Point } from '../agent/domain.js';
import { InputError } from '../errors.js';
import { counted } from '../text.js';
import { isPerAgent, type Domain, type Experiment } from './types.js';

const at = (point: Point, i: number) => (Array.isArray(point) ? point[i] : point);

export function isOutside(domain: Domain | undefined, point: Point, dimension: number): boolean {
  if (!domain) return false;
  const coordinates = Array.from({ length: dimension }, (_, i) => at(point, i));
  return domain.kind === 'box'
    ? coordinates.some((x, i) => x < at(domain.min, i) || x > at(domain.max, i))
    : Math.sqrt(coordinates.reduce((sum, x) => sum + x * x, 0)) > domain.radius * (1 + 1e-12);
}

/** The checks of an experiment's points, which wait for M. */
export function checkPoints({ start, truth, domain }: Experiment, dimension: number): void {
  const box = domain?.kind === 'box' ? domain : undefined;
  const starts: [string, Point][] = isPerAgent(start)
    ? start.map((point, k) => [`start.${k}`, point])
    : typeof start === 'string'
      ? []
      : [['start', start]];
  const others = Object.entries({ truth, 'domain.min': box?.min, 'domain.max': box?.max });
  for (const [field, point] of [...starts, ...others]) {
    if (Array.isArray(point) && point.length !== dimension) {
      const detail = `has ${counted(point.length, 'number')}, for ${counted(dimension, 'unknown')}.`;
      throw new InputError(detail, field);
    }
  }
  for (let i = 0; box && i < dimension; i++)
    if (at(box.min, i) >= at(box.max, i)) throw new InputError('must be above min.', 'domain.max');
  const [outside] = starts.find(([, point]) => isOutside(domain, point, dimension)) ?? [];
  if (outside) throw new InputError('lies outside the domain. It is zero by default.', outside);
}
