import { setImmediate } from 'node:timers/promises';
import type { MaybeYield } from '../core/maybe-yield.js';

const TURN_MS = 8;

/** Gives the event loop a turn every few milliseconds, and throws once `signal` is aborted. */
export function yielder(signal?: AbortSignal): MaybeYield {
  let last = performance.now();
  return () => {
    if (performance.now() - last < TURN_MS) return undefined;
    return setImmediate().then(() => {
      signal?.throwIfAborted();
      last = performance.now();
    });
  };
}
