import type { Spells } from '../core/absence/spells.js';
import type { Spell } from '../core/absence/types.js';
import type { Saved } from '../core/agent/agent.js';
import { lastIteration } from '../core/agent/settings.js';
import type { Link } from '../core/network/link.js';
import { bytesOf, numbersOf } from '../core/vector.js';
import { HEARTBEAT_PATH, type wire } from '../proto/codec.js';
import { Attempt, type AttemptOptions } from './attempt.js';
import type { Connection } from './connection.js';
import type { HeartbeatTask } from './link-heartbeat.js';
import { SpellChannel, type SpellDriver } from './spell-channel.js';

/** Heartbeats in one timeout, and the longest time between two. */
const BEATS = 8;
const LONGEST_BEAT_MS = 100;

export interface LifeOptions extends AttemptOptions {
  spells: Spells;
  heartbeatThread(task: HeartbeatTask): void;
}

/** The life that saved a checkpoint. */
export const lifeOf = (saved?: Saved) => saved?.named.life && numbersOf(saved.named.life)[0];

/**
 * Drives an agent under `neighbourTimeoutMs`, until the run ends or the node does. It acts on no change
 * of its links before the orchestrator has stored it, so that every run can be replayed.
 */
export class Life extends Attempt implements SpellDriver {
  declare readonly options: LifeOptions;
  declare readonly channels: SpellChannel[];
  /** Each change of a spell that is not yet stored, the last of them being the `revision`-th. */
  private readonly unstored: Spell[] = [];
  private revision = 0;
  private readonly everyMs: number;
  private readonly board: Float64Array;
  private readonly timer: NodeJS.Timeout;
  /** The iteration that has had its first batch's `computeMs`. */
  private computed = -1;

  constructor(options: LifeOptions) {
    super(options);
    this.everyMs = Math.min(
      LONGEST_BEAT_MS,
      Math.ceil(options.settings.neighbourTimeoutMs! / BEATS),
    );
    this.board = new Float64Array(new SharedArrayBuffer(8 * (1 + 2 * this.channels.length)));
    this.timer = setInterval(() => this.tick(), this.everyMs);
    // A checkpoint's own sample was taken by the life that saved it.
    if (this.agent.iteration > 0) this.passOver();
  }

  get life(): number {
    return this.options.assignment.life;
  }

  get spells(): Spells {
    return this.options.spells;
  }

  get nowMs(): number {
    return this.started ? performance.now() - this.originMs : 0;
  }

  protected override channelTo(j: number, link: Link): SpellChannel {
    return new SpellChannel(this, j, link, this.options.settings.neighbourTimeoutMs!);
  }

  override connect(peers: wire.IPeer[]): void {
    const { id: attempt, everyMs, board } = this;
    super.connect(peers);
    const targets = this.channels.map((_, j) => this.targetOf(j, HEARTBEAT_PATH));
    this.options.heartbeatThread({ attempt, targets, everyMs, board });
  }

  override admit(secret: string, path: string): Connection | undefined {
    return path === HEARTBEAT_PATH
      ? this.channels[this.placeOf(secret)]?.heartbeats
      : super.admit(secret, path);
  }

  private tick(): void {
    const { board, channels } = this;
    board[0]++;
    channels.forEach((channel, j) => {
      board[1 + j] = Date.now() + channel.cutFromMs - this.nowMs;
      board[1 + channels.length + j] = channel.openings;
    });
    for (const channel of channels) channel.tick(this.everyMs);
  }

  override start({ elapsedMs, sample }: wire.IStart): void {
    // Samples before its checkpoint are other lives' to give.
    super.start({ elapsedMs, sample: Math.max(sample!, this.reporter.first) });
    this.tick();
  }

  enter(spell: Spell): void {
    this.unstored.push(spell);
    this.revision++;
    this.agent.links!.moveTo(this.agent.iteration);
    this.reporter.send();
  }

  protected override status(): wire.IReport {
    const { unstored, revision, spells } = this;
    const changed = [...new Set(unstored)].map((spell) => [spells.all.lastIndexOf(spell), spell]);
    return {
      ...super.status(),
      revision,
      spellsJson: changed.length ? JSON.stringify(changed) : '',
    };
  }

  override commit(commit: wire.ICommit): void {
    super.commit(commit);
    const { unstored } = this;
    unstored.splice(0, unstored.length - (this.revision - commit.revision!));
    this.arrived();
  }

  protected override ready(): boolean {
    return this.unstored.length === 0 && super.ready();
  }

  /** Sleeps to the first round in which a link is in use, if it knows of one. */
  protected override mayBegin(): boolean {
    const { agent, spells, options } = this;
    const round = this.unstored.length === 0 ? spells.nextRound(agent.iteration) : undefined;
    if (round === undefined || round === agent.iteration) return round !== undefined;
    agent.sleepUntil(Math.min(round, lastIteration(options.settings)));
    return this.passOver();
  }

  /** Gives no measurement for the samples up to where the agent stands. False if that ends the run. */
  private passOver(): boolean {
    const { samples } = this.options.settings;
    for (; samples[this.nextSample] <= this.agent.iteration; this.nextSample++)
      this.reporter.skip();
    if (this.nextSample === samples.length) this.finish();
    return this.nextSample < samples.length;
  }

  /** The wait comes first, since its links may go meanwhile, and a round that has begun must be sent. */
  protected override begin(now: number): boolean {
    const { agent } = this;
    if (this.computed !== agent.iteration && this.computes(now, 1, this.resume)) {
      this.computed = agent.iteration;
      return false;
    }
    this.computed = -1;
    return agent.begin();
  }

  /** A life may end at any time, so the iterates that are to be evaluated go with its measurement. */
  protected override sample(evaluated: boolean): void {
    this.reporter.add(this.agent.measure(this.seconds, evaluated));
  }

  protected override checkpoint(due: boolean): void {
    const { agent, options } = this;
    if (!due && agent.iteration < lastIteration(options.settings)) return;
    const saved = agent.save();
    saved.named.life = bytesOf(Float64Array.of(this.life));
    options.checkpoints.save(agent.iteration, saved);
  }

  override close(): void {
    clearInterval(this.timer);
    super.close();
    const { everyMs, board } = this;
    this.options.heartbeatThread({ attempt: 0, targets: [], everyMs, board });
  }
}
