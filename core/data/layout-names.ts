/** Apart from the schema, which the dashboard must not load: zod probes for `eval`, and the page forbids it. */

/** The settings that say how a file is laid out. */
export const LAYOUT_NAMES = [
  'format',
  'header',
  'firstRow',
  'columns',
  'comments',
  'delimiter',
  'decimal',
  'firstIndex',
  'sniff',
] as const;

/** A table's settings without those of these names, and without those for single files. */
export const without = (data: object, names: readonly string[]) =>
  Object.fromEntries(
    Object.entries(data).filter(([key]) => key !== 'files' && !names.includes(key)),
  );
