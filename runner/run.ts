import type { AbsenceRecord, Incarnation } from '../core/delivery/absence-record.js';
import type { Final } from '../core/agent/protocol.js';
import type { Snapshot } from '../core/agent/protocol.js';
import type { Start } from '../core/agent/domain.js';
import { RunLogs } from '../core/asynchrony/run-logs.js';
import { extended } from '../core/extended.js';
import { isLinked } from '../core/run-options.js';
import type { LinkTotals } from '../core/network/link.js';
import {
  hasTimeout,
  lastIteration,
  type Neighbourhood,
  type RunSettings,
} from '../core/agent/settings.js';
import { progressOf } from '../core/experiment/length.js';
import { isPerAgent } from '../core/experiment/types.js';
import { Aggregator } from '../core/measurement/aggregator.js';
import { MetricHistory } from '../core/measurement/history.js';
import { COUNTER } from '../core/measurement/measurement.js';
import { isEmpty, type Sample } from '../core/measurement/sample.js';
import type { Spacing } from '../core/measurement/sampling.js';
import { Conditions } from '../core/network/conditions.js';
import { INSTANT, type AgentConditions } from '../core/network/link.js';
import type { LiveChange } from '../core/network/timeline.js';
import type { RunEvent } from '../core/result.js';
import { listOf, meanOf } from '../core/vector.js';
import type { RunPlan } from './plan.js';
import type { Prepared } from './prepared.js';
import {
  affordablePoints,
  hasBudget,
  hubOf,
  neighbourhoodsOf,
  samplingOf,
  settingsOf,
} from './settings.js';

/** A stream that ends before this share of the horizon gets a finer set of samples. */
const EARLY = 0.2;

/** One run under way: what its agents are told, and what they have reported. */
export class Run {
  readonly settings: RunSettings;
  readonly neighbourhoods: Neighbourhood[];
  /** A further agent, where the algorithm has one. It is in no list of the run's agents. */
  readonly hub?: Neighbourhood;
  /** Whether its agents talk over the graph's edges. */
  readonly linked: boolean;
  readonly history: MetricHistory;
  spacing: Spacing;
  conditions: Conditions;
  /** Since its first iteration, by the engine's clock. */
  seconds = 0;
  /** What befell it, beside the injected conditions. */
  events: RunEvent[] = [];
  /** Where the run stood at each injected event before a rollback, by the event's seconds. */
  placed: Record<number, number> = {};
  /** By sender, to each neighbour. `transitMs` is the mean time on the real network. */
  links: (LinkTotals & { transitMs?: number })[][] = [];
  /** By agent, once it has ended. */
  finals?: Final[];
  /** Set if it has ended before its last sample: at its `seconds` in rounds, or with its agents' snapshots. */
  endedBy?: 'budget' | 'snapshots';
  /** Under a budget, by agent: how it stood at the newest sample that covers it. */
  readonly ends: (Final & { made: number })[] = [];
  /** Those of an asynchronous run. */
  readonly logs = new RunLogs();
  /** To replay it: the ages by agent, the leads by sample, and the sample at which its budget ended it. */
  recordedAges?: Uint16Array[];
  recordedLeads?: number[][];
  recordedEnd?: number;
  /** By agent, if it is asynchronous or has `neighbourTimeoutMs`. */
  incarnations?: Incarnation[][];
  /** Whom its samples cover, to replay it. */
  recordedAbsence?: AbsenceRecord;
  /** On a stream, by agent: the furthest that it is known to have come. */
  readonly latest: (Snapshot & { incarnation?: number })[] = [];

  constructor(
    readonly index: number,
    readonly plan: RunPlan,
    readonly prepared: Prepared,
    /** How often it is evaluated. */
    public points = affordablePoints(plan, prepared),
  ) {
    const { experiment, algorithm, catalogue, graph } = plan;
    this.spacing = hasBudget(plan) ? 'open' : 'scattered';
    this.settings = settingsOf(plan, prepared, points);
    this.hub = catalogue.algorithm(algorithm.name).hub && hubOf(plan);
    this.linked = isLinked(experiment, algorithm, catalogue);
    this.neighbourhoods = neighbourhoodsOf(plan, this.hub, this.linked);
    this.history = new MetricHistory(
      graph.agents,
      experiment.trials,
      catalogue.cost(experiment.cost.kind).localizes ?? false,
    );
    this.conditions = new Conditions(experiment.network, graph);
  }

  /** Whether its algorithm sends over the graph's edges, and so meets their conditions. */
  get communicates(): boolean {
    return this.linked && !this.settings.measuresOnly;
  }

  /** Whether it runs in rounds, and its links' intervals say which messages are used. */
  get hasIntervals(): boolean {
    return this.incarnations !== undefined && !this.settings.times;
  }

  /** The iteration of one of its samples, or in an asynchronous run the agents' mean count by then. */
  iterationOf(index: number): number {
    const { settings, history } = this;
    if (!settings.times) return settings.samples[index] ?? 0;
    return (history.samples[index] ?? (index > 0 ? history.blownUp : undefined))?.iterations ?? 0;
  }

  /** The last iteration that every agent is known to have reached. */
  get reached(): number {
    return this.iterationOf(this.history.samples.length - 1);
  }

  reachedAt(seconds: number): number {
    const { samples } = this.history;
    return this.iterationOf(samples.findLastIndex((it) => it.counters[COUNTER.seconds] <= seconds));
  }

  get progress(): number {
    return progressOf(this.plan, this.reached, this.history.counter('seconds'));
  }

  /** The same run with other samples, which is only to be read. */
  with(samples: Sample[], settings?: Partial<RunSettings>): Run {
    return Object.assign(Object.create(Run.prototype), this, {
      history: this.history.with(samples),
      settings: { ...this.settings, ...settings },
    });
  }

  add(sample: Sample): void {
    const { history, settings, ends } = this;
    const index = history.samples.length;
    history.add(sample);
    const added = history.samples[index];
    if (settings.budgetMs === undefined || !added) return;
    // Any sample may be the last, but only the newest can still be.
    const before = history.samples[index - 1];
    if (before && !settings.evaluated.includes(settings.samples[index - 1]))
      for (const each of [before, before.standing ?? before]) each.iterates = undefined;
    const { iterates } = added.standing ?? added;
    let at = 0;
    for (let k = 0; iterates && k < this.neighbourhoods.length; k++) {
      if (added.lives?.[k] === -1) continue;
      const made = settings.samples[index + (added.standing?.leads[k] ?? 0)];
      ends[k] = { iterate: iterates.slice(at, (at += settings.dimension)), made };
    }
  }

  /** The samples so far that are still to be evaluated, each with its iteration. */
  get unevaluated(): [number, Sample][] {
    const { samples, evaluated, budgetMs } = this.settings;
    return this.history.samples.flatMap((sample, i) => {
      if (!evaluated.includes(samples[i]) || isEmpty(sample)) return [];
      const { standing } = sample;
      const shown = !standing ? [sample] : budgetMs ? [standing] : [sample, standing];
      return shown
        .filter((it) => !it.evaluated)
        .map((it): [number, Sample] => [this.iterationOf(i), it]);
    });
  }

  get isAtRecordedEnd(): boolean {
    return this.history.samples.length - 1 === this.recordedEnd;
  }

  get complete(): boolean {
    return this.history.samples.length === this.settings.samples.length;
  }

  get over(): boolean {
    return this.complete || this.history.blownUp !== undefined;
  }

  /** By agent. */
  get starts(): Start[] {
    const { start } = this.plan.experiment;
    const own = start === 'local' ? this.prepared.localStarts! : start;
    if (!isPerAgent(own)) return this.neighbourhoods.map(() => own);
    // A hub's agents all take the same steps, so they would stay apart for ever.
    const mean = this.hub && listOf(meanOf(own.map((it) => Float64Array.from(it))));
    return mean ? own.map(() => mean) : own;
  }

  aggregator(): Aggregator {
    const { settings, neighbourhoods, plan, prepared } = this;
    return new Aggregator({
      optimum: prepared.optimum,
      settings,
      neighbourhoods,
      catalogue: plan.catalogue,
    });
  }

  /** Makes it measure as a stored state or a record says, in place of what its plan gives. */
  setSampling(spacing: Spacing, metrics = this.settings.metrics, points = this.points): void {
    const { settings } = this;
    const last = lastIteration(settings);
    this.spacing = spacing;
    this.points = points;
    Object.assign(settings, samplingOf(this, settings.horizon), { metrics });
    this.endAt(last);
  }

  conditionsOf(k: number): AgentConditions {
    const { conditions, hub } = this;
    if (k === hub?.index) {
      const links = hub.neighbours.map(({ index }) => conditions.withHub(index));
      return { ...conditions.of(0, false), links, pace: [{ atMs: 0, computeMs: 0 }] };
    }
    const own = conditions.of(k, this.linked);
    if (hub) return extended(own, { links: [conditions.withHub(k)] });
    return this.settings.measuresOnly
      ? extended(own, { links: own.links.map(() => INSTANT) })
      : own;
  }

  /** Throws an InputError, and changes nothing, if a change does not fit the graph. */
  applyLive(changes: LiveChange[]): void {
    this.conditions = new Conditions(this.plan.experiment.network, this.plan.graph, changes);
  }

  log(kind: RunEvent['kind'], detail: string): void {
    this.events.push({ seconds: this.seconds, iteration: this.reached, kind, detail });
  }

  /** The changes, cuts and healings up to a moment. */
  injected(seconds: number): RunEvent[] {
    // A cut is the event with no new network, and none reaches a hub's links.
    return this.conditions
      .happenings()
      .filter((event) => event.seconds <= seconds && (event.network || !this.hub))
      .map((event) => ({
        ...event,
        iteration: this.placed[event.seconds] ?? this.reachedAt(event.seconds),
      }));
  }

  /** Makes the run end where its input does. Only the samples that still stand are kept. */
  endAt(iterations: number): void {
    const { settings } = this;
    if (iterations >= lastIteration(settings) || settings.times) return;
    const { samples: before, evaluated } = settings;
    // Finer samples take a rollback, and there is none under a timeout.
    const finer =
      iterations < EARLY * settings.horizon && !hasTimeout(settings) && this.spacing !== 'open';
    const uncut = samplingOf(this, finer ? iterations : settings.horizon);
    const cut = (all: number[]) => [...all.filter((it) => it < iterations), iterations];
    settings.samples = cut(uncut.samples);
    if (settings.evaluated.length > 0) settings.evaluated = cut(uncut.evaluated);
    const differs = settings.samples.findIndex(
      (it, i) => it !== before[i] || settings.evaluated.includes(it) !== evaluated.includes(it),
    );
    this.history.truncate(differs < 0 ? settings.samples.length - 1 : differs);
  }

  keepLatest(k: number, snapshot: Snapshot): void {
    if (this.endedBy === 'snapshots') return;
    const incarnation =
      this.recordedAbsence?.latest?.[k]?.life ??
      (this.incarnations && this.incarnations[k].length - 1);
    if (this.settings.times || snapshot.iteration >= (this.latest[k]?.iteration ?? 0))
      this.latest[k] = { ...snapshot, incarnation };
  }

  /** Forgets what was measured after an iteration, which is about to be run again. */
  rewindTo(iteration: number): void {
    for (const event of this.injected(this.seconds)) this.placed[event.seconds] = event.iteration;
    this.history.truncate(this.settings.samples.indexOf(iteration));
  }
}
