import { z } from 'zod';
import type { Catalogue } from '../catalogue.js';
import type { Algorithm, DataSource } from '../plugin.js';
import { count, declared, label, pair } from './fields.js';
import { LIMITS } from './limits.js';
import { networkSchema } from './network-schema.js';
import { fileDataSchema, streamDataSchema } from './table-schema.js';
import { topologySchema, weightsSchema } from './topology-schema.js';

export const stepSize = z.union([
  z.number().positive(),
  z.discriminatedUnion('kind', [
    z
      .strictObject({
        kind: z.literal('decaying'),
        initial: z.number().positive(),
        power: z.number().positive().max(2).default(1),
        offset: z.number().positive().default(1),
      })
      .describe('initial / (1 + i / offset)^power at iteration i, counted from 0.'),
    z
      .strictObject({ kind: z.literal('horizon'), scale: z.number().positive().default(1) })
      .describe('scale / √iterations, the same at every iteration.'),
  ]),
]);

const rounds = z.int().min(0).max(LIMITS.rounds);
const constantRounds = z.strictObject({ kind: z.literal('constant'), rounds });
const uniformRounds = z.strictObject({ kind: z.literal('uniform'), max: rounds });
export const roundsDelay = z.discriminatedUnion('kind', [constantRounds, uniformRounds]);

const byAgent = { agents: z.record(z.string(), roundsDelay).optional() };
export const feedbackDelay = z.discriminatedUnion('kind', [
  constantRounds.extend(byAgent),
  uniformRounds.extend(byAgent),
]);

const coordinate = z.number().min(-1e50).max(1e50);
const point = z.union([coordinate, z.array(coordinate).min(1)]);
export const domain = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('ball'), radius: coordinate.positive() }),
  z.strictObject({ kind: z.literal('box'), min: point, max: point }),
]);

const gamma = z.number().positive().describe('The bound on ‖x_i − x_j‖².');

/** The fields that do not depend on the catalogue. */
export const common = z.strictObject({
  name: label.default('experiment'),
  seed: z.int().default(1),
  iterations: count(LIMITS.iterations),
  trials: count(LIMITS.trials).default(1),
  topology: topologySchema,
  weights: weightsSchema.default('metropolis'),
  batch: z.union([count(LIMITS.batch), z.literal('full')]).default(1),
  start: point.default(0).describe('The starting point, or one number for every coordinate.'),
  truth: z
    .array(coordinate)
    .optional()
    .describe(
      "The point sought, where you know it. For a table it is in the file's units, with the intercept last.",
    ),
  domain: domain.optional(),
  proximity: z
    .strictObject({ gamma, edges: z.array(z.strictObject({ between: pair, gamma })).default([]) })
    .optional(),
  network: networkSchema.prefault({}),
  sweep: z
    .record(z.string(), z.array(z.unknown()).min(1).max(LIMITS.runs))
    .optional()
    .describe('Field paths with lists of values: a run for every combination.'),
});

function algorithmSchema(algorithm: Algorithm) {
  const online = algorithm.accepts?.feedbackDelay;
  return z
    .strictObject({
      name: z.literal(algorithm.name),
      label: label.default(algorithm.name),
      stepSize: online ? stepSize.default({ kind: 'horizon', scale: 1 }) : stepSize,
      // Known to every algorithm, so that one that refuses them can say why.
      maxStaleness: rounds.default(0),
      linkDelay: roundsDelay.optional(),
      feedbackDelay: online
        ? feedbackDelay.default({ kind: 'constant', rounds: 0 })
        : feedbackDelay.optional(),
      ...declared(algorithm.parameters),
    })
    .describe(algorithm.description);
}

function sourceSchema(source: DataSource) {
  const fields = declared(source.parameters);
  if (source.name === 'linear-model') {
    fields.models = z.array(z.array(coordinate).min(1)).optional().describe('The w_k°, by agent.');
    fields.dimension = fields.dimension.optional();
  }
  return z.strictObject({ kind: z.literal(source.name), ...fields }).describe(source.description);
}

const oneOf = (key: string, [first, ...rest]: z.ZodObject[]) =>
  z.discriminatedUnion(key, [first, ...rest]);

/** The one schema: defaults, validation, the JSON Schema and the OpenAPI all come from it. */
export function experimentSchema(catalogue: Catalogue) {
  const l2 = z.number().min(0).default(0).describe('ρ: adds ½ ρ ‖w‖².');
  const costs = [...catalogue.costs.values()].map((cost) =>
    z
      .strictObject({ kind: z.literal(cost.name), l2, ...declared(cost.parameters) })
      .describe(cost.description),
  );
  const sources = [...catalogue.sources.values()].map(sourceSchema);
  const algorithms = [...catalogue.algorithms.values()].map(algorithmSchema);
  return common.extend({
    cost: oneOf('kind', costs),
    data: oneOf('kind', [...sources, fileDataSchema, streamDataSchema]),
    algorithms: z.array(oneOf('name', algorithms)).min(1).max(LIMITS.runs),
  });
}

export function experimentJsonSchema(catalogue: Catalogue) {
  return z.toJSONSchema(experimentSchema(catalogue), { io: 'input', target: 'draft-7' });
}
