import type { AbsenceRecord } from '../../core/absence/types.js';
import { Agent, type Final, type Snapshot } from '../../core/agent/agent.js';
import type { Start } from '../../core/agent/domain.js';
import type { LinkUse } from '../../core/agent/links.js';
import {
  HUB,
  lastIteration,
  type RunSettings,
  type Neighbourhood,
  type Trials,
} from '../../core/agent/settings.js';
import type { Catalogue } from '../../core/catalogue.js';
import { InputError } from '../../core/errors.js';
import type { MaybeYield } from '../../core/maybe-yield.js';
import { Aggregator, inTrialOrder } from '../../core/measurement/aggregator.js';
import { COUNTER } from '../../core/measurement/measurement.js';
import type { Sample } from '../../core/measurement/sample.js';
import type { AgentConditions, LinkCounts } from '../../core/network/link.js';
import type { Objective } from '../../core/objectives/objective.js';
import { meanOf } from '../../core/vector.js';
import { VirtualNetwork } from './virtual-network.js';
import { Wires } from './wires.js';

/** A run, without what cannot be copied to another thread. */
export interface Simulated {
  settings: RunSettings;
  neighbourhoods: Neighbourhood[];
  starts: Start[];
  conditions: AgentConditions[];
  optimum?: Float64Array;
  /** Stop at the first sample past this virtual time. */
  untilMs: number;
  /** By agent, to replay a run. */
  recordedAges?: Uint16Array[];
  /** Under `neighbourTimeoutMs`. */
  absence?: AbsenceRecord;
}

export interface Ending {
  /** Set where a stream ended before the run did. */
  inputEndedAt?: number;
  /** For each agent: its first trial's iterate, the ages that it used, and its links' counts. */
  agents: (Final & { links: (LinkCounts & { use?: LinkUse })[] })[];
}

/** Whoever follows a simulation. */
export interface Observer {
  sample(sample: Sample): void;
  /** On a stream: all agents, before each iteration. */
  snapshots(snapshots: Snapshot[]): void;
}

/** Gives a sample to the observer, unless it comes too late. False if the run ends there. */
export function passOn(run: Simulated, observer: Observer, sample: Sample, iteration: number) {
  const { counters } = sample;
  if (counters[COUNTER.seconds] * 1000 > run.untilMs) return false;
  observer.sample(sample);
  return counters[COUNTER.divergedAt] === 0 && iteration < lastIteration(run.settings);
}

/** Drives all agents in virtual time, for a range of trials. */
export class Simulation {
  private readonly agents: Agent[];
  private readonly network: VirtualNetwork;
  private readonly aggregator: Aggregator;
  private readonly wires: Wires;
  /** The agent at work, to name it if its algorithm throws. */
  private k = 0;

  constructor(
    private readonly run: Simulated,
    private readonly objectives: Objective[],
    catalogue: Catalogue,
    trials: Trials,
  ) {
    const { settings, neighbourhoods, starts, conditions, optimum, recordedAges } = run;
    const shared = { settings, catalogue, optimum, trials };
    this.agents = neighbourhoods.map(
      (neighbourhood, k) =>
        new Agent({
          ...shared,
          neighbourhood,
          objective: objectives[k],
          start: starts[k],
          recordedAges: recordedAges?.[k],
        }),
    );
    this.wires = new Wires(settings.seed, neighbourhoods, conditions);
    this.network = new VirtualNetwork(settings, this.wires, this.agents);
    const [{ dimension }] = objectives;
    this.aggregator = new Aggregator({ ...shared, neighbourhoods, dimension }, trials.count);
  }

  async play(observer: Observer, maybeYield: MaybeYield): Promise<Ending> {
    const { settings } = this.run;
    const { clocks } = this.wires;
    const live = this.objectives[0].data.stream !== undefined;
    for (let iteration = 0, next = 0; ; iteration++) {
      if (live) observer.snapshots(this.agents.map((it, k) => it.snapshot(clocks[k] / 1000)));
      if (iteration === settings.samples[next]) {
        const sample = this.aggregator.sample(
          this.agents.map((it, k) => it.measure(clocks[k] / 1000)),
        );
        if (settings.evaluated.includes(iteration))
          sample.iterates = inTrialOrder(
            this.agents.map((it) => it.iterates),
            this.objectives[0].dimension,
          );
        if (!passOn(this.run, observer, sample, iteration)) return this.ending();
        next++;
      }
      try {
        for (this.k = 0; !this.begin();) {
          const batch = settings.batch as number;
          const more = await this.objectives[this.k].data.stream!.wait(iteration * batch, batch);
          if (!more) return { ...this.ending(), inputEndedAt: iteration };
        }
        this.iterate(iteration);
      } catch (error) {
        if (error instanceof InputError) throw error;
        throw new Error(this.agents[this.k].blame(error), { cause: error });
      }
      const pause = maybeYield();
      if (pause) await pause;
    }
  }

  /** Takes each agent from `k` on to its first exchange. False where one's stream has no rows yet. */
  private begin(): boolean {
    for (; this.k < this.agents.length; this.k++) {
      const agent = this.agents[this.k];
      if (!agent.begin()) return false;
      this.compute(this.k, 1);
      this.proceed(this.k);
    }
    return true;
  }

  private compute(k: number, batches: number): void {
    if (this.wires.paced && !this.agents[k].links?.allAsleep) this.wires.compute(k, batches);
  }

  private proceed(k: number): void {
    const agent = this.agents[k];
    const sends = agent.proceed();
    this.compute(k, agent.furtherBatches);
    if (sends) this.network.send(k);
  }

  private iterate(iteration: number): void {
    const { agents } = this;
    const hub = this.run.neighbourhoods[0].neighbours[0]?.index === HUB;
    for (let sequence = agents[0].outbox.next - 1; agents[0].iteration === iteration; sequence++) {
      if (hub) this.throughHub(sequence);
      for (this.k = 0; this.k < agents.length; this.k++) {
        this.network.receive(this.k, sequence);
        this.proceed(this.k);
      }
    }
  }

  private throughHub(sequence: number): void {
    const mean = meanOf(
      this.agents.map(({ outbox }) => outbox.payload(sequence, 0) as Float64Array),
    );
    for (const agent of this.agents) agent.mailbox.put(0, sequence, mean);
    const { clocks } = this.wires;
    clocks.fill(clocks.reduce((a, b) => Math.max(a, b)));
  }

  private ending(): Ending {
    return {
      agents: this.agents.map((agent, k) => ({
        ...agent.final(),
        links: this.wires
          .countsOf(k)
          .map((counts, j) => ({ ...counts, use: agent.links?.useOf(j, agent.iteration) })),
      })),
    };
  }
}
