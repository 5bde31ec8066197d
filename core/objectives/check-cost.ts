/** The shape that a plugin's cost must have. check-plugin.ts applies it as the plugin loads. */
import { InputError } from '../errors.js';

type Part = Record<string, unknown>;

const MODEL_FUNCTIONS = ['start', 'predict', 'addHessian', 'slopes', 'penalty', 'prox'];
const MODEL_PROPERTIES = ['linear', 'rowGradients', 'inPlace'];

/** The keys that only a cost has: those that hold a function, and the others. */
export const COST_FUNCTIONS = [
  'lossAndGradient',
  'loss',
  'slope',
  'curvature',
  'gradient',
  'refuse',
  ...MODEL_FUNCTIONS,
];
export const COST_PROPERTIES = [
  'target',
  'layouts',
  'quadratic',
  'convex',
  'checkGradient',
  'needsEveryClass',
  'shiftInvariant',
  'localizes',
  ...MODEL_PROPERTIES,
];

const isModel = (cost: Part) => 'lossAndGradient' in cost || 'init' in cost;

export function requiredOfCost(cost: Part): string[] {
  if (isModel(cost)) return ['target', 'init', 'lossAndGradient'];
  return 'layouts' in cost ? ['loss', 'gradient'] : ['target', 'loss', 'slope', 'curvature'];
}

const isLayout = (layout?: Part) =>
  Array.isArray(layout?.columns) && Number.isInteger(layout.dimension);

function faultOfModel(model: Part): string | undefined {
  const stray = ['layouts', 'slope', 'curvature', 'refuse'].find((key) => key in model);
  const inPlace = model.inPlace as Part | undefined;
  if (stray) return `has lossAndGradient, so it is a model, and a model has no ${stray}`;
  if (!['number', 'class', 'classes'].includes(model.target as string))
    return 'needs the target "number", "class" or "classes"';
  if (!model.prox !== !model.penalty) return 'needs both penalty and prox, or neither';
  if (model.slopes && !(model.linear && model.rowGradients))
    return 'has slopes, which need linear: true and rowGradients: true';
  if (inPlace && (typeof inPlace.price !== 'number' || typeof inPlace.work !== 'function'))
    return 'needs a number for inPlace.price, and a function for inPlace.work';
  return undefined;
}

function faultOf(cost: Part): string | undefined {
  const { target, layouts, parameters } = cost;
  if ((parameters as Part | undefined)?.l1)
    return 'has a parameter l1, which is the name of a penalty that every cost takes. Rename it, in your experiments too';
  if (cost.shiftInvariant && !(cost.linear && target === 'classes'))
    return 'declares shiftInvariant, which needs linear: true and the target "classes"';
  if (isModel(cost)) return faultOfModel(cost);
  const stray = [...MODEL_FUNCTIONS, ...MODEL_PROPERTIES].find((key) => key in cost);
  if (stray) return `has ${stray}, which only a model takes: see defineModel`;
  if (layouts === undefined)
    return target === 'number' || target === 'class'
      ? undefined
      : 'needs the target "number" or "class". For more classes, use defineModel';
  return Array.isArray(layouts) && layouts.every(isLayout)
    ? undefined
    : "needs layouts such as [{ columns: ['x', 'y'], dimension: 2 }]";
}

/** Checks the values of a cost that has its required keys. */
export function checkCost(cost: Part): void {
  const fault = faultOf(cost);
  if (fault) throw new InputError(`${cost.name} ${fault}.`);
}
