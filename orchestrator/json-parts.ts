/** Large documents move in parts, so that none holds up the server or is held whole for a slow reader. */
import { setImmediate } from 'node:timers/promises';
import { stringifyChunked } from '@discoveryjs/json-ext';

const PART_BYTES = 256 * 1024;

export type JsonParts = AsyncIterable<Buffer>;

export function* split(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += PART_BYTES) yield bytes.subarray(at, at + PART_BYTES);
}

/** Gives the event loop a turn between parts. */
export async function* paced(parts: Iterable<Buffer>): JsonParts {
  for (const part of parts) {
    yield part;
    await setImmediate();
  }
}

export async function* jsonParts(value: unknown): JsonParts {
  for (const text of stringifyChunked(value, { highWaterMark: PART_BYTES / 2 }))
    yield* paced(split(Buffer.from(text)));
}
