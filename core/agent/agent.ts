import type { Catalogue } from '../catalogue.js';
import { PublicCopies } from '../compression/public-copies.js';
import { valuesOf } from '../experiment/types.js';
import { copyOf, migrateCounters, type Measurement } from '../measurement/measurement.js';
import type { Objective } from '../objectives/objective.js';
import type { Algorithm, Message, Received, State } from '../plugin.js';
import { scheduleOf } from '../schedule/random.js';
import type { LinkSchedule } from '../schedule/types.js';
import { bytesOf, numbersOf } from '../vector.js';
import { withCompression } from '../wrappers/compress.js';
import { estimatorOf } from '../wrappers/estimator.js';
import { Alone, hasLinks, roundOf } from '../wrappers/local-steps.js';
import { doubles, type Payload } from './codec.js';
import type { Start } from './domain.js';
import { Feedback } from './feedback.js';
import { Inbox } from './inbox.js';
import { largestAge } from '../run-options.js';
import { Links } from './links.js';
import { Logs } from './logs.js';
import { Mailbox } from './mailbox.js';
import { Outbox } from './outbox.js';
import { Reads } from './reads.js';
import { Recorder } from './recorder.js';
import { RunningSums } from './running-sums.js';
import { ScheduledInbox } from './scheduled-inbox.js';
import { ScheduledOutbox } from './scheduled-outbox.js';
import { HUB, type Neighbourhood, type RunSettings, type Trials } from './settings.js';
import { Sleep } from './sleep.js';
import { stalenessOf, type Staleness } from './staleness.js';
import { countTraffic } from './traffic.js';
import { STREAMS, View } from './view.js';

export interface AgentOptions {
  settings: RunSettings;
  neighbourhood: Neighbourhood;
  objective: Objective;
  start: Start;
  catalogue: Catalogue;
  optimum?: Float64Array;
  trials?: Trials;
  /** To replay a run whose staleness depended on timing. */
  recordedAges?: Uint16Array;
  /** Where the driver decides the links, in place of the seed. */
  schedule?: LinkSchedule;
}

/** An agent between two iterations. Its measurement has the iterates. */
export interface Snapshot {
  iteration: number;
  measurement: Measurement;
}

/** An agent when its run has ended. */
export interface Final {
  /** The first trial's. */
  iterate: Float64Array;
  /** Of the messages that it used, where timing decided them. */
  ages?: Uint16Array;
}

/** All that an agent needs to go on. */
export interface Saved {
  /** Its vectors, and then the messages that are still in use. */
  parts: Uint8Array[];
  /** What only some algorithms have. */
  named: Record<string, Uint8Array>;
}

const LOG = 'log ';

type Steps = ReturnType<Algorithm['iterate']>;

function* afterSending(message: Message, steps: Steps): Steps {
  yield message;
  yield* steps;
}

/**
 * Runs an algorithm against messages that arrive early, late or twice. A driver calls `begin`, and
 * then `proceed` until it gives false. After each true it carries the outbox's newest message to the
 * neighbours, and fills the mailbox until the agent is `ready`.
 */
export class Agent {
  readonly outbox: Outbox;
  readonly mailbox: Mailbox;
  /** Unset on an undirected graph whose links are always there. */
  readonly links?: Links;
  /** What one trial of the newest message would take on the wire, to one neighbour. */
  bytes = 0;
  /** The batches that the last `proceed` took, apart from an iteration's first. */
  furtherBatches = 0;
  private readonly degree: number;
  private readonly view: View;
  private readonly staleness: Staleness;
  private readonly settings: RunSettings;
  private readonly catalogue: Catalogue;
  private readonly algorithm: Algorithm;
  private readonly state: State;
  private readonly feedback: Feedback;
  private readonly inbox: Inbox;
  private readonly logs: Logs;
  private readonly recorder: Recorder;
  /** The neighbours whose traffic counts. A hub's does not, nor does a measurement's. */
  private readonly peers: number;
  /** Only where a message can be missing. */
  private readonly reads?: Reads;
  /** What the algorithm gets of the inbox, and what it gets in an iteration with no links. */
  private readonly received: Received;
  private readonly alone?: Alone;
  private readonly localSteps: number;
  private readonly largestAge: number;
  private readonly sums?: RunningSums;
  private readonly copies?: PublicCopies;
  private readonly sleep?: Sleep;
  /** The iterations so far that had links. */
  private round = 0;
  private steps?: Steps;
  /** The exchange under way, or −1 before an iteration's first. */
  private exchange = -1;

  constructor(options: AgentOptions) {
    const { settings, neighbourhood, objective, catalogue, optimum, recordedAges } = options;
    const { trials = { first: 0, count: settings.trials } } = options;
    const degree = (this.degree = neighbourhood.neighbours.length);
    const { seed, exchanges, compress, localSteps = 1, force = false } = settings;
    this.settings = settings;
    this.catalogue = catalogue;
    this.localSteps = localSteps;
    this.algorithm = catalogue.algorithm(settings.algorithm.name);
    this.largestAge = largestAge(settings.algorithm);
    const compressor = compress && catalogue.compressor(compress.kind);
    const copies = (this.copies =
      compressor && new PublicCopies(compressor, valuesOf(compress), seed, neighbourhood, trials));
    const codec = copies ?? doubles;
    const links = (this.links =
      neighbourhood.phases &&
      new Links(options.schedule ?? scheduleOf(settings, neighbourhood), neighbourhood, trials));
    if (links?.lossy) this.sums = new RunningSums(degree);
    if (links?.canSleep) this.sleep = new Sleep(links, trials.count);
    const feedback = new Feedback(settings, neighbourhood, objective, trials, links);
    const logs = new Logs(trials.count, catalogue);
    const sleeps = (trial: number) => links?.sleeps(trial) ?? false;
    const estimator = estimatorOf(settings, objective, feedback, trials.count, sleeps);
    const view = new View(
      settings,
      settings.measuresOnly ? { ...neighbourhood, neighbours: [] } : neighbourhood,
      feedback,
      logs,
      trials,
      objective,
      options.start,
      links,
      estimator,
    );
    const reads = new Reads(neighbourhood, force, (links?.rows ?? 1) > 1);
    const ring = (2 * this.largestAge + 2) * exchanges;
    const outbox = links
      ? new ScheduledOutbox(ring, degree, trials.count, codec, settings.trials, links, this.sums)
      : new Outbox(ring, degree, trials.count, codec, settings.trials);
    const mailbox = new Mailbox(ring, degree, codec);
    const staleness = stalenessOf(settings, neighbourhood, trials, mailbox, recordedAges);
    const parts = {
      neighbourhood,
      outbox,
      mailbox,
      staleness,
      codec,
      reads,
      exchanges,
      trials: trials.count,
      start: view.w.slice(0, this.largestAge > 0 ? undefined : 0),
    };
    this.inbox = links ? new ScheduledInbox(parts, links, this.sums) : new Inbox(parts);
    this.received = copies
      ? withCompression(this.inbox, copies, compress!.consensusStep!)
      : this.inbox;
    if (localSteps > 1) this.alone = new Alone(reads);
    if (links || this.alone) this.reads = reads;
    this.peers = neighbourhood.neighbours[0]?.index === HUB || settings.measuresOnly ? 0 : degree;
    [this.feedback, this.logs, this.view] = [feedback, logs, view];
    [this.outbox, this.mailbox, this.staleness] = [outbox, mailbox, staleness];
    const truth = settings.truth ?? objective.data.truth;
    this.recorder = new Recorder(settings, neighbourhood, view, feedback, logs, catalogue, {
      optimum,
      truth: truth && Float64Array.from(truth),
      table: objective.table,
      l1: objective.l1,
    });
    this.state = this.algorithm.init(view, valuesOf(settings.algorithm));
    if (!this.state) throw new Error('its init must return its state, or {} if it has none');
    const odd = Object.entries(this.state).find(([, it]) => ![it].flat().every(isVector));
    if (odd) throw new Error(`its state "${odd[0]}" is not a vector, so it could not be saved`);
  }

  /** Iterations completed. */
  get iteration(): number {
    return this.view.iteration;
  }

  /** Every trial's. They change as it goes on. */
  get iterates(): Float64Array {
    return this.view.w;
  }

  /** Whether the iteration under way has links. */
  private get linked(): boolean {
    return this.localSteps === 1 || hasLinks(this.view.iteration, this.localSteps);
  }

  /** Starts an iteration. False if a stream does not have its rows yet. */
  begin(): boolean {
    const { view, settings } = this;
    this.links?.moveTo(this.round);
    if (!this.feedback.advance(view.iteration)) return false;
    view.begin();
    this.sleep?.remember(this.learnt);
    if (this.linked) this.staleness.advance?.(this.round);
    if (settings.regret) this.recorder.recordLoss();
    const steps = this.algorithm.iterate(view, this.state, valuesOf(settings.algorithm));
    this.steps = settings.measuresOnly ? afterSending([view.played], steps) : steps;
    return true;
  }

  /** Whether this iteration uses a message of the j-th neighbour. */
  expects(j: number): boolean {
    return !this.links || this.links.rowsFrom(j) > 0;
  }

  /** Whether the exchange under way must still wait for the j-th neighbour. */
  lacks(j: number): boolean {
    return (
      this.exchange >= 0 && this.expects(j) && !this.staleness.choose(j, this.round, this.exchange)
    );
  }

  ready(): boolean {
    for (let j = 0; j < this.degree; j++) if (this.lacks(j)) return false;
    return true;
  }

  /** Throws for a message of the j-th neighbour that is damaged, if the agent can tell yet. */
  check(j: number, sequence: number, payload: Payload): void {
    const layout = this.outbox.layouts[sequence % this.settings.exchanges];
    if (layout) this.mailbox.codec.check?.(payload, layout, j, sequence);
  }

  /** Once `ready`: runs to the next exchange and gives true, or to the iteration's end. */
  proceed(): boolean {
    const { view, outbox, inbox, recorder, settings, exchange, linked } = this;
    if (exchange >= 0) {
      inbox.open(this.round, exchange);
      recorder.receive(inbox, settings.regret && exchange === 0 ? view.played : undefined);
    }
    const { extraBatches } = this.feedback;
    let step = this.steps!.next(this.received);
    if (exchange >= 0) inbox.close();
    let made = step.done ? exchange + 1 : exchange + 2;
    while (!linked && !step.done && made <= settings.exchanges) {
      step = this.steps!.next(this.alone!.open(step.value));
      if (!step.done) made++;
    }
    this.furtherBatches = this.feedback.extraBatches - extraBatches;
    const short = step.done && made < settings.exchanges && view.neighbours.length > 0;
    if (short || made > settings.exchanges) {
      const added = Number(settings.measuresOnly);
      throw new Error(
        `it declares exchanges: ${settings.exchanges - added}, but yielded ${made - added} times`,
      );
    }
    if (step.done) {
      this.exchange = -1;
      view.checkProx(this.algorithm);
      this.reads?.check();
      if (linked) this.links?.tally();
      this.sleep?.restore(this.learnt);
      view.oscillation?.observe(view.w, view.iteration);
      this.moveTo(view.iteration + 1);
      recorder.checkDivergence(view.w, view.iteration);
      return false;
    }
    const shape = outbox.post(++this.exchange, step.value);
    countTraffic(recorder.counters, shape, this.peers, this.mailbox.codec, this.links);
    this.bytes = shape.trialBytes;
    return true;
  }

  private moveTo(iteration: number): void {
    this.view.iteration = iteration;
    this.round = roundOf(iteration, this.localSteps);
    this.mailbox.oldest = (this.round - this.largestAge) * this.settings.exchanges;
  }

  /** Between iterations: passes over those before `iteration`, and changes nothing else. */
  sleepUntil(iteration: number): void {
    this.moveTo(iteration);
    this.outbox.restore(this.round * this.settings.exchanges, []);
  }

  /** The reason to give for what `begin` or `proceed` threw. */
  blame(error: unknown): string {
    return `agent ${this.view.name}, iteration ${this.iteration}: ${this.catalogue.explain(error)}`;
  }

  /** It holds until the agent goes on. */
  measure(seconds: number, withIterates = false): Measurement {
    return this.recorder.measure(seconds, withIterates || this.settings.vectors);
  }

  /** A stream's rows may never come again, so its drivers take one after every iteration. */
  snapshot(seconds: number): Snapshot {
    return { iteration: this.iteration, measurement: copyOf(this.recorder.measure(seconds, true)) };
  }

  final(): Final {
    const { w, dimension } = this.view;
    return { iterate: w.slice(0, dimension), ages: this.staleness.ages };
  }

  /** All that its algorithm can change. */
  private get learnt(): Float64Array[] {
    return [this.view.w, ...Object.values(this.state).flat()];
  }

  private get vectors(): Float64Array[] {
    const parts = [this.view, this.feedback, this.staleness, this.recorder, this.links];
    return [...parts.flatMap((part) => part?.state ?? []), ...Object.values(this.state).flat()];
  }

  /** Between iterations. */
  save(): Saved {
    const { view, feedback, logs } = this;
    const copied = (part: ArrayBufferView) => bytesOf(part).slice();
    const sent = this.outbox.latest(this.largestAge * this.settings.exchanges);
    const named: Saved['named'] = { extraBatches: copied(Float64Array.of(feedback.extraBatches)) };
    for (const [name, { state }] of Object.entries(view.streams)) named[name] = copied(state);
    for (const [name, values] of logs.curves) named[LOG + name] = copied(values);
    for (const part of [this.sums, this.copies]) part?.save(named);
    return { parts: [...this.vectors, ...sent].map(copied), named };
  }

  /** On a new agent. */
  restore(iteration: number, { parts, named }: Saved): void {
    const { vectors, recorder, settings } = this;
    vectors.forEach((vector, i) => {
      const stored = parts[i] && numbersOf(parts[i]);
      const saved =
        vector === recorder.counters ? migrateCounters(stored, settings.trials) : stored;
      if (vector.length !== saved?.length)
        throw new Error(
          'its state has other vectors than when it was saved: make them all in init',
        );
      vector.set(saved);
    });
    for (const name of STREAMS)
      if (named[name]) this.view.stream(name).state.set(numbersOf(named[name]));
    for (const [name, bytes] of Object.entries(named))
      if (name.startsWith(LOG)) this.logs.curve(name.slice(LOG.length)).set(numbersOf(bytes));
    if (named.extraBatches) [this.feedback.extraBatches] = numbersOf(named.extraBatches);
    for (const part of [this.sums, this.copies]) part?.restore(named);
    this.moveTo(iteration);
    this.outbox.restore(this.round * settings.exchanges, parts.slice(vectors.length));
  }
}

const isVector = (value: unknown) => value instanceof Float64Array;
