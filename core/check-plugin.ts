import { InputError } from './errors.js';
import { checkCurveName } from './metrics/names.js';
import { COMBINATIONS, NEEDS, SCALES } from './metrics/types.js';
import {
  checkCost,
  COST_FUNCTIONS,
  COST_PROPERTIES,
  requiredOfCost,
} from './objectives/check-cost.js';
import { NETWORK_NEEDS, TRANSFORM_NEEDS, type Parameters, type Plugin } from './plugin.js';
import { listed, suggestion } from './text.js';
import { builtInTransforms } from './transforms/index.js';

const TYPES = ['number', 'integer', 'numbers', 'integers', 'boolean', 'string'];
/** Fields that the experiment already has in those places. */
const TAKEN = [
  'name',
  'kind',
  'label',
  'stepSize',
  'maxStaleness',
  'linkDelay',
  'feedbackDelay',
  'l2',
  'l2Intercept',
  'ignoreDomain',
];

/** Every algorithm also has these fields. */
const OPTIONS = [
  ...builtInTransforms.map(({ option }) => option.key),
  'transforms',
  'asynchronous',
  'neighbourTimeoutMs',
  'force',
];

type Part = Record<string, unknown>;

const REQUIRED: Record<keyof Plugin, (part: Part) => string[]> = {
  algorithms: () => ['exchanges', 'init', 'iterate'],
  transforms: (part) => ((part.send ?? part.combine) ? [] : ['gradient']),
  costs: requiredOfCost,
  sources: () => ['shape', 'open'],
  metrics: (part) => ['evaluate' in part ? 'evaluate' : 'measure'],
  compressors: () => ['bits', 'contraction', 'encode', 'decode'],
};

const FUNCTIONS = [
  'init',
  'iterate',
  'unified',
  'onLost',
  'gradient',
  'send',
  ...COST_FUNCTIONS,
  'shape',
  'open',
  'measure',
  'evaluate',
  'bits',
  'contraction',
  'leastContraction',
  'encode',
  'decode',
];
const OTHERS = [
  'name',
  'description',
  'parameters',
  'exchanges',
  'network',
  'accepts',
  'requires',
  'waitsBecause',
  'hub',
  'on',
  'favoursFastAgents',
  'pushes',
  'selective',
  'stacks',
  ...COST_PROPERTIES,
  'periodic',
  'title',
  'scale',
  'needs',
  'combine',
];
/** Keys whose value, or each of whose values, is one of a few words. */
const choicesIn = (list: string): Record<string, readonly unknown[]> =>
  list === 'transforms'
    ? { needs: TRANSFORM_NEEDS }
    : { network: NETWORK_NEEDS, scale: SCALES, needs: NEEDS, combine: COMBINATIONS };

function checkParameters({ name, parameters = {}, encode, iterate }: Part): void {
  for (const [key, parameter] of Object.entries(parameters as Parameters)) {
    const refusal = (detail: string) =>
      new InputError(`the parameter ${key} of ${name} ${detail}.`);
    if (TAKEN.includes(key) || (encode && key === 'consensusStep'))
      throw refusal('has a name that is taken');
    if (iterate && OPTIONS.includes(key))
      throw refusal(
        'has the name of an option of every algorithm. Rename it, in your experiments too',
      );
    if (!TYPES.includes(parameter?.type)) throw refusal(`needs a type: ${listed(TYPES)}`);
    if (parameter.type !== 'number' && parameter.type !== 'integer') continue;
    const { default: value = NaN, min = -Infinity, above = -Infinity, max = Infinity } = parameter;
    if (value < min || value <= above || value > max)
      throw refusal('has a default outside its range');
  }
}

function checkPart(part: Part, needs: string[], list: string): void {
  const choices = choicesIn(list);
  const functions = list === 'transforms' ? [...FUNCTIONS, 'combine'] : FUNCTIONS;
  const refusal = (detail: string) => new InputError(`${part.name ?? 'a part'} ${detail}`);
  const known = [...FUNCTIONS, ...OTHERS];
  for (const [key, value] of Object.entries(part)) {
    if (!known.includes(key)) throw refusal(`has the unknown key ${key}.${suggestion(key, known)}`);
    if (functions.includes(key) && typeof value !== 'function')
      throw refusal(`needs a function for ${key}.`);
    const words = key === 'needs' ? (Array.isArray(value) ? value : [undefined]) : [value];
    if (choices[key] && !words.every((it) => choices[key].includes(it)))
      throw refusal(
        `needs ${key === 'needs' ? 'a list from' : 'one of'} ${choices[key].join(', ')} for ${key}.`,
      );
  }
  const lacking = ['name', 'description', ...needs].filter((key) => part[key] === undefined);
  if (lacking.length > 0) throw refusal(`lacks ${listed(lacking)}.`);
  if (part.measure && part.evaluate) throw refusal('needs measure or evaluate, not both.');
  if (part.measure ?? part.evaluate) [part.name, part.title ?? part.name].forEach(checkCurveName);
  if (part.iterate && part.iterate.constructor.name !== 'GeneratorFunction') {
    throw refusal('needs a generator: write *iterate.');
  }
  if (list === 'transforms' && builtInTransforms.some(({ name }) => name === part.name))
    throw refusal('has the name of a built-in transform.');
  if (part.hub && !((part.hub as Part).init && (part.hub as Part).iterate))
    throw refusal('needs init and iterate in its hub.');
  const handlers = Object.values(part.on ?? {});
  if (part.on && (handlers.length === 0 || handlers.some((it) => typeof it !== 'function')))
    throw refusal('needs functions by name in on, as in on: { offer(agent, state, j, v) {} }.');
  checkParameters(part);
}

/** A JavaScript plugin has met no type checker, so its shape is checked as it loads. */
export function checkPlugin(exported: unknown): Plugin {
  const lists = Object.entries(REQUIRED).filter(([key]) =>
    Array.isArray((exported as Part)?.[key]),
  );
  if (lists.length === 0) {
    throw new InputError(
      'its default export must list algorithms, transforms, costs, sources, metrics or compressors, as in { algorithms: [mine] }.',
    );
  }
  for (const [key, needs] of lists) {
    for (const part of (exported as Record<string, Part[]>)[key]) {
      checkPart(part, needs(part), key);
      if (key === 'costs') checkCost(part);
    }
  }
  return exported as Plugin;
}
