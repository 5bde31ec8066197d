import type { Snapshot } from '../core/agent/agent.js';
import { exchangesOf, hasRegret } from '../core/agent/lateness.js';
import { HUB, lastIteration, type RunSettings, type Seat } from '../core/agent/settings.js';
import type { Change } from '../core/experiment/types.js';
import { COUNTER } from '../core/metrics/measurement.js';
import { Aggregator } from '../core/metrics/sample.js';
import { sampledIterations } from '../core/metrics/schedule.js';
import { Tally } from '../core/metrics/tally.js';
import { Conditions } from '../core/network/conditions.js';
import type { AgentConditions, LinkCounts } from '../core/network/link.js';
import type { RunEvent } from '../core/result.js';
import type { Prepared } from './prepare.js';
import type { Subject } from './study.js';

/** Numbers that a run's measurements may spend on iterates. Past it the centroid split is null. */
export const VECTOR_BUDGET = 16_000_000;

/** A stream that ends before this share of the horizon gets a finer set of samples. */
const EARLY = 0.2;

/** Each edge's γ, in either direction. */
export function gammasOf({ experiment: { proximity }, graph }: Subject) {
  const key = (ends: string[]) => JSON.stringify(ends.toSorted());
  const own = new Map(proximity?.edges.map(({ between, gamma }) => [key(between), gamma]));
  return (k: number, l: number) =>
    (own.size > 0 ? own.get(key([graph.agents[k], graph.agents[l]])) : undefined) ??
    proximity?.gamma ??
    null;
}

function seatsOf(subject: Subject, hub: boolean, linked: boolean): Seat[] {
  const { agents, neighbours, weights } = subject.graph;
  const gamma = gammasOf(subject);
  return agents.map((name, index) => {
    if (hub)
      return {
        index,
        name,
        weight: 0,
        neighbours: [{ index: HUB, name: 'hub', weight: 1, gamma: null }],
      };
    if (!linked) return { index, name, weight: 1, neighbours: [] };
    const around = neighbours[index].map((l, j) => ({
      index: l,
      name: agents[l],
      weight: weights.neighbours[index][j],
      gamma: gamma(index, l),
    }));
    return { index, name, weight: weights.self[index], neighbours: around };
  });
}

/** One run under way: what its agents are told, and what they have reported. */
export class Run {
  readonly settings: RunSettings;
  readonly seats: Seat[];
  readonly hub: boolean;
  /** Whether its agents talk over the graph's edges. */
  readonly linked: boolean;
  readonly tally: Tally;
  conditions: Conditions;
  /** Since its first iteration, by the engine's clock. */
  seconds = 0;
  /** What befell it, beside the injected conditions. */
  events: RunEvent[] = [];
  /** Where the run stood at each injected event before a rollback, by the event's seconds. */
  placed: Record<number, number> = {};
  /** By sender, to each neighbour. `transitMs` is the mean time on the real network. */
  links: (LinkCounts & { transitMs?: number })[][] = [];
  /** By agent, once it has ended. */
  finals?: { iterate: Float64Array; ages?: Uint16Array }[];
  /** By agent, to replay it. */
  recordedAges?: Uint16Array[];
  /** On a stream, by agent: the furthest that it is known to have come. */
  readonly latest: Snapshot[] = [];

  constructor(
    readonly index: number,
    readonly subject: Subject,
    readonly prepared: Prepared,
  ) {
    const { experiment, algorithm, catalogue, graph } = subject;
    const { seed, iterations, trials, batch, start, truth } = experiment;
    const { hub = false, accepts } = catalogue.algorithm(algorithm.name);
    const exchanges = exchangesOf(experiment, algorithm, catalogue);
    const samples = sampledIterations(iterations);
    this.settings = {
      ...{ seed, horizon: iterations, samples, trials, batch, start, truth, algorithm, exchanges },
      domain: accepts?.domain ? experiment.domain : undefined,
      regret: hasRegret(experiment, algorithm),
      vectors: samples.length * graph.agents.length * trials * prepared.dimension <= VECTOR_BUDGET,
    };
    this.hub = hub;
    this.linked = exchanges > 0 && !hub;
    this.seats = seatsOf(subject, hub, this.linked);
    this.tally = new Tally(graph.agents, trials, experiment.cost.kind === 'bearing');
    this.conditions = new Conditions(experiment.network, graph);
  }

  /** The last iteration that every agent is known to have reached. */
  get reached(): number {
    return this.settings.samples[this.tally.samples.length - 1] ?? 0;
  }

  get complete(): boolean {
    return this.tally.samples.length === this.settings.samples.length;
  }

  get over(): boolean {
    return this.complete || this.tally.blownUp !== undefined;
  }

  conditionsOf(k: number): AgentConditions {
    return this.conditions.of(k, this.linked);
  }

  /** Throws an InputError, and changes nothing, if a change does not fit the graph. */
  applyLive(changes: Change[]): void {
    this.conditions = new Conditions(this.subject.experiment.network, this.subject.graph, changes);
  }

  log(kind: RunEvent['kind'], detail: string): void {
    this.events.push({ seconds: this.seconds, iteration: this.reached, kind, detail });
  }

  /** The changes, cuts and healings up to a moment. */
  injected(seconds: number): RunEvent[] {
    const reachedAt = (moment: number) =>
      this.settings.samples[
        this.tally.samples.findLastIndex((it) => it.counters[COUNTER.seconds] <= moment)
      ] ?? 0;
    return this.conditions
      .happenings()
      .filter((event) => event.seconds <= seconds)
      .map((event) => ({
        ...event,
        iteration: this.placed[event.seconds] ?? reachedAt(event.seconds),
      }));
  }

  /** Makes the run end where its input does. Only the samples that still stand are kept. */
  endAt(iterations: number): void {
    const { settings } = this;
    if (iterations >= lastIteration(settings)) return;
    const before = settings.samples;
    settings.samples =
      iterations < EARLY * settings.horizon
        ? sampledIterations(iterations)
        : [...sampledIterations(settings.horizon).filter((it) => it < iterations), iterations];
    const differs = settings.samples.findIndex((it, i) => it !== before[i]);
    this.tally.truncate(differs < 0 ? settings.samples.length - 1 : differs);
  }

  keepLatest(k: number, snapshot: Snapshot): void {
    if (snapshot.iteration >= (this.latest[k]?.iteration ?? 0)) this.latest[k] = snapshot;
  }

  /** Ends the curves of a run that was stopped with the agents' snapshots, and gives those if they are sound. */
  stopAtLatest(): Snapshot[] | undefined {
    const { settings, seats, tally, prepared } = this;
    const latest = seats.map((_, k) => this.latest[k]);
    if (!latest.every((it) => it?.iteration > 0)) return undefined;
    const iteration = latest.reduce((least, it) => Math.min(least, it.iteration), Infinity);
    if (!tally.blownUp && iteration > this.reached) {
      const aggregator = new Aggregator(settings, seats, settings.trials, prepared.dimension);
      settings.samples = [...settings.samples.slice(0, tally.samples.length), iteration];
      tally.add(aggregator.sample(latest.map(({ measurement }) => measurement)));
    }
    return tally.blownUp ? undefined : latest;
  }

  /** Forgets what was measured after an iteration, which is about to be run again. */
  rewindTo(iteration: number): void {
    for (const event of this.injected(this.seconds)) this.placed[event.seconds] = event.iteration;
    this.tally.truncate(this.settings.samples.indexOf(iteration));
  }
}
