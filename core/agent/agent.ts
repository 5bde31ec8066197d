import type { Catalogue } from '../catalogue.js';
import type { LocalData } from '../data/local.js';
import { valuesOf } from '../experiment/types.js';
import { COUNTER, migrateCounters } from '../metrics/measurement.js';
import { Probe } from '../metrics/probe.js';
import { wireBytes } from '../network/framing.js';
import type { Algorithm, Message, Received, State } from '../plugin.js';
import { Feedback } from './feedback.js';
import { Inbox } from './inbox.js';
import { largestAge } from './lateness.js';
import { Mailbox } from './mailbox.js';
import { Outbox } from './outbox.js';
import { HUB, type RunSettings, type Seat, type Trials } from './settings.js';
import { stalenessOf, type Staleness } from './staleness.js';
import { View } from './view.js';

export interface AgentOptions {
  settings: RunSettings;
  seat: Seat;
  data: LocalData;
  catalogue: Catalogue;
  optimum?: Float64Array;
  trials?: Trials;
  /** To replay a run whose staleness depended on timing. */
  recordedAges?: Uint16Array;
}

/** An agent between two iterations. */
export interface Snapshot {
  iteration: number;
  measurement: Float64Array;
  /** The first trial's. */
  iterate: Float64Array;
}

/**
 * Runs an algorithm against messages that arrive early, late or twice. A driver calls `begin`, and
 * then `proceed` until it gives false. After each true it carries the outbox's newest message to the
 * neighbours, and fills the mailbox until the agent is `ready`.
 */
export class Agent {
  readonly view: View;
  readonly outbox: Outbox;
  readonly mailbox: Mailbox;
  readonly staleness: Staleness;
  /** What one trial of the newest message would take on the wire, to one neighbour. */
  bytes = 0;
  private readonly settings: RunSettings;
  private readonly catalogue: Catalogue;
  private readonly algorithm: Algorithm;
  private readonly state: State;
  private readonly feedback: Feedback;
  private readonly inbox: Inbox;
  private readonly probe: Probe;
  private readonly largestAge: number;
  /** Neighbours in the graph: a hub's traffic is not counted. */
  private readonly links: number;
  private steps?: Generator<Message, void, Received>;
  /** The exchange under way, or −1 before an iteration's first. */
  private exchange = -1;

  constructor({ settings, seat, data, catalogue, optimum, recordedAges, ...rest }: AgentOptions) {
    const trials = rest.trials ?? { first: 0, count: settings.trials };
    const degree = seat.neighbours.length;
    const { exchanges } = settings;
    this.settings = settings;
    this.catalogue = catalogue;
    this.algorithm = catalogue.algorithm(settings.algorithm.name);
    this.largestAge = largestAge(settings.algorithm);
    this.links = seat.neighbours.filter(({ index }) => index !== HUB).length;
    this.feedback = new Feedback(settings, seat, data, trials);
    this.view = new View(settings, seat, this.feedback, trials.count, data.dimension);
    const ring = (2 * this.largestAge + 2) * exchanges;
    this.outbox = new Outbox(ring, degree, trials.count);
    this.mailbox = new Mailbox(ring, degree);
    this.staleness = stalenessOf(settings, seat, trials, this.mailbox, recordedAges);
    const start = this.view.w.slice(0, this.largestAge > 0 ? undefined : 0);
    this.inbox = new Inbox(seat, this.mailbox, this.staleness, exchanges, trials.count, start);
    const truth = settings.truth ?? data.truth;
    const landmarks = { optimum, truth: truth && Float64Array.from(truth), table: data.table };
    this.probe = new Probe(settings, seat, trials.count, data.dimension, landmarks);
    this.state = this.algorithm.init(this.view, valuesOf(settings.algorithm));
    if (!this.state) throw new Error('its init must return its state, or {} if it has none');
    const odd = Object.entries(this.state).find(([, it]) => ![it].flat().every(isVector));
    if (odd) throw new Error(`its state "${odd[0]}" is not a vector, so it could not be saved`);
  }

  /** Iterations completed. */
  get iteration(): number {
    return this.view.iteration;
  }

  /** Starts an iteration. False if a stream does not have its rows yet. */
  begin(): boolean {
    const { view, settings } = this;
    if (!this.feedback.advance(view.iteration)) return false;
    view.begin();
    this.staleness.advance?.(view.iteration);
    if (settings.regret) this.probe.suffer(this.feedback, view.played);
    this.steps = this.algorithm.iterate(view, this.state, valuesOf(settings.algorithm));
    return true;
  }

  /** Whether the exchange under way must still wait for the j-th neighbour. */
  lacks(j: number): boolean {
    return this.exchange >= 0 && !this.staleness.choose(j, this.view.iteration, this.exchange);
  }

  ready(): boolean {
    for (let j = 0; j < this.view.neighbours.length; j++) if (this.lacks(j)) return false;
    return true;
  }

  /** Once `ready`: runs to the next exchange and gives true, or to the iteration's end. */
  proceed(): boolean {
    const { view, outbox, inbox, probe, settings, exchange } = this;
    if (exchange >= 0) {
      inbox.open(
        view.iteration,
        exchange,
        outbox.layouts[exchange],
        outbox.payload(outbox.next - 1, 0),
      );
      probe.receive(inbox, settings.regret && exchange === 0 ? view.played : undefined);
    }
    const step = this.steps!.next(inbox);
    const made = step.done ? exchange + 1 : exchange + 2;
    const short = step.done && made < settings.exchanges && view.neighbours.length > 0;
    if (short || made > settings.exchanges) {
      throw new Error(`it declares exchanges: ${settings.exchanges}, but yielded ${made} times`);
    }
    if (step.done) {
      this.exchange = -1;
      view.swing?.observe(view.w, view.iteration);
      this.moveTo(view.iteration + 1);
      probe.checkDivergence(view.w, view.iteration);
      return false;
    }
    const { length } = outbox.post(++this.exchange, step.value);
    const numbers = length / view.trials;
    this.bytes = wireBytes(numbers);
    probe.counters[COUNTER.messages] += this.links;
    probe.counters[COUNTER.bytes] += this.links * this.bytes;
    probe.counters[COUNTER.wireBytes] += this.links * wireBytes(numbers * settings.trials);
    return true;
  }

  private moveTo(iteration: number): void {
    this.view.iteration = iteration;
    this.mailbox.oldest = (iteration - this.largestAge) * this.settings.exchanges;
  }

  /** The reason to give for what `begin` or `proceed` threw. */
  blame(error: unknown): string {
    return `agent ${this.view.name}, iteration ${this.iteration}: ${this.catalogue.explain(error)}`;
  }

  /** The next call overwrites it. */
  measure(seconds: number): Float64Array {
    const { w, swing } = this.view;
    return this.probe.measure(w, seconds, this.feedback.lags, swing?.count() ?? 0);
  }

  /** A stream's rows may never come again, so its drivers take one after every iteration. */
  snapshot(seconds: number): Snapshot {
    const { iteration, w, dimension } = this.view;
    return {
      iteration,
      measurement: this.measure(seconds).slice(),
      iterate: w.slice(0, dimension),
    };
  }

  private get vectors(): Float64Array[] {
    const parts = [this.view, this.feedback, this.staleness, this.probe];
    return [...parts.flatMap(({ state }) => state), ...Object.values(this.state).flat()];
  }

  /** Between iterations: all that is needed to go on, with the messages still in use. */
  save(): Float64Array[] {
    const sent = this.outbox.latest(this.largestAge * this.settings.exchanges);
    return [...this.vectors, ...sent].map((vector) => vector.slice());
  }

  /** On a new agent. */
  restore(iteration: number, stored: Float64Array[]): void {
    const { vectors, probe, settings } = this;
    const saved = stored.map((it, i) =>
      vectors[i] === probe.counters ? migrateCounters(it, settings.trials) : it,
    );
    if (vectors.some((vector, i) => vector.length !== saved[i]?.length)) {
      throw new Error('its state has other vectors than when it was saved: make them all in init');
    }
    vectors.forEach((vector, i) => vector.set(saved[i]));
    this.outbox.restore(iteration * this.settings.exchanges, saved.slice(vectors.length));
    this.moveTo(iteration);
  }
}

const isVector = (value: unknown) => value instanceof Float64Array;
