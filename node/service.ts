import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { DataHost, type DataAccess } from '../formats/agent-data/data-host.js';
import type { Setup } from '../formats/agent-data/queries.js';
import { firstLife, Spells } from '../core/absence/spells.js';
import { Agent } from '../core/agent/agent.js';
import { numbersRead, type RunSettings, type Neighbourhood } from '../core/agent/settings.js';
import type { Catalogue } from '../core/catalogue.js';
import { InputError, messageOf } from '../core/errors.js';
import { bytesOf, numbersOf } from '../core/vector.js';
import type { wire } from '../proto/codec.js';
import { digestOf } from '../system/digest.js';
import type { Log } from '../system/log.js';
import type { Trust } from '../system/route.js';
import { Serial } from '../system/serial.js';
import { startThread } from '../system/start-thread.js';
import { Attempt } from './attempt.js';
import { Checkpoints } from './checkpoints.js';
import type { Connection } from './connection.js';
import { Life, lifeOf } from './life.js';
import type { HeartbeatTask } from './link-heartbeat.js';
import type { Uplink } from './reporter.js';

/** Multiplications in one gradient that may hold the event loop for a good part of a second. */
const HEAVY = 2e7;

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
  private attempt?: Attempt;
  private last?: { json: string; setup: Setup };
  /** That of the last question, which the next may leave out. */
  private askedAbout?: Setup;
  /** Counts halts, so that an assignment that one has overtaken is given up. */
  private halts = 0;
  private readonly host: DataHost;
  private readonly checkpoints: Checkpoints;
  /** Those at the evaluated iterations. Sending them during the run would lengthen it. */
  private readonly iterates: Checkpoints;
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
  }

  /** The attempt that it can go on with, if any. */
  get underWay(): Pick<wire.IRegistration, 'attempt' | 'life'> {
    const { attempt } = this;
    return attempt?.started ? { attempt: attempt.id, life: attempt.options.assignment.life } : {};
  }

  /** Those of its present edges. */
  get secrets(): string[] {
    return this.attempt?.options.assignment.peers.flatMap(({ secret }) => secret || []) ?? [];
  }

  admit(secret: string, path: string): Connection | undefined {
    return this.attempt?.admit(secret, path);
  }

  /** `reply` goes back over the connection that the message came by. */
  handle(message: wire.ToNode, reply: (reply: wire.IReply) => void): void {
    const { request, connect, start, commit, conditions, release, fromHub } = message;
    if (request) return void this.serve(request as wire.Request).then(reply);
    if (release) return void (release.experiment === this.experiment && this.release());
    const { attempt } = this;
    if (!attempt || (connect ?? start ?? commit ?? conditions ?? fromHub)?.attempt !== attempt.id)
      return;
    if (connect) attempt.connect(connect.peers!);
    if (start) attempt.start(start as wire.Start);
    if (conditions) attempt.change(JSON.parse(conditions.json!));
    if (fromHub) attempt.fromHub(fromHub as wire.HubMessage);
    if (commit) attempt.commit(commit);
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
      if (assignment) return { id, savedBy: await this.assign(assignment as wire.Assignment) };
      if (collect) return { id, final: this.attempt!.collect() };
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

  /** Gives the life that saved its checkpoint, where there are lives. */
  private async assign(assignment: wire.Assignment): Promise<number | undefined> {
    const { catalogue, log, trust, onHeavyWork } = this.options;
    const { checkpoints, iterates, uplink, heartbeatThread } = this;
    const halts = this.halt();
    const setup = this.setupOf(assignment.setupJson);
    const settings: RunSettings = JSON.parse(assignment.settingsJson);
    const neighbourhood: Neighbourhood = JSON.parse(assignment.neighbourhoodJson);
    const [{ objective }] = await this.host.hold(setup, [neighbourhood.index]);
    const { data } = objective;
    if (halts !== this.halts) throw new Error('the run was called off');
    if (numbersRead(settings, objective) > HEAVY) onHeavyWork();
    const optimum = assignment.optimum.length > 0 ? numbersOf(assignment.optimum) : undefined;
    const start = JSON.parse(assignment.startJson);
    const { length } = neighbourhood.neighbours;
    const spells = settings.neighbourTimeoutMs
      ? new Spells(length, assignment.life === 0 ? firstLife(length).spells : [])
      : undefined;
    const agent = new Agent({
      ...{ settings, neighbourhood, objective, start, catalogue, optimum },
      schedule: spells?.schedule,
    });
    const from = assignment.fromIteration;
    const saved = checkpoints.rollBack(from);
    iterates.rollBack(from);
    if (from > 0) agent.restore(from, saved!);
    data.stream?.checkUsed(from * (settings.batch as number));
    const options = {
      ...{ assignment, settings, neighbourhood, agent, trust, checkpoints, iterates, uplink },
      stream: data.stream,
    };
    this.attempt = spells
      ? new Life({ ...options, spells, heartbeatThread })
      : new Attempt(options);
    log.info(
      {
        experiment: this.experiment,
        run: settings.algorithm.label,
        agent: neighbourhood.name,
        from,
      },
      'assigned',
    );
    return from > 0 ? lifeOf(saved) : undefined;
  }

  private turnTo(run: string): Promise<number[][]> {
    return Promise.all([this.checkpoints.turnTo(run), this.iterates.turnTo(run)]);
  }

  private halt(): number {
    this.attempt?.close();
    this.attempt = undefined;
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
