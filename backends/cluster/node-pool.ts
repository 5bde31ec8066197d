import { InputError } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import type { wire } from '../../proto/codec.js';
import { BackendLost } from '../../runner/backend.js';
import { Disconnected, type NodeSession } from './node-session.js';
import type { Registry } from './registry.js';

const TICK_MS = 100;
/** A node that has missed its heartbeats for this long is shown as lost. */
const DOUBT_MS = 1500;

/** How often a node may come back to the same piece of work. */
export const MOST_RETURNS = 10;

/** Whoever is told of the nodes' messages and of the passing time. */
export interface Watcher {
  message(session: NodeSession, message: wire.FromNode): void;
  /** Throws to fail the experiment. */
  tick(ms: number): void;
  readonly stallTimeoutMs: number;
  /** What it is held up by, if anything, with these nodes lost. */
  troubleWith(lost: string[]): string | undefined;
}

export const waitingFor = (lost: string[]) =>
  lost.length > 0 ? `waiting for node ${listed(lost)}` : undefined;

/** The nodes of one experiment. It waits for one that is away, until the stall timeout. */
export class NodePool {
  watcher?: Watcher;
  private readonly absentMs: Map<string, number>;
  private readonly waiting = new Set<() => void>();
  private readonly timer: NodeJS.Timeout;

  constructor(
    readonly experiment: string,
    readonly names: string[],
    private readonly registry: Registry,
    private readonly stallTimeoutMs: number,
    private readonly controller: AbortController,
  ) {
    this.absentMs = new Map(names.map((name) => [name, 0]));
    this.timer = setInterval(() => this.tick(), TICK_MS);
    registry.on('joined', this.wake).on('left', this.part).on('message', this.hear);
    const { signal } = controller;
    signal.addEventListener('abort', () => {
      for (const name of names) this.session(name)?.abandon(signal.reason);
      this.wake();
    });
  }

  session(name: string): NodeSession | undefined {
    return this.registry.sessions.get(name);
  }

  isLost(name: string): boolean {
    return (this.session(name)?.absentMs ?? Infinity) >= DOUBT_MS;
  }

  private readonly hear = (session: NodeSession, message: wire.FromNode): void => {
    this.watcher?.message(session, message);
    if (!message.toHub) this.wake();
  };

  /** A node may come, answer and leave between two ticks, and has then not been gone. */
  private readonly part = (session: NodeSession): void => {
    if (session.heard && this.absentMs.has(session.name))
      this.absentMs.set(session.name, session.absentMs);
    this.wake();
  };

  private readonly wake = (): void => {
    for (const check of this.waiting) check();
  };

  /** Time is counted in ticks, so that a pause of the orchestrator is not held against the nodes. */
  private tick(): void {
    const timeout = this.watcher?.stallTimeoutMs ?? this.stallTimeoutMs;
    try {
      for (const [name, before] of this.absentMs) {
        const session = this.session(name);
        // A node that only ever registers is not back. Each new connection still gets its chance.
        const absent = session?.settled ? session.absentMs : before + TICK_MS;
        this.absentMs.set(name, absent);
        if (absent > timeout && (session?.settled ?? true)) {
          throw new BackendLost(
            `node ${name} has been gone for longer than network.stallTimeoutMs, ${timeout} ms`,
          );
        }
      }
      this.watcher?.tick(TICK_MS);
    } catch (error) {
      this.controller.abort(error);
    }
    this.wake();
  }

  /** Rejects if the condition throws, or the experiment is called off. */
  until(condition: () => unknown): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = () => {
        try {
          this.controller.signal.throwIfAborted();
          if (!condition()) return;
          resolve();
        } catch (error) {
          reject(error);
        }
        this.waiting.delete(check);
      };
      this.waiting.add(check);
      check();
    });
  }

  /** Throws Disconnected if the connection ends first. */
  async request(session: NodeSession, request: wire.IRequest): Promise<wire.Reply> {
    this.controller.signal.throwIfAborted();
    const reply = await session.request({ ...request, experiment: this.experiment });
    if (!reply.failure) return reply;
    const { detail, field } = reply.failure;
    const message = `node ${session.name}: ${detail}`;
    throw field == null ? new Error(message) : new InputError(message, field || undefined);
  }

  /** Asks again whenever the node comes back. */
  async requestWithRetry(
    name: string,
    requestFor: (session: NodeSession) => wire.IRequest,
  ): Promise<wire.Reply> {
    for (let i = 0; i <= MOST_RETURNS; i++) {
      await this.until(() => this.session(name));
      try {
        const session = this.session(name);
        if (session) return await this.request(session, requestFor(session));
      } catch (error) {
        if (!(error instanceof Disconnected)) throw error;
      }
    }
    throw new BackendLost(`node ${name} left ${MOST_RETURNS} times while it was reading its data`);
  }

  /** `release` is false where the nodes should go on without this process. */
  close(release: boolean): void {
    clearInterval(this.timer);
    this.registry.off('joined', this.wake).off('left', this.part).off('message', this.hear);
    for (const name of release ? this.names : [])
      this.session(name)?.send({ release: { experiment: this.experiment } });
  }
}
