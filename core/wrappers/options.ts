/** The settings that every algorithm has, and that none knows of. */
import { z } from 'zod';
import type { Catalogue } from '../catalogue.js';
import { declared, milliseconds } from '../schema/fields.js';
import { LIMITS } from '../limits.js';
import type { MethodOptions } from '../experiment/types.js';

export function optionSchemas({ compressors }: Catalogue): Record<keyof MethodOptions, z.ZodType> {
  const consensusStep = z
    .number()
    .positive()
    .max(1)
    .optional()
    .describe('γ. By default one that is stable for this compressor.');
  const [first, ...rest] = [...compressors.values()].map(({ name, description, parameters }) =>
    z
      .strictObject({ kind: z.literal(name), ...declared(parameters), consensusStep })
      .describe(description),
  );
  const optional = (schema: z.ZodType, description: string) =>
    schema.nullish().describe(description);
  return {
    compress: optional(
      z.discriminatedUnion('kind', [first, ...rest]),
      'Sends fewer bits for each mix.',
    ),
    localSteps: optional(
      z.int().min(1).max(LIMITS.iterations),
      'Only every n-th iteration has links.',
    ),
    momentum: optional(z.number().min(0).lt(1), 'β: the gradient is replaced by v ← βv + g.'),
    estimator: optional(z.enum(['saga']), "Keeps each row's last gradient, to remove the noise."),
    neighbourTimeoutMs: optional(
      milliseconds.min(10),
      'Carries on without a neighbour that has been silent for this long.',
    ),
    ignoreDomain: optional(z.boolean(), 'Runs it as if the experiment had no domain.'),
    force: optional(z.boolean(), 'Runs it on a network, or with an option, that it does not fit.'),
  };
}
