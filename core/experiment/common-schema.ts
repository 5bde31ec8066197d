import { z } from 'zod';
import { targetSchema } from '../metrics/target-schema.js';
import { domainSchema } from '../solvers/domain-schema.js';
import { coordinate, count, label, pair, point } from '../schema/fields.js';
import { LIMITS } from '../limits.js';
import { networkSchema } from '../network/schema.js';
import { scheduleSchema } from '../schedule/schema.js';
import { topologySchema, weightsSchema } from '../graph/schema.js';

export const stepSize = z
  .union([
    z.number().min(0),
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
  ])
  .describe('μ: a constant step, or a rule for it.');

export const rounds = z.int().min(0).max(LIMITS.rounds);
const constantRounds = z
  .strictObject({ kind: z.literal('constant'), rounds })
  .describe('Always this many rounds.');
const uniformRounds = z
  .strictObject({ kind: z.literal('uniform'), max: rounds })
  .describe('Drawn uniformly from 0 to max rounds.');
export const roundsDelay = z.discriminatedUnion('kind', [constantRounds, uniformRounds]);

const byAgent = { agents: z.record(z.string(), roundsDelay).optional() };
export const feedbackDelay = z.discriminatedUnion('kind', [
  constantRounds.extend(byAgent),
  uniformRounds.extend(byAgent),
]);

const gamma = z.number().positive().describe('The bound on ‖x_i − x_j‖².');

/** The fields that do not depend on the catalogue. */
export const common = z.strictObject({
  name: label.default('experiment').describe('Names it in lists and reports.'),
  seed: z
    .int()
    .default(1)
    .describe('Of the graph, the models, the samples, the schedule, the delays and the paces.'),
  iterations: count(LIMITS.iterations).nullish().describe('The length of each run.'),
  seconds: z
    .number()
    .min(1e-6)
    .max(LIMITS.seconds)
    .nullish()
    .describe('A budget of time for each run. With it, `iterations` is optional.'),
  trials: count(LIMITS.trials)
    .default(1)
    .describe('Repeats on fresh samples, over which curves are averaged.'),
  topology: topologySchema.describe('The agents, and who can talk to whom.'),
  weights: weightsSchema.default('metropolis').describe('How each agent weighs its neighbours.'),
  schedule: scheduleSchema.nullish(),
  batch: z
    .union([count(LIMITS.batch), z.literal('full')])
    .default(1)
    .describe('Samples in each gradient.'),
  start: z
    .union([point, z.array(z.array(coordinate).min(1)).min(1), z.enum(['local', 'random'])])
    .optional()
    .describe(
      "One number for every coordinate, a point, a point for each agent, or `local` for the minimizer of each agent's own cost. It is 0 by default, and for a cost that draws its own, as `mlp` does, it is `random`: one draw for each trial.",
    ),
  truth: z
    .array(coordinate)
    .optional()
    .describe(
      "The point sought, where you know it. For a table it is in the file's units, with the intercept last.",
    ),
  optimum: z
    .enum(['auto', 'always', 'never'])
    .default('auto')
    .describe('Whether w° is sought: for a few seconds, for as long as it takes, or not at all.'),
  evaluate: z
    .strictObject({ points: z.int().min(0).max(10_000) })
    .optional()
    .describe(
      'How often the loss and the test scores are evaluated: by default 20 times for a file.',
    ),
  target: targetSchema
    .optional()
    .describe('Reports the iterations, seconds and bytes until a curve first reaches a level.'),
  domain: domainSchema
    .optional()
    .describe('The set in which w° is sought, and on which the iterates are projected.'),
  proximity: z
    .strictObject({ gamma, edges: z.array(z.strictObject({ between: pair, gamma })).default([]) })
    .optional()
    .describe('For online learning: how far apart the points of neighbours may be.'),
  network: networkSchema.prefault({}).describe('The delays, losses and cuts that are injected.'),
  warmUp: z
    .enum(['auto', 'always', 'never'])
    .nullish()
    .describe(
      'Whether real nodes reach full speed before the clock starts: as far as is worth it (`auto`, the default), however long it takes, or not at all.',
    ),
  sweep: z
    .record(z.string(), z.array(z.unknown()).min(1).max(LIMITS.runs))
    .optional()
    .describe('Field paths with lists of values: a run for every combination.'),
});
