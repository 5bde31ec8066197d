import { z } from 'zod';
import type { Parameter, Parameters } from '../plugin.js';
import { LIMITS } from '../limits.js';

export const count = (max: number) => z.int().min(1).max(max);
export const milliseconds = z.number().min(0).max(LIMITS.delayMs);
export const probability = z.number().min(0).max(1);
export const filePath = z.string().min(1).max(4096);
export const coordinate = z.number().min(-1e50).max(1e50);
export const point = z.union([coordinate, z.array(coordinate).min(1)]);
const text = z.string().trim().min(1).max(200);
/** YAML reads the name 3 as a number. */
export const label = z.union([text, z.number()]).transform(String).pipe(z.string());
/** As numbers, 1.1 and 1.10 would be one agent. */
export const name = z
  .union([
    text,
    z
      .number()
      .refine(Number.isSafeInteger, 'put this name in quotes, so that it keeps its spelling.'),
  ])
  .transform(String)
  .pipe(z.string());
export const pair = z.tuple([name, name]);

const listOf = (number: z.ZodNumber) => z.array(number).min(1).max(64);

function fromParameter(parameter: Parameter): z.ZodType {
  if (parameter.type === 'boolean') return z.boolean();
  if (parameter.type === 'numbers') return listOf(z.number());
  if (parameter.type === 'string') return parameter.oneOf ? z.enum(parameter.oneOf) : z.string();
  let number = parameter.type === 'number' ? z.number() : z.int();
  if (parameter.above !== undefined) number = number.gt(parameter.above);
  else if (parameter.min !== undefined) number = number.min(parameter.min);
  if (parameter.max !== undefined) number = number.max(parameter.max);
  return parameter.type === 'integers' ? listOf(number) : number;
}

/** The schema of the parameters that an algorithm, cost or data source declares. */
export function declared(parameters: Parameters = {}): Record<string, z.ZodType> {
  return Object.fromEntries(
    Object.entries(parameters).map(([key, parameter]) => {
      const schema = fromParameter(parameter).describe(parameter.description);
      if (parameter.default !== undefined) return [key, schema.default(parameter.default)];
      return [key, parameter.optional ? schema.optional() : schema];
    }),
  );
}
