// The global of this name is a getter, which costs a call on every use.
import { performance } from 'node:perf_hooks';
import type { Input, LiveAgent, Output } from '../core/agent/protocol.js';
import { Alarm } from './alarm.js';

/** An agent that never has to wait still lets the event loop turn this often. */
const TURN_MS = 4;

export interface AgentHost {
  handle(output: Output): void;
  fail(error: unknown): void;
}

/** Drives an agent by the monotonic clock. */
export class RealTimeDriver {
  /** `performance.now()` at the run's time 0. */
  private originMs?: number;
  private readonly alarm = new Alarm(() => this.run());
  /** `paused` waits for a turn of the event loop, and `busy` is within a call of its own. */
  private state: 'idle' | 'busy' | 'paused' | 'stopped' = 'idle';

  constructor(
    private readonly agent: LiveAgent,
    private readonly host: AgentHost,
    /** The newest message can be used only if the sockets are read between iterations. */
    private readonly turnsEachIteration = false,
  ) {}

  get started(): boolean {
    return this.originMs !== undefined;
  }

  /** On the run's clock. */
  get nowMs(): number {
    return this.originMs === undefined ? 0 : performance.now() - this.originMs;
  }

  start(elapsedMs: number): void {
    this.originMs = performance.now() - elapsedMs;
    this.run();
  }

  /** Throws for a message that the agent refuses. */
  deliver(input: Input): void {
    if (this.state === 'stopped') return;
    const now = this.nowMs;
    this.agent.deliver(input, now);
    this.run(now);
  }

  stop(): void {
    this.state = 'stopped';
    this.alarm.set(Infinity);
  }

  private run(now = this.nowMs): void {
    const { state } = this;
    if (state === 'busy' || state === 'stopped') return;
    this.state = 'busy';
    try {
      this.drain();
      const next = state === 'idle' && this.started ? this.work(now) : state;
      if (this.state === 'busy') this.state = next;
    } catch (error) {
      this.stop();
      this.host.fail(error);
    }
  }

  private drain(): void {
    for (let output = this.agent.poll(); output; output = this.agent.poll())
      this.host.handle(output);
  }

  private work(from: number): 'idle' | 'paused' {
    const { agent } = this;
    const { turns } = agent;
    for (let now = from; agent.wakeAt <= now; now = this.nowMs) {
      if (agent.turns > turns && (this.turnsEachIteration || now > from + TURN_MS)) {
        setImmediate(this.resume);
        return 'paused';
      }
      agent.tick(now);
      this.drain();
      if (agent.wakeAt === Infinity) break;
    }
    this.alarm.set(this.originMs! + agent.wakeAt);
    return 'idle';
  }

  private readonly resume = (): void => {
    if (this.state !== 'paused') return;
    this.state = 'idle';
    this.run();
  };
}
