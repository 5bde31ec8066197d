import { randomBytes } from 'node:crypto';
import type { Breathe } from '../core/breathe.js';
import type { Catalogue } from '../core/catalogue.js';
import { messageOf } from '../core/errors.js';
import { LIMITS } from '../core/experiment/limits.js';
import { isFile } from '../core/experiment/types.js';
import { topologySize } from '../core/graph/size.js';
import type { ExperimentSummary, NodeSummary, Understanding } from '../core/status.js';
import { counted, sortNames } from '../core/text.js';
import { prepare } from '../engine/prepare.js';
import { outlineOf, studyOf, warningsOf, type Study } from '../engine/study.js';
import { understandingOf } from '../engine/understanding.js';
import { breather } from '../runtime/breather.js';
import type { Log } from '../runtime/log.js';
import { Serial } from '../runtime/serial.js';
import type { DocumentKind } from './documents.js';
import { forgetful } from './fleet/journal.js';
import { NetworkFleet } from './fleet/network-fleet.js';
import type { Registry } from './fleet/registry.js';
import { checkFitsNodes, mostAgents, poolOf } from './fleet/seating.js';
import { Job } from './job.js';
import { jsonParts, type Parts } from './json-parts.js';
import { Refusal } from './refusal.js';
import type { Store } from './store.js';

const STORE_RETRY_MS = 2000;
/** Over all its runs: an experiment with more has its graphs built while no other such has. */
const MANY_EDGES = 50_000;

const newId = () => randomBytes(6).toString('hex');
const shortage = (needed: number, nodes: number) =>
  `needs ${counted(needed, 'node')}, and ${nodes} ${nodes === 1 ? 'is' : 'are'} connected. Start more with ` +
  `\`peergrad node\`, or under Compose with \`docker compose up -d --scale node=${needed}\`.`;

/** Runs one experiment at a time, so that none disturbs another's timing. */
export class Queue {
  /** In the order of their arrival. A job leaves once it has ended and is stored. */
  readonly jobs = new Map<string, Job>();
  /** The id of whatever has the nodes. */
  private holder?: string;
  private closed = false;
  private readonly largeStudies = new Serial();
  private readonly retry = setInterval(() => {
    for (const job of this.jobs.values()) void job.flush();
    this.schedule();
  }, STORE_RETRY_MS).unref();

  constructor(
    private readonly store: Store,
    private readonly registry: Registry,
    readonly catalogue: Catalogue,
    private readonly log: Log,
  ) {
    registry.on('left', () => this.schedule());
    registry.on('joined', (member) => {
      const { experiment } = member.registration;
      if (experiment && experiment !== this.holder && !this.isParked(experiment)) {
        member.send({ release: { experiment } });
        // If that experiment is resumed later, it must not count on this node's attempt.
        member.registration.attempt = 0;
      }
      this.schedule();
    });
  }

  /** Stored as unfinished, but not resumed: its nodes keep what they have of it. */
  private isParked(id: string): boolean {
    return !this.jobs.has(id) && this.store.summary(id)?.status === 'queued';
  }

  /** `onNodes` is false for an experiment that is only predicted. */
  async study(input: unknown, breathe: Breathe = breather(), onNodes = true): Promise<Study> {
    const outline = await outlineOf(input, this.catalogue, breathe);
    if (onNodes) checkFitsNodes(outline.runs);
    const edges = outline.runs.reduce(
      (sum, run) => sum + topologySize(run.experiment.topology).edges,
      0,
    );
    const build = () => studyOf(outline, breathe);
    return edges > MANY_EDGES ? this.largeStudies.run(build) : build();
  }

  /** Takes over what an earlier process left. Call it before any node can connect. */
  async resume(): Promise<void> {
    for (const { summary, fleet } of this.store.unfinished()) {
      try {
        await outlineOf(
          await this.store.value(summary.id, 'experiment'),
          this.catalogue,
          breather(),
        );
        this.jobs.set(summary.id, new Job(summary, this.store, this.log, fleet));
      } catch (error) {
        // Its runs stay, for an orchestrator that has the plugin again.
        const detail = `this orchestrator cannot resume it: ${messageOf(error)} If a plugin is missing, restart it with that --plugin.`;
        this.store.restate({ ...summary, status: 'queued', detail }, fleet);
      }
    }
    this.schedule();
  }

  /** Resolves once the experiment is stored. */
  async submit(input: unknown): Promise<Job> {
    const studied = await this.study(input);
    if (this.jobs.size >= LIMITS.queue) {
      throw new Refusal(
        429,
        `the queue holds ${LIMITS.queue} experiments, which is its limit. Wait, or cancel some.`,
      );
    }
    const summary: ExperimentSummary = {
      ...{ id: newId(), name: studied.experiment.name, status: 'queued', progress: 0 },
      ...{ agents: mostAgents(studied).length, runs: studied.subjects.length },
      ...{ warnings: warningsOf(studied), createdAt: new Date().toISOString() },
    };
    this.store.accept(summary, studied.experiment);
    const job = new Job(summary, this.store, this.log);
    this.jobs.set(job.id, job);
    this.log.info({ experiment: job.id, name: summary.name }, 'experiment accepted');
    this.schedule();
    return job;
  }

  private schedule(): void {
    if (this.closed) return;
    for (const job of this.jobs.values()) if (job.ended && !job.unsaved) this.jobs.delete(job.id);
    const nodes = [...this.registry.members.keys()];
    const waiting = [...this.jobs.values()].filter((job) => job.waiting);
    // Of two that were under way, the earlier was parked, and the nodes hold the later.
    const next =
      waiting.findLast((job) => job.earlier) ??
      waiting.find((job) => job.summary.agents <= nodes.length);
    if (next && !this.holder) {
      const run = () => next.run(this.registry, nodes, (input) => this.study(input));
      this.withNodes(next.id, run).catch((error) =>
        this.log.error({ experiment: next.id, error: messageOf(error) }, 'an experiment broke off'),
      );
    }
    for (const job of waiting.filter(({ id }) => id !== this.holder)) {
      const { agents, detail: before } = job.summary;
      const detail =
        agents > nodes.length
          ? shortage(agents, nodes.length)
          : `waiting for experiment ${this.holder}`;
      if (detail !== before) job.update({ detail });
    }
  }

  private async withNodes<T>(id: string, work: () => Promise<T>): Promise<T> {
    this.holder = id;
    try {
      return await work();
    } finally {
      this.holder = undefined;
      this.schedule();
    }
  }

  /** Has the nodes read an experiment's files, and runs nothing. */
  async askNodes(studied: Study): Promise<Understanding> {
    if (!studied.subjects.every(({ experiment }) => isFile(experiment.data)))
      return understandingOf(studied);
    const nodes = [...this.registry.members.keys()];
    const needed = mostAgents(studied).length;
    if (needed > nodes.length)
      throw new Refusal(409, `the experiment ${shortage(needed, nodes.length)}`);
    if (this.holder)
      throw new Refusal(
        409,
        `the nodes are busy with experiment ${this.holder}. Try again after it.`,
      );
    const id = newId();
    return this.withNodes(id, async () => {
      const fleet = new NetworkFleet(
        id,
        studied,
        this.registry,
        forgetful(poolOf(studied, nodes)),
        new AbortController(),
      );
      try {
        return understandingOf(studied, await prepare(id, studied, fleet, breather()));
      } finally {
        fleet.crew.dismiss(true);
      }
    });
  }

  summaries(): ExperimentSummary[] {
    return this.store.summaries().map((stored) => this.jobs.get(stored.id)?.summary ?? stored);
  }

  summary(id: string): ExperimentSummary {
    const summary = this.jobs.get(id)?.summary ?? this.store.summary(id);
    if (!summary)
      throw new Refusal(404, `there is no experiment ${id}. GET /api/experiments lists them.`);
    return summary;
  }

  /** As JSON. */
  document(id: string, kind: DocumentKind): Parts | undefined {
    const job = this.jobs.get(id);
    const unsaved = job?.ended && job.unsaved?.outcome[kind];
    return unsaved ? jsonParts(unsaved) : this.store.document(id, kind);
  }

  /** Resolves once the experiment has ended. */
  async cancel(id: string): Promise<void> {
    const summary = this.summary(id);
    if (this.isParked(id)) {
      await this.store.finish({ ...summary, status: 'cancelled' }, {});
      for (const member of this.registry.members.values())
        member.send({ release: { experiment: id } });
    }
    await this.jobs.get(id)?.cancel();
    this.schedule();
  }

  async delete(id: string): Promise<void> {
    await this.cancel(id);
    await this.store.delete(id);
    this.jobs.delete(id);
  }

  nodes(): NodeSummary[] {
    const { members } = this.registry;
    const crew = this.jobs.get(this.holder ?? '')?.fleet?.crew;
    const pool = new Set(crew?.pool);
    return sortNames(new Set([...members.keys(), ...pool])).map((name) => {
      const {
        address = '',
        software = '',
        platform = '',
        plugins = {},
      } = members.get(name)?.registration ?? {};
      const status = !pool.has(name) ? 'idle' : crew!.isLost(name) ? 'lost' : 'busy';
      const experiment = pool.has(name) ? this.holder : undefined;
      return {
        name,
        status,
        address,
        version: software,
        platform,
        plugins: Object.keys(plugins),
        experiment,
      };
    });
  }

  /** The nodes go on learning, and the next process resumes. */
  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.retry);
    await Promise.all([...this.jobs.values()].map((job) => job.suspend()));
  }
}
