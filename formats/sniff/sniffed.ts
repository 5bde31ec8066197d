/** What goes into a sniffer, and what comes out. Where it cannot tell, it throws one question. */
import type { FileSettings } from '../../core/data/file-settings.js';

export interface Sniffed {
  settings: FileSettings;
  /** What it skipped or assumed. */
  notes: string[];
}

/** A line for the experiment's `data`. JSON is YAML too, and keeps a user's text from being anything else. */
export const lineFor = (setting: string, value: unknown) =>
  `\`${setting}: ${Array.isArray(value) ? `[${value.map((it) => JSON.stringify(it)).join(', ')}]` : JSON.stringify(value)}\``;
