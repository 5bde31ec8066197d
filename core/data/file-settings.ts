/** The settings that say how one file is read. The sniffer finds those that are not given. */
import { z } from 'zod';
import type { LAYOUT_NAMES } from './layout-names.js';

export const column = z
  .union([z.string().min(1), z.int().min(1)])
  .describe('A name, or a number from 1.');

const member = z.string().min(1).optional();

/** How a file is laid out. */
export const layout = {
  format: z
    .enum(['delimited', 'libsvm', 'json-lines', 'arff', 'parquet', 'leaf'])
    .optional()
    .describe('Told from the contents by default.'),
  header: z
    .union([z.boolean(), z.int().min(1)])
    .optional()
    .describe('Whether a row names the columns, or the number of its line.'),
  firstRow: z.int().min(1).optional().describe('The line at which the rows start.'),
  columns: z
    .union([z.int().min(2), z.array(z.string()).min(2)])
    .optional()
    .describe('How many columns there are, or their names for a file with no header.'),
  comments: z
    .boolean()
    .optional()
    .describe('Whether a line that starts with #, % or // is a comment even if it could be a row.'),
  delimiter: z
    .string()
    .regex(/^[^"\r\n]$/, 'must be one character, and no quote.')
    .optional()
    .describe('A space stands for any run of white space.'),
  decimal: z.enum(['.', ',']).optional().describe('The decimal mark.'),
  firstIndex: z.literal([0, 1]).optional().describe("The index of a LIBSVM file's first feature."),
  sniff: z
    .boolean()
    .optional()
    .describe('If false, nothing is told from the contents, and only these settings count.'),
} satisfies Record<(typeof LAYOUT_NAMES)[number], z.ZodType>;

/** What its arrays and columns are. */
export const roles = {
  array: member.describe('The array of an .npz archive that holds the rows.'),
  labelsArray: member.describe('The one that holds their targets.'),
  testArray: member.describe('The array that holds the rows, in an archive that is the test file.'),
  testLabelsArray: member.describe('The one that holds their targets.'),
  target: column.optional().describe('The last column by default.'),
  ignore: z.array(column).optional().describe('Columns that are no features.'),
  numeric: z
    .array(column)
    .optional()
    .describe('Columns of measured numbers, though they may look like IDs, times or categories.'),
  totals: z
    .boolean()
    .optional()
    .describe('Whether a row that starts with Sum, Mean or Average sums up other rows.'),
};

export const categories = z
  .array(column)
  .optional()
  .describe(
    'Columns whose values are names, though they may look like numbers or like each other.',
  );

export const fileSettingsSchema = z.strictObject({ ...layout, ...roles, categories });

export type FileSettings = z.output<typeof fileSettingsSchema>;
