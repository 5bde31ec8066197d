import { Agent, type Snapshot } from '../agent/agent.js';
import { HUB, lastIteration, type RunSettings, type Seat, type Trials } from '../agent/settings.js';
import type { Breathe } from '../breathe.js';
import type { Catalogue } from '../catalogue.js';
import type { LocalData } from '../data/local.js';
import { InputError } from '../errors.js';
import { COUNTER } from '../metrics/measurement.js';
import { Aggregator, type Sample } from '../metrics/sample.js';
import { inForce, type AgentConditions, type LinkCounts } from '../network/link.js';
import { meanOf } from '../vector.js';
import { Wires } from './wires.js';

/** A run, without what cannot be copied to another thread. */
export interface Simulated {
  settings: RunSettings;
  seats: Seat[];
  conditions: AgentConditions[];
  optimum?: Float64Array;
  /** Stop at the first sample past this virtual time. */
  untilMs: number;
  /** By agent, to replay a run. */
  recordedAges?: Uint16Array[];
}

export interface Ending {
  /** Set where a stream ended before the run did. */
  inputEndedAt?: number;
  /** For each agent: its first trial's iterate, the ages that it used, and its links' counts. */
  agents: { iterate: Float64Array; ages?: Uint16Array; links: LinkCounts[] }[];
}

/** Whoever follows a simulation. */
export interface Observer {
  sample(sample: Sample): void;
  /** On a stream: all agents, before each iteration. */
  snapshots(snapshots: Snapshot[]): void;
}

/** Drives all agents in virtual time, for a range of trials. */
export class Simulation {
  private readonly agents: Agent[];
  private readonly wires: Wires;
  private readonly aggregator: Aggregator;
  /** The agent at work, to name it if its algorithm throws. */
  private k = 0;

  constructor(
    private readonly run: Simulated,
    private readonly data: LocalData[],
    catalogue: Catalogue,
    trials: Trials,
  ) {
    const { settings, seats, conditions, optimum, recordedAges } = run;
    const shared = { settings, catalogue, optimum, trials };
    this.agents = seats.map(
      (seat, k) => new Agent({ ...shared, seat, data: data[k], recordedAges: recordedAges?.[k] }),
    );
    this.wires = new Wires(settings, seats, conditions, this.agents);
    this.aggregator = new Aggregator(settings, seats, trials.count, data[0].dimension, optimum);
  }

  async play(observer: Observer, breathe: Breathe): Promise<Ending> {
    const { settings, untilMs } = this.run;
    const { clocks } = this.wires;
    const live = this.data[0].stream !== undefined;
    for (let iteration = 0, next = 0; ; iteration++) {
      if (live) observer.snapshots(this.agents.map((it, k) => it.snapshot(clocks[k] / 1000)));
      if (iteration === settings.samples[next]) {
        const sample = this.aggregator.sample(
          this.agents.map((it, k) => it.measure(clocks[k] / 1000)),
        );
        const { counters } = sample;
        if (counters[COUNTER.seconds] * 1000 > untilMs) return this.ending();
        observer.sample(sample);
        if (counters[COUNTER.divergedAt] > 0 || iteration === lastIteration(settings))
          return this.ending();
        next++;
      }
      try {
        for (this.k = 0; !this.begin();) {
          const batch = settings.batch as number;
          const more = await this.data[this.k].stream!.wait(iteration * batch, batch);
          if (!more) return { ...this.ending(), inputEndedAt: iteration };
        }
        this.iterate(iteration);
      } catch (error) {
        if (error instanceof InputError) throw error;
        throw new Error(this.agents[this.k].blame(error), { cause: error });
      }
      const pause = breathe();
      if (pause) await pause;
    }
  }

  /** Takes each agent from `k` on to its first exchange. False where one's stream has no rows yet. */
  private begin(): boolean {
    const { clocks } = this.wires;
    for (; this.k < this.agents.length; this.k++) {
      const agent = this.agents[this.k];
      if (!agent.begin()) return false;
      clocks[this.k] += inForce(this.run.conditions[this.k].pace, clocks[this.k]).computeMs;
      this.proceed(this.k);
    }
    return true;
  }

  private proceed(k: number): void {
    if (this.agents[k].proceed()) this.wires.send(k);
  }

  private iterate(iteration: number): void {
    const { agents } = this;
    const { exchanges } = this.run.settings;
    const hub = this.run.seats[0].neighbours[0]?.index === HUB;
    for (let sequence = iteration * exchanges; agents[0].iteration === iteration; sequence++) {
      if (hub) this.throughHub(sequence);
      for (this.k = 0; this.k < agents.length; this.k++) {
        this.wires.receive(this.k, sequence);
        this.proceed(this.k);
      }
    }
  }

  private throughHub(sequence: number): void {
    const mean = meanOf(this.agents.map(({ outbox }) => outbox.payload(sequence, 0)));
    for (const agent of this.agents) agent.mailbox.put(0, sequence, mean);
    const { clocks } = this.wires;
    clocks.fill(clocks.reduce((a, b) => Math.max(a, b)));
  }

  private ending(): Ending {
    return {
      agents: this.agents.map(({ view, staleness }, k) => ({
        iterate: view.w.slice(0, view.dimension),
        ages: staleness.ages,
        links: this.wires.links[k].map(({ counts }) => counts),
      })),
    };
  }
}
