import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { DataHost, type DataAccess } from '../formats/agent-data/data-host.js';
import type { Setup } from '../formats/agent-data/queries.js';
import { agentOf } from '../core/agent/agent-of.js';
import { upgradeCheckpoint } from '../core/agent/old-checkpoints.js';
import { hasTimeout, lastIteration, numbersRead } from '../core/agent/settings.js';
import type { Neighbourhood, RunSettings } from '../core/agent/settings.js';
import type { Catalogue } from '../core/catalogue.js';
import { InputError, messageOf } from '../core/errors.js';
import { bytesOf, numbersOf } from '../core/vector.js';
import type { wire } from '../proto/codec.js';
import { digestOf } from '../system/digest.js';
import type { Log } from '../system/log.js';
import type { Trust } from '../system/route.js';
import { Serial } from '../system/serial.js';
import { startThread } from '../system/start-thread.js';
import { AssignedRun } from './assigned-run.js';
import { CHECKPOINT_FORMAT_VERSION, Checkpoints } from './checkpoints.js';
import type { Connection } from './connection.js';
import { EventJournal } from './event-journal.js';
import type { HeartbeatTask } from './link-heartbeat.js';
import type { Uplink } from './reporter.js';

/** Multiplications in one gradient that may hold the event loop for a good part of a second. */
const HEAVY = 2e7;

/** Samples from one checkpoint to the next: about twenty in a run. */
const CHECKPOINT_SAMPLES = 25;

/** Under a timeout there is one at the end too, since no neighbour would run the last rounds again. */
const checkpointsOf = (settings: RunSettings) => [
  ...settings.samples.filter((_, i) => i > 0 && i % CHECKPOINT_SAMPLES === 0),
  ...(hasTimeout(settings) ? [lastIteration(settings)] : []),
];

export interface ServiceOptions extends DataAccess {
  name: string;
  catalogue: Catalogue;
  log: Log;
  trust: Trust;
  /** False where a node that dies is not started again. */
  checkpoints?: boolean;
  /** Called before work that may block this thread for long. */
  onHeavyWork(): void;
}

/** Does what the orchestrator asks, for one experiment after another. */
export class Service {
  experiment = '';
  private assigned?: AssignedRun;
  private last?: { json: string; setup: Setup };
  /** That of the last question, which the next may leave out. */
  private askedAbout?: Setup;
  /** Counts halts, so that an assignment that one has overtaken is given up. */
  private halts = 0;
  private readonly host: DataHost;
  private readonly checkpoints: Checkpoints;
  /** Those at the evaluated iterations. Sending them during the run would lengthen it. */
  private readonly iterates: Checkpoints;
  private readonly journal: EventJournal;
  /** One for both, so that a checkpoint is never on disk before the iterates that came before it. */
  private readonly files = new Serial();
  /** Started for the first run under `neighbourTimeoutMs`. */
  private heartbeats?: Worker;

  constructor(
    private readonly options: ServiceOptions,
    private readonly uplink: Uplink,
  ) {
    const { stateDir, name, log, checkpoints = true } = options;
    // Nodes that share a state folder keep apart.
    const pathOf = (kind: string) =>
      checkpoints && stateDir ? join(stateDir, kind, digestOf(name)) : undefined;
    this.host = new DataHost(options.catalogue, { ...options, spool: pathOf('stdin') });
    this.checkpoints = new Checkpoints(pathOf('checkpoints'), this.files, log);
    this.iterates = new Checkpoints(pathOf('iterates'), this.files, log);
    this.journal = new EventJournal(pathOf('events'), log);
  }

  /** The attempt that it can go on with, if any. */
  get underWay(): Pick<wire.IRegistration, 'attempt' | 'incarnation'> {
    if (!this.assigned?.driver.started) return {};
    const { attempt, incarnation } = this.assigned.options.assignment;
    return { attempt, incarnation };
  }

  /** Those of its present edges. */
  get secrets(): string[] {
    return this.assigned?.options.assignment.peers.flatMap(({ secret }) => secret || []) ?? [];
  }

  admit(secret: string, path: string): Connection | undefined {
    return this.assigned?.links.admit(secret, path);
  }

  /** `reply` goes back over the connection that the message came by. */
  handle(message: wire.ToNode, reply: (reply: wire.IReply) => void): void {
    const { request, connect, start, commit, conditions, release, fromHub } = message;
    if (request) return void this.serve(request as wire.Request).then(reply);
    if (release) return void (release.experiment === this.experiment && this.release());
    const { assigned } = this;
    const { attempt } = connect ?? start ?? commit ?? conditions ?? fromHub ?? {};
    if (!assigned || attempt !== assigned.attempt) return;
    if (connect) assigned.links.connect(connect.peers!);
    if (start) assigned.start(start as wire.Start);
    if (conditions)
      assigned.driver.deliver({ kind: 'conditions', conditions: JSON.parse(conditions.json!) });
    if (fromHub) assigned.fromHub(fromHub as wire.HubMessage);
    if (commit) assigned.commit(commit as wire.Commit);
  }

  private async serve({
    id,
    experiment,
    question,
    halt,
    assignment,
    collect,
    iteratesAt,
  }: wire.Request) {
    this.experiment = experiment;
    try {
      if (question) return { id, answer: await this.answer(question as wire.Question) };
      if (assignment) return { id, ...(await this.assign(assignment as wire.Assignment)) };
      if (collect) return { id, final: this.assigned!.collect() };
      if (iteratesAt != null) return { id, iterates: this.iterates.at(iteratesAt)?.parts[0] };
      if (!halt) return { id };
      this.halt();
      const [checkpoints, evaluated] = await this.turnTo(halt.run!);
      return { id, checkpoints, evaluated };
    } catch (error) {
      this.options.log.warn({ experiment, error: messageOf(error) }, 'a request failed');
      const input = error instanceof InputError;
      return {
        id,
        failure: input
          ? { detail: error.detail, field: error.field ?? '' }
          : { detail: messageOf(error) },
      };
    }
  }

  /** The same object while it stays the same, since a wide table's takes long to read. */
  private setupOf(json: string): Setup {
    if (this.last?.json !== json) this.last = { json, setup: JSON.parse(json) };
    return this.last.setup;
  }

  private async answer({
    setupJson,
    agent,
    queryJson,
    point,
  }: wire.Question): Promise<wire.IAnswer> {
    if (setupJson) this.askedAbout = this.setupOf(setupJson);
    const asked = this.host.ask(this.askedAbout!, [agent], JSON.parse(queryJson), [
      numbersOf(point),
    ]);
    const [{ json = null, vectors }] = await asked;
    return { json: JSON.stringify(json), vectors: vectors.map(bytesOf) };
  }

  private readonly heartbeatThread = (task: HeartbeatTask): void => {
    if (task.targets.length > 0)
      this.heartbeats ??= startThread(
        new URL('./link-heartbeat.js', import.meta.url),
        undefined,
      ).on('error', (error) =>
        this.options.log.warn({ error: error.message }, "the links' heartbeats stopped"),
      );
    this.heartbeats?.postMessage(task);
  };

  private async assign(assignment: wire.Assignment): Promise<wire.IReply> {
    const { catalogue, log, trust, onHeavyWork } = this.options;
    const { checkpoints, iterates, journal, uplink, heartbeatThread } = this;
    const halts = this.halt();
    const setup = this.setupOf(assignment.setupJson);
    const settings: RunSettings = JSON.parse(assignment.settingsJson);
    const neighbourhood: Neighbourhood = JSON.parse(assignment.neighbourhoodJson);
    const [{ objective }] = await this.host.hold(setup, [neighbourhood.index]);
    const { data } = objective;
    const from = assignment.fromIteration;
    if (halts === this.halts) for (const store of [checkpoints, iterates]) store.rollBack(from);
    // Where timing matters, a later checkpoint belongs to another history, and must not outlive this.
    await this.files.run(() => undefined);
    const logs =
      settings.times && (await journal.begin(neighbourhood.index, assignment.logLengths));
    if (halts !== this.halts) throw new Error('the run was called off');
    if (numbersRead(settings, objective) > HEAVY) onHeavyWork();
    const optimum = assignment.optimum.length > 0 ? numbersOf(assignment.optimum) : undefined;
    const start = JSON.parse(assignment.startJson);
    const agent = agentOf({
      settings,
      catalogue,
      optimum,
      trials: { first: 0, count: settings.trials },
      members: [{ neighbourhood, objective, start }],
      conditions: [JSON.parse(assignment.conditionsJson)],
      incarnation: assignment.incarnation,
      checkpointsAt: checkpointsOf(settings),
      // A hub's link is never opened anew.
      reliable: neighbourhood.role === 'client',
    });
    const checkpoint = from > 0 ? checkpoints.at(from)! : undefined;
    if (checkpoint) {
      const isOld = (checkpoint.formatVersion ?? Infinity) < CHECKPOINT_FORMAT_VERSION;
      const run = { settings, state: agent.state, degree: neighbourhood.neighbours.length };
      agent.restore(from, isOld ? upgradeCheckpoint(checkpoint, from, run) : checkpoint.named);
    }
    data.stream?.checkUsed(agent.iteration * (settings.batch as number));
    this.assigned = new AssignedRun({
      assignment,
      settings,
      neighbourhood,
      agent,
      trust,
      checkpoints,
      iterates,
      journal,
      uplink,
      heartbeatThread,
      stream: data.stream,
    });
    log.info(
      {
        experiment: this.experiment,
        run: settings.algorithm.label,
        agent: neighbourhood.name,
        from,
      },
      'assigned',
    );
    return { savedBy: checkpoint?.named.life && numbersOf(checkpoint.named.life)[0], logs };
  }

  private turnTo(run: string) {
    const { checkpoints, iterates, journal } = this;
    return Promise.all([checkpoints.turnTo(run), iterates.turnTo(run), journal.turnTo(run)]);
  }

  private halt(): number {
    this.assigned?.close();
    this.assigned = undefined;
    this.journal.close();
    return ++this.halts;
  }

  private async release(): Promise<void> {
    this.halt();
    this.experiment = '';
    await Promise.all([this.host.release(), this.turnTo('')]);
  }

  /** The checkpoints stay, for the next process. */
  async close(): Promise<void> {
    this.halt();
    const { host, files, heartbeats } = this;
    await Promise.all([host.close(), files.run(() => undefined), heartbeats?.terminate()]);
  }
}
