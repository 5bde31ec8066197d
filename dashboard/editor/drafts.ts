/** Edits that have not been started, kept for as long as the tab, by the address of what they began from. */
import type { SubmittedSource } from '../../core/status.js';
import { tabStorage } from '../api/token.js';

export interface Draft extends SubmittedSource {
  /** Of what it began from. */
  title: string;
  /** Edits that were undone, and can be brought back. The latest is first. */
  undone: SubmittedSource[];
}

const PREFIX = 'peergrad.drafts.';

/** Large uploads exceed the browser's storage, and then last only until the page is loaded again. */
const drafts = new Map<string, Draft>(
  Object.entries<string>(tabStorage)
    .filter(([key]) => key.startsWith(PREFIX))
    .map(([key, json]) => [key.slice(PREFIX.length), JSON.parse(json)]),
);

export const allDrafts = (): ReadonlyMap<string, Draft> => drafts;

export function keepDraft(address: string, draft: Draft): void {
  drafts.set(address, draft);
  for (const leaveOut of [
    undefined,
    (key: string, value: unknown) => (key === 'files' ? [] : value),
  ]) {
    try {
      return tabStorage.setItem(PREFIX + address, JSON.stringify(draft, leaveOut));
    } catch {
      continue;
    }
  }
}

export function dropDraft(address: string): void {
  drafts.delete(address);
  tabStorage.removeItem(PREFIX + address);
}
