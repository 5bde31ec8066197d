import { z } from 'zod';
import { count, filePath } from '../schema/fields.js';
import { categories, column, fileSettingsSchema, layout, roles } from './file-settings.js';

/** YAML reads some cells' spellings as numbers or as true and false. */
const cell = z.union([z.string().max(200), z.number(), z.boolean()]);

const labels = filePath
  .optional()
  .describe('The file of targets, for an IDX or .npy array that has none. May hold {agent}.');
const testFile = <Shape extends z.ZodRawShape>(more: Shape) => {
  const file = z.strictObject({ path: filePath, ...more });
  return z
    .union([filePath.transform((path) => ({ path }) as z.output<typeof file>), file])
    .optional()
    .describe(
      'A file of rows that are only scored, with the same columns. Its path may hold {agent}.',
    );
};

const table = {
  ...roles,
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
  ...layout,
  files: z
    .record(z.string(), fileSettingsSchema)
    .optional()
    .describe('Settings for single files, by their paths. They overrule those for all files.'),
};

export const fileDataSchema = z.strictObject({
  kind: z.literal('file'),
  path: filePath.describe('May hold {agent}.'),
  labels,
  ...table,
  test: testFile({ labels }),
  split: z
    .union([
      z.enum(['round-robin', 'shuffled', 'contiguous', 'sorted', 'none'], {
        error: ({ input }) =>
          input === 'dirichlet'
            ? 'needs its α, as in { dirichlet: 0.1 }.'
            : input === 'classes'
              ? 'needs their number, as in { classes: 2 }.'
              : undefined,
      }),
      z.strictObject({ column }),
      z.strictObject({
        dirichlet: z
          .number()
          .min(1e-6)
          .max(1e9)
          .describe('α: the smaller, the fewer classes an agent has.'),
      }),
      z.strictObject({ classes: count(1000).describe('How many classes each agent has.') }),
    ])
    .optional()
    .describe('By default round-robin, or none if the path holds {agent}.'),
  splitSeed: z
    .int()
    .optional()
    .describe('Of the shares, the holdout and the validation rows. It is `seed` by default.'),
  images: z
    .boolean()
    .optional()
    .describe("Whether an array's numbers are pixels. Told from its shape and type by default."),
  weighting: z
    .enum(['agents', 'rows'])
    .default('agents')
    .describe('What counts equally in the cost: each agent, or each row as if they were pooled.'),
  categories,
  order: z.enum(['random', 'file']).default('random').describe('In which an agent takes its rows.'),
  standardize: z
    .boolean()
    .optional()
    .describe('Pooled over agents. True by default, but for images.'),
  centre: z
    .boolean()
    .optional()
    .describe(
      'Whether standardizing subtracts the mean. By default it does if there is an intercept or a constant column.',
    ),
  denseSums: z
    .boolean()
    .optional()
    .describe('Gives a sparse table of any width the bits of the same table in CSV, more slowly.'),
  holdout: z
    .number()
    .min(0)
    .max(0.9)
    .default(0)
    .describe("The share of each agent's rows that is kept for scoring the model."),
  validation: z
    .number()
    .min(0)
    .max(0.9)
    .optional()
    .describe("The share of each agent's training rows that is set aside for tune to choose on."),
});

export const streamDataSchema = z.strictObject({
  kind: z.literal('stream'),
  path: filePath.describe('A growing file, or "-" for standard input. May hold {agent}.'),
  ...table,
  test: testFile({}),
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
