/** Keeps WebAssembly and threads from taking what a batch system's `ulimit -v` leaves to the rest of the process. */
import { existsSync, readFileSync } from 'node:fs';

/** What WebAssembly reserves for each memory, whatever its size. */
const RESERVED_BYTES = 10 * 2 ** 30;

/** And about what a thread does, for its code and its heap. */
const THREAD_BYTES = 0.7 * 2 ** 30;

/** NaN off Linux, and for "unlimited". */
const numberIn = (path: string, pattern: RegExp) =>
  existsSync(path) ? Number(pattern.exec(readFileSync(path, 'utf8'))?.[1]) : NaN;

/** What can be reserved with half of the address space left free. Once that runs out, Node.js aborts. */
function spareBytes(): number {
  const limit = numberIn('/proc/self/limits', /^Max address space +(\d+)/m);
  if (Number.isNaN(limit)) return Infinity;
  return limit / 2 - 1024 * numberIn('/proc/self/status', /^VmSize:\s+(\d+)/m);
}

export const hasRoomForWebAssembly = () => spareBytes() >= RESERVED_BYTES;

export const affordableThreads = () => Math.max(1, Math.floor(spareBytes() / THREAD_BYTES));
