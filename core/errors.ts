import { plain } from './text.js';

/** The user's input is at fault. Shown as one message with no stack trace. */
export class InputError extends Error {
  override name = 'InputError';

  /** `field` is a dotted path into the experiment, such as `algorithms.0.stepSize`. */
  constructor(
    readonly detail: string,
    readonly field?: string,
  ) {
    super(plain(field ? `${field}: ${detail}` : detail));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
