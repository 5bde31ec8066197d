/** The shape that a plugin's cost must have. check-plugin.ts applies it as the plugin loads. */
import { InputError } from '../errors.js';

type Part = Record<string, unknown>;

/** The keys that only a cost has: those that hold a function, and the others. */
export const COST_FUNCTIONS = ['loss', 'slope', 'curvature', 'gradient', 'refuse'];
export const COST_PROPERTIES = ['target', 'layouts', 'quadratic', 'convex', 'checkGradient'];

export const requiredOfCost = (cost: Part) =>
  'layouts' in cost ? ['loss', 'gradient'] : ['target', 'loss', 'slope', 'curvature'];

const isLayout = (layout?: Part) =>
  Array.isArray(layout?.columns) && Number.isInteger(layout.dimension);

/** Checks the values of a cost that has its required keys. */
export function checkCost({ name, target, layouts }: Part): void {
  if (layouts === undefined) {
    if (target !== 'number' && target !== 'class')
      throw new InputError(`${name} needs the target "number" or "class".`);
  } else if (!Array.isArray(layouts) || !layouts.every(isLayout)) {
    throw new InputError(`${name} needs layouts such as [{ columns: ['x', 'y'], dimension: 2 }].`);
  }
}
