import { z } from 'zod';

export const targetSchema = z.strictObject({
  curve: z.string().min(1).max(200).describe('Its name, such as msd, loss or testAccuracy.'),
  below: z.number().optional(),
  above: z.number().optional(),
});

export type CurveTarget = z.output<typeof targetSchema>;
