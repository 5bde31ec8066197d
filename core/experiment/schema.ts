import { z } from 'zod';
import type { Catalogue } from '../catalogue.js';
import type { Algorithm, Cost, DataSource } from '../plugin.js';
import { builtInTransforms } from '../transforms/index.js';
import { common, feedbackDelay, rounds, roundsDelay, stepSize } from './common-schema.js';
import { coordinate, declared, label, milliseconds } from '../schema/fields.js';
import { LIMITS } from '../limits.js';
import { fileDataSchema, streamDataSchema } from '../data/table-schema.js';

/** The settings that every algorithm has, and that none knows of. */
function optionSchemas(catalogue: Catalogue): Record<string, z.ZodType> {
  const optional = (schema: z.ZodType, description: string) =>
    schema.nullish().describe(description);
  const options: Record<string, z.ZodType> = {};
  for (const { description, option } of builtInTransforms)
    options[option.key] = optional(option.schema({ z, declared, catalogue }), description);
  const plugged = [...catalogue.transforms.values()].map(({ name, description, parameters }) =>
    z.strictObject({ name: z.literal(name), ...declared(parameters) }).describe(description),
  );
  const unloaded = z
    .unknown()
    .refine(() => false, 'no transform is loaded. Give its file with --plugin.');
  return {
    ...options,
    transforms: optional(
      z.array(plugged.length > 0 ? oneOf('name', plugged) : unloaded).max(LIMITS.transforms),
      "Plugins' transforms, which apply in this order.",
    ),
    asynchronous: optional(z.boolean(), 'Agents run by the clock, and use the newest messages.'),
    neighbourTimeoutMs: optional(
      milliseconds.min(10),
      'Carries on without a neighbour that has been silent for this long.',
    ),
    ignoreDomain: optional(z.boolean(), 'Runs it as if the experiment had no domain.'),
    force: optional(z.boolean(), 'Runs it on a network, or with an option, that it does not fit.'),
  };
}

function algorithmSchema(algorithm: Algorithm, options: Record<string, z.ZodType>) {
  const online = algorithm.accepts?.feedbackDelay;
  return z
    .strictObject({
      name: z.literal(algorithm.name),
      label: label.default(algorithm.name).describe('Names its curves. No two may be the same.'),
      stepSize: online ? stepSize.default({ kind: 'horizon', scale: 1 }) : stepSize,
      // Known to every algorithm, so that one that refuses them can say why.
      maxStaleness: rounds
        .default(0)
        .describe("How many rounds old a neighbour's message may be. 0 is lock-step."),
      linkDelay: roundsDelay.optional().describe('Messages are used this many rounds late.'),
      feedbackDelay: (online
        ? feedbackDelay.default({ kind: 'constant', rounds: 0 })
        : feedbackDelay.optional()
      ).describe('A loss is revealed this many rounds late.'),
      ...options,
      ...(algorithm.on && { asynchronous: options.asynchronous.default(true) }),
      ...declared(algorithm.parameters),
    })
    .describe(algorithm.description);
}

function costSchema(cost: Cost) {
  const l2 = z
    .number()
    .min(0)
    .default(0)
    .describe('ρ: adds ½ ρ ‖w‖², without intercepts and biases.');
  const l2Intercept = z.boolean().nullish().describe('Makes l2 cover intercepts and biases too.');
  const l1 = z
    .number()
    .min(0)
    .optional()
    .describe('λ: adds λ ‖w‖₁, without intercepts and biases.');
  return z
    .strictObject({ kind: z.literal(cost.name), l2, l2Intercept, l1, ...declared(cost.parameters) })
    .describe(cost.description);
}

function sourceSchema(source: DataSource) {
  const fields = declared(source.parameters);
  if (source.name === 'linear-model') {
    fields.models = z.array(z.array(coordinate).min(1)).optional().describe('The w_k°, by agent.');
    fields.dimension = fields.dimension.optional();
    const variance = z.number().min(0).max(1e12);
    fields.noiseVariance = z
      .union([variance, z.array(variance).min(1)])
      .default(1)
      .describe('σ_v², for all agents or for each.');
    fields.drift = variance
      .optional()
      .describe('σ_q²: the variance of the step that all local models take after each iteration.');
  }
  return z.strictObject({ kind: z.literal(source.name), ...fields }).describe(source.description);
}

const oneOf = (key: string, [first, ...rest]: z.ZodObject[]) =>
  z.discriminatedUnion(key, [first, ...rest]);

/** The one schema: defaults, validation, the JSON Schema and the OpenAPI all come from it. */
export function experimentSchema(catalogue: Catalogue) {
  const costs = [...catalogue.costs.values()].map(costSchema);
  const sources = [...catalogue.sources.values()].map(sourceSchema);
  const options = optionSchemas(catalogue);
  const algorithms = [...catalogue.algorithms.values()].map((it) => algorithmSchema(it, options));
  return common.extend({
    cost: oneOf('kind', costs).describe('What the agents minimize.'),
    data: oneOf('kind', [...sources, fileDataSchema, streamDataSchema]).describe(
      'What they learn from: generated samples, a file or a stream.',
    ),
    algorithms: z
      .array(oneOf('name', algorithms))
      .min(1)
      .max(LIMITS.algorithms)
      .describe('One run each, on the same graph and the same samples.'),
  });
}

export function experimentJsonSchema(catalogue: Catalogue) {
  return z.toJSONSchema(experimentSchema(catalogue), { io: 'input', target: 'draft-7' });
}
