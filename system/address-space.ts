/** Keeps WebAssembly from taking what a batch system's `ulimit -v` leaves to the rest of the process. */
import { existsSync, readFileSync } from 'node:fs';

/** What WebAssembly reserves for each memory, whatever its size. */
const RESERVED_BYTES = 10 * 2 ** 30;

/** NaN off Linux, and for "unlimited". */
const numberIn = (path: string, pattern: RegExp) =>
  existsSync(path) ? Number(pattern.exec(readFileSync(path, 'utf8'))?.[1]) : NaN;

/**
 * Whether another memory leaves half of the address space free. One that only just fits would have the
 * process abort at its next thread or large array.
 */
export function hasRoomForWebAssembly(): boolean {
  const limit = numberIn('/proc/self/limits', /^Max address space +(\d+)/m);
  if (Number.isNaN(limit)) return true;
  return 1024 * numberIn('/proc/self/status', /^VmSize:\s+(\d+)/m) + RESERVED_BYTES <= limit / 2;
}
