import { BackendLost } from '../../runner/backend.js';
import { MOST_RETURNS } from './node-pool.js';
import type { NodeSession } from './node-session.js';

/** Counts the launches that each node has broken off. In a rolling restart, each breaks off one. */
export class LaunchRetries {
  private sessions: NodeSession[] = [];
  private readonly byNode = new Map<string, { count: number; sinceMs: number }>();

  /** Before a launch on these connections. Throws if one node has held up the run for too long. */
  check(sessions: NodeSession[], timeoutMs: number): void {
    const returned = this.sessions.filter((it, k) => it !== sessions[k]);
    const nowMs = performance.now();
    this.sessions = sessions;
    for (const { name } of returned) {
      const { count, sinceMs } = this.byNode.get(name) ?? { count: 0, sinceMs: nowMs };
      if (count >= MOST_RETURNS && nowMs - sinceMs > timeoutMs) {
        throw new BackendLost(
          `the run could not start within network.stallTimeoutMs, ${timeoutMs} ms: node ${name} keeps disconnecting`,
        );
      }
      this.byNode.set(name, { count: count + 1, sinceMs });
    }
  }

  /** After a launch that succeeded. */
  clear(): void {
    this.sessions = [];
    this.byNode.clear();
  }
}
