/** Past any of these a table is refused. */
export const TABLE_LIMITS = {
  /** Once unpacked. */
  fileBytes: 2e9,
  columns: 100_001,
  lineLength: 8_000_000,
  /** Rows × columns that one process keeps, at 8 bytes each. */
  numbers: 250_000_000,
  /** Of an IDX or .npy file. Every node keeps the targets of all. */
  arrayRows: 20_000_000,
  labels: 1000,
} as const;
