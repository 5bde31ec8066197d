/** An experiment as its author sent it: the text, and any graph, position, weight or delay files. */
import { once } from 'node:events';
import { InputError } from '../core/errors.js';
import type { SubmittedSource } from '../core/status.js';
import { isJsonObject } from '../core/json.js';
import { parseExperimentText } from '../formats/experiment-text.js';
import { Serial } from '../system/serial.js';
import { startThread } from '../system/start-thread.js';

export interface Submission {
  source: SubmittedSource;
  /** With the files' contents in it, and not yet checked. */
  input: unknown;
  /** What reading the files found. */
  notes: string[];
  warnings: string[];
}

export type StoredSource = SubmittedSource & Pick<Submission, 'notes'>;

export type ReadUploads =
  { read: Omit<Submission, 'source'> } | { refusal: Pick<InputError, 'detail' | 'field'> };

const reading = new Serial();

/** Files are parsed on a thread, one request at a time, since a large graph takes seconds. */
export async function readSubmission(source: SubmittedSource): Promise<Submission> {
  const input = parseExperimentText(source.text, 'the body');
  if (source.files.length === 0) return { source, input, notes: [], warnings: [] };
  const script = new URL('./upload-thread.js', import.meta.url);
  const [answer]: ReadUploads[] = await reading.run(() =>
    once(startThread(script, { input, files: source.files }), 'message'),
  );
  if ('refusal' in answer) throw new InputError(answer.refusal.detail, answer.refusal.field);
  return { source, ...answer.read };
}

/** It becomes part of the experiment, so its replay waits as long. What is malformed is left to the schema. */
export function withStallTimeout(input: unknown, stallTimeoutMs?: number): unknown {
  if (!stallTimeoutMs || !isJsonObject(input)) return input;
  const { network = {} } = input;
  return isJsonObject(network) ? { ...input, network: { stallTimeoutMs, ...network } } : input;
}
