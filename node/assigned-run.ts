import type { Output, Snapshot } from '../core/agent/protocol.js';
import { hasIncarnations, keepsIterates } from '../core/agent/settings.js';
import type { RowStream } from '../core/data/table-types.js';
import type { LinkInterval } from '../core/delivery/absence-record.js';
import { messageOf } from '../core/errors.js';
import { bytesOf } from '../core/vector.js';
import type { wire } from '../proto/codec.js';
import { fromHubMessage, toHubMessage } from '../proto/hub.js';
import { measurementToWire } from '../proto/measurement.js';
import { RealTimeDriver, type AgentHost } from '../system/real-time.js';
import type { Checkpoints } from './checkpoints.js';
import type { EventJournal } from './event-journal.js';
import { Links, type LinkOptions } from './links.js';
import { Reporter, type Uplink } from './reporter.js';

export interface AssignedRunOptions extends LinkOptions {
  stream?: RowStream;
  checkpoints: Checkpoints;
  /** Where the iterates wait to be evaluated. */
  iterates: Checkpoints;
  journal: EventJournal;
  uplink: Uplink;
}

/** Gives an agent sockets, a clock, a disk and the orchestrator, from its start or a checkpoint to the end of a run. */
export class AssignedRun implements AgentHost {
  readonly attempt: number;
  readonly driver: RealTimeDriver;
  readonly links: Links;
  private readonly reporter: Reporter;
  private readonly outcome = { waitingForData: false, inputEnded: false, failure: '' };
  private latest?: Snapshot;
  /** The changes of its link intervals that are not yet stored, and how many there have been. */
  private unstored: { place: number; interval: LinkInterval; revision: number }[] = [];
  private revision = 0;

  constructor(readonly options: AssignedRunOptions) {
    const { assignment, settings, agent, uplink } = options;
    this.attempt = assignment.attempt;
    const { maxStaleness, asynchronous } = settings.algorithm;
    this.driver = new RealTimeDriver(agent, this, maxStaleness > 0 || Boolean(asynchronous));
    this.links = new Links(options, this.driver, () => this.reporter.send());
    const first = settings.samples.indexOf(assignment.fromIteration);
    this.reporter = new Reporter(first, uplink, () => this.status());
  }

  private status(): wire.IReport {
    const { checkpoints, iterates, agent } = this.options;
    const { unstored, latest } = this;
    const changes = unstored.map(({ place, interval }) => [place, interval]);
    return {
      attempt: this.attempt,
      iteration: agent.iteration,
      checkpoint: checkpoints.newest,
      storageError: checkpoints.error || iterates.error,
      links: this.links.report(),
      latest: latest && {
        iteration: latest.iteration,
        position: latest.position,
        measurement: measurementToWire(latest.measurement),
      },
      nowMs: this.driver.nowMs,
      logs: agent.logs?.(),
      revision: this.revision,
      intervalsJson: changes.length > 0 ? JSON.stringify(changes) : '',
      ...this.outcome,
    };
  }

  start({ elapsedMs, sample }: wire.IStart): void {
    const { reporter, driver } = this;
    try {
      // The samples before its checkpoint are other incarnations' to give.
      reporter.resumeFrom(
        Math.max(sample!, hasIncarnations(this.options.settings) ? reporter.first : 0),
      );
    } catch (error) {
      driver.stop();
      this.fail(error);
    }
    if (driver.started) reporter.send();
    else driver.start(elapsedMs!);
  }

  commit({ samples, checkpoint, revision, logs }: wire.Commit): void {
    this.reporter.stored(samples);
    this.options.checkpoints.drop((iteration) => iteration < checkpoint);
    this.unstored = this.unstored.filter((it) => it.revision > revision);
    this.driver.deliver({ kind: 'stored', revision });
    if (logs.length > 0) this.driver.deliver({ kind: 'logged', logs: logs as wire.LogPart[] });
  }

  fromHub(message: wire.HubMessage): void {
    try {
      this.driver.deliver(fromHubMessage(message, 0));
    } catch (error) {
      this.fail(error);
    }
  }

  handle(output: Output): void {
    const { options, links, reporter } = this;
    switch (output.kind) {
      case 'message':
      case 'notice':
        if (output.kind === 'notice' && output.notice.log) options.journal.write(output.notice.log);
        if (options.neighbourhood.role === 'client')
          return options.uplink.send({ toHub: toHubMessage(output, this.attempt) });
        return links.connections[output.j].send(output.kind === 'message' ? output.packet : output);
      case 'drop':
        return links.connections[output.j].drop('it was cut for longer than neighbourTimeoutMs');
      case 'interval':
        this.unstored.push(output);
        this.revision = output.revision;
        return reporter.send();
      case 'sample':
        reporter.add(output.measurement);
        if (
          output.iterates &&
          !keepsIterates(options.settings, options.settings.samples[output.index])
        )
          options.iterates.save(options.settings.samples[output.index], {
            parts: [bytesOf(output.iterates)],
            named: {},
          });
        return;
      case 'snapshot':
        this.latest = output.snapshot;
        return;
      case 'checkpoint': {
        const life = bytesOf(Float64Array.of(options.assignment.incarnation));
        return options.checkpoints.save(output.iteration, {
          parts: [],
          named: { ...output.saved, life },
        });
      }
      case 'wants-rows':
        return void this.awaitRows(output.first, output.count);
      case 'ended':
        this.outcome.inputEnded = output.early;
        return reporter.send();
    }
  }

  private async awaitRows(first: number, count: number): Promise<void> {
    this.outcome.waitingForData = true;
    try {
      const more = await this.options.stream!.wait(first, count);
      this.outcome.waitingForData = false;
      this.driver.deliver({ kind: 'rows', more });
    } catch (error) {
      const { neighbourhood, agent } = this.options;
      this.fail(`agent ${neighbourhood.name}, iteration ${agent.iteration}: ${messageOf(error)}`);
    }
  }

  fail(error: unknown): void {
    this.outcome.failure = messageOf(error);
    this.reporter.send();
  }

  collect(): wire.IFinal {
    this.driver.stop();
    const { agent } = this.options;
    const [{ iterate, ages }] = agent.finals();
    return {
      iterate: bytesOf(iterate),
      ages: ages && bytesOf(ages),
      links: this.links.report(),
      logs: agent.logs?.(),
    };
  }

  close(): void {
    this.driver.stop();
    this.reporter.stop();
    this.links.close();
  }
}
