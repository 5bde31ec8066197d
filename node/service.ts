import { join } from 'node:path';
import { DataHost, type DataAccess } from '../agent-data/data-host.js';
import type { Setup } from '../agent-data/queries.js';
import { Agent } from '../core/agent/agent.js';
import { numbersRead, type RunSettings, type Neighbourhood } from '../core/agent/settings.js';
import type { Catalogue } from '../core/catalogue.js';
import { InputError, messageOf } from '../core/errors.js';
import { bytesOf, numbersOf } from '../core/vector.js';
import type { wire } from '../proto/codec.js';
import { digestOf, sameSecret } from '../system/digest.js';
import type { Log } from '../system/log.js';
import { Serial } from '../system/serial.js';
import { Attempt } from './attempt.js';
import { Checkpoints } from './checkpoints.js';
import type { Connection } from './connection.js';
import type { Uplink } from './reporter.js';

/** Multiplications in one gradient that may hold the event loop for a good part of a second. */
const HEAVY = 2e7;

export interface ServiceOptions extends DataAccess {
  name: string;
  catalogue: Catalogue;
  log: Log;
  ca?: string;
  /** False where a node that dies is not started again. */
  checkpoints?: boolean;
  /** Called before work that may block this thread for long. */
  onHeavyWork(): void;
}

function neighbourhoodOf(
  { agent, weight, neighbours }: wire.Assignment,
  { agents }: Setup,
): Neighbourhood {
  const around = (neighbours as wire.Neighbour[]).map((it) => ({
    index: it.agent,
    name: it.name,
    weight: it.weight,
    gamma: it.gamma ?? null,
  }));
  return { index: agent, name: agents[agent], weight, neighbours: around };
}

/** Does what the orchestrator asks, for one experiment after another. */
export class Service {
  experiment = '';
  private attempt?: Attempt;
  /** Counts halts, so that an assignment that one has overtaken is given up. */
  private halts = 0;
  private readonly host: DataHost;
  private readonly checkpoints: Checkpoints;
  /** Those at the evaluated iterations. Sending them during the run would lengthen it. */
  private readonly iterates: Checkpoints;
  /** One for both, so that a checkpoint is never on disk before the iterates that came before it. */
  private readonly files = new Serial();

  constructor(
    private readonly options: ServiceOptions,
    private readonly uplink: Uplink,
  ) {
    this.host = new DataHost(options.catalogue, options);
    const { stateDir, name, log, checkpoints = true } = options;
    // Nodes that share a state folder keep apart.
    const folder = (kind: string) =>
      checkpoints && stateDir ? join(stateDir, kind, digestOf(name)) : undefined;
    this.checkpoints = new Checkpoints(folder('checkpoints'), this.files, log);
    this.iterates = new Checkpoints(folder('iterates'), this.files, log);
  }

  /** The attempt that it can go on with, or 0. */
  get underWay(): number {
    return this.attempt?.started ? this.attempt.id : 0;
  }

  admit(secret: string): Connection | undefined {
    const { agent, neighbours } = this.attempt?.options.assignment ?? { agent: 0, neighbours: [] };
    const j = neighbours.findIndex(
      (it) => it.agent! < agent && it.secret && sameSecret(it.secret, secret),
    );
    return this.attempt?.channels[j]?.connection;
  }

  /** `reply` goes back over the connection that the message came by. */
  handle(message: wire.ToNode, reply: (reply: wire.IReply) => void): void {
    const { request, connect, start, commit, conditions, release, fromHub } = message;
    if (request) return void this.serve(request as wire.Request).then(reply);
    if (release) return void (release.experiment === this.experiment && this.release());
    const { attempt } = this;
    if (!attempt || (connect ?? start ?? commit ?? conditions ?? fromHub)?.attempt !== attempt.id)
      return;
    if (connect) attempt.connect(this.options.ca);
    if (start) attempt.start(start as wire.Start);
    if (conditions) attempt.change(JSON.parse(conditions.json!));
    if (fromHub) attempt.fromHub(fromHub as wire.HubMessage);
    if (commit) {
      attempt.reporter.stored(commit.samples!);
      this.checkpoints.drop((iteration) => iteration < commit.checkpoint!);
    }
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
      if (assignment) await this.assign(assignment as wire.Assignment);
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

  private async answer({
    setupJson,
    agent,
    queryJson,
    point,
  }: wire.Question): Promise<wire.IAnswer> {
    const asked = this.host.ask(JSON.parse(setupJson), [agent], JSON.parse(queryJson), [
      numbersOf(point),
    ]);
    const [{ json = null, vectors }] = await asked;
    return { json: JSON.stringify(json), vectors: vectors.map(bytesOf) };
  }

  private async assign(assignment: wire.Assignment): Promise<void> {
    const { catalogue, log, onHeavyWork } = this.options;
    const { checkpoints, iterates, uplink } = this;
    const halts = this.halt();
    const setup: Setup = JSON.parse(assignment.setupJson);
    const settings: RunSettings = JSON.parse(assignment.settingsJson);
    const [{ objective }] = await this.host.hold(setup, [assignment.agent]);
    const { data } = objective;
    if (halts !== this.halts) throw new Error('the run was called off');
    if (numbersRead(settings, data) > HEAVY) onHeavyWork();
    const optimum = assignment.optimum.length > 0 ? numbersOf(assignment.optimum) : undefined;
    const neighbourhood = neighbourhoodOf(assignment, setup);
    const start = JSON.parse(assignment.startJson);
    const agent = new Agent({ settings, neighbourhood, objective, start, catalogue, optimum });
    const from = assignment.fromIteration;
    const saved = checkpoints.rollBack(from);
    iterates.rollBack(from);
    if (from > 0) agent.restore(from, saved!);
    data.stream?.checkUsed(from * (settings.batch as number));
    this.attempt = new Attempt({
      assignment,
      settings,
      agent,
      stream: data.stream,
      checkpoints,
      iterates,
      uplink,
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
    await Promise.all([this.host.release(), this.files.run(() => undefined)]);
  }
}
