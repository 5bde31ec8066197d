import { createHash, timingSafeEqual } from 'node:crypto';
import { isJsonObject } from '../core/json.js';

export const sha256 = (data: string | NodeJS.ArrayBufferView) =>
  createHash('sha256').update(data).digest();

const inKeyOrder = (_: string, value: unknown) =>
  isJsonObject(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** A short name for a JSON value, whatever the order of its keys. */
export const digestOf = (value: unknown) =>
  sha256(JSON.stringify(value, inKeyOrder)).toString('hex', 0, 8);

/** Takes the same time wherever the two differ. */
export const sameSecret = (a: string, b: string) => timingSafeEqual(sha256(a), sha256(b));
