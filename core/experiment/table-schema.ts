import { z } from 'zod';
import { count, filePath } from './fields.js';

const column = z.union([z.string().min(1), z.int().min(1)]).describe('A name, or a number from 1.');
/** YAML reads some cells' spellings as numbers or as true and false. */
const cell = z.union([z.string().max(200), z.number(), z.boolean()]);

const table = {
  target: column.optional().describe('The last column by default.'),
  features: z.array(column).min(1).optional().describe('The other columns by default.'),
  intercept: z.boolean().optional().describe('Adds a last coordinate of 1. True by default.'),
  positive: z
    .union([cell, z.array(cell).min(1).max(100)])
    .optional()
    .describe('The label that is +1, or a list of them; all others are −1.'),
  missing: z
    .enum(['refuse', 'drop'])
    .default('refuse')
    .describe('What to do with a row that has a missing or unreadable cell in a used column.'),
  missingValues: z.array(cell).max(100).optional().describe('More spellings of a missing cell.'),
  format: z
    .enum(['delimited', 'libsvm', 'json-lines'])
    .optional()
    .describe('Told from the contents by default.'),
  header: z
    .union([z.boolean(), z.int().min(1)])
    .optional()
    .describe('Whether a row names the columns, or the number of its line.'),
  comments: z
    .boolean()
    .optional()
    .describe('Whether a line that starts with #, % or // is a comment even if it could be a row.'),
  delimiter: z
    .enum([',', ';', '\t', '|', ':', ' '])
    .optional()
    .describe('A space stands for any run of white space.'),
  test: z
    .union([filePath.transform((path) => ({ path })), z.strictObject({ path: filePath })])
    .optional()
    .describe(
      'A file of rows that are only scored, with the same columns. Its path may hold {agent}.',
    ),
  decimal: z.enum(['.', ',']).optional().describe('The decimal mark.'),
};

export const fileDataSchema = z.strictObject({
  kind: z.literal('file'),
  path: filePath.describe('May hold {agent}.'),
  ...table,
  split: z
    .union([z.enum(['round-robin', 'contiguous', 'sorted', 'none']), z.strictObject({ column })])
    .optional()
    .describe('By default round-robin, or none if the path holds {agent}.'),
  categories: z
    .array(column)
    .min(1)
    .optional()
    .describe(
      'Columns whose values are names, though they may look like numbers or like each other.',
    ),
  order: z.enum(['random', 'file']).default('random'),
  standardize: z.boolean().optional().describe('Pooled over agents. True by default.'),
  holdout: z
    .number()
    .min(0)
    .max(0.9)
    .default(0)
    .describe("The share of each agent's rows that is kept for scoring the model."),
});

export const streamDataSchema = z.strictObject({
  kind: z.literal('stream'),
  path: filePath.describe('A growing file, or "-" for standard input. May hold {agent}.'),
  ...table,
  split: z
    .enum(['round-robin', 'none'])
    .optional()
    .describe('By default round-robin for one file, and none for {agent} or standard input.'),
  order: z.literal('file', 'a stream is read in order').default('file'),
  standardize: z.literal(false, 'a stream cannot be standardized').default(false),
  idleMs: z.number().min(1).max(2e9).optional().describe('This long a silence ends the input.'),
  highestIndex: count(100_000).optional().describe("A LIBSVM stream's number of features."),
});

export type FileData = z.output<typeof fileDataSchema>;
export type StreamData = z.output<typeof streamDataSchema>;
export type TableData = FileData | StreamData;
