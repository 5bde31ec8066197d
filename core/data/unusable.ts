/** The rows that an agent could not use, among its part of a file that all agents have. It is plain JSON. */
export interface Unusable {
  /** Of the whole file. */
  digest: string;
  count: number;
  /** The gaps between their places, as 32-bit integers, deflated, in base64. */
  rows: string;
  first?: { line: number; text: string; word?: 'feature' | 'target' };
  byColumn: [column: string, rows: number][];
  /** By column: the first word among numbers that could be codes, and how many rows have such a word. */
  amongCodes: [column: string, { word: string; line: number; rows: number }][];
}
