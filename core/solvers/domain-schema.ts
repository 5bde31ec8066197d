import { z } from 'zod';
import { coordinate, point } from '../schema/fields.js';

export const domainSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('ball'), radius: coordinate.positive() }),
  z.strictObject({ kind: z.literal('box'), min: point, max: point }),
]);

export type Domain = z.output<typeof domainSchema>;
