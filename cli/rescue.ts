/** Keeps a finished result whose own folder cannot take it. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../core/errors.js';
import type { Outcome } from '../runner/library/run.js';
import { recordsOf, type OutputFolder } from './output.js';
import { write } from './report-files.js';

const RETRY_MS = 2000;

const isFull = (error: unknown): boolean =>
  error instanceof Error &&
  (['ENOSPC', 'EDQUOT'].includes((error as NodeJS.ErrnoException).code ?? '') ||
    isFull(error.cause));

/** Gives the new folder, unless there is no room there either. */
function inTemporaryFolder(outcome: Outcome): string | undefined {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'peergrad-result-'));
    write(folder, recordsOf(outcome)(folder));
    return folder;
  } catch {
    if (folder) rmSync(folder, { recursive: true, force: true });
    return undefined;
  }
}

/**
 * Gives the folder that `output` has stored it in. Where that fails, it goes to a temporary folder, which
 * the error names. If the disks of both are full, it waits in memory for room.
 */
export async function storeOrRescue(
  output: OutputFolder,
  outcome: Outcome,
  signal: AbortSignal,
  warn: (warning: string) => void,
): Promise<string> {
  for (let first = true; ; first = false) {
    try {
      return output.store(outcome);
    } catch (error) {
      const cause = messageOf(error);
      const rescued = inTemporaryFolder(outcome);
      if (rescued)
        throw new Error(
          `${cause}. The result is in ${rescued} instead, and peergrad report makes its report.`,
        );
      if (!isFull(error) || signal.aborted) throw error;
      if (first) warn(`${cause}. The result is kept until there is room. Ctrl-C gives it up.`);
      await sleep(RETRY_MS);
    }
  }
}
