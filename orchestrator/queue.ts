import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { ClusterBackend } from '../backends/cluster/backend.js';
import { checkFitsNodes, mostAgents, poolOf } from '../backends/cluster/placement.js';
import { unstored } from '../backends/cluster/progress-store.js';
import type { Registry } from '../backends/cluster/registry.js';
import { checkVirtualTime } from '../backends/simulator/check-time.js';
import type { Catalogue } from '../core/catalogue.js';
import { InputError, messageOf } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import { isFile } from '../core/experiment/types.js';
import { topologySize } from '../core/graph/size.js';
import type { MaybeYield } from '../core/maybe-yield.js';
import type { ExperimentSummary, NodeSummary, ValidationReport } from '../core/status.js';
import { counted } from '../core/text.js';
import { outlineOf, planOf, readsStdin, warningsOf, withNotes } from '../runner/plan.js';
import type { ExperimentPlan } from '../runner/plan.js';
import { prepare } from '../runner/prepare.js';
import { validationReportOf } from '../runner/validation-report.js';
import type { Log } from '../system/log.js';
import { Serial } from '../system/serial.js';
import { yielder } from '../system/yielder.js';
import { ClusterJob } from './cluster-job.js';
import type { DocumentKind } from './documents.js';
import type { Job } from './job.js';
import { jsonParts, type JsonParts } from './json-parts.js';
import { NodeList } from './node-list.js';
import { Refusal } from './refusal.js';
import { SimulationJob } from './simulation-job.js';
import type { Store } from './store.js';
import { withStallTimeout, type Submission } from './submission.js';

const STORE_RETRY_MS = 2000;
/** Over all its runs: an experiment with more has its graphs built while no other such has. */
const MANY_EDGES = 50_000;
/** At least two, so that a short one need not wait for a long one. */
const SIMULATIONS = Math.min(4, Math.max(2, availableParallelism() - 1));

type Engine = ExperimentSummary['engine'];

export interface QueueOptions {
  stateDir: string;
  dataDir?: string;
  /** For the experiments that give none. */
  stallTimeoutMs?: number;
}

const newId = () => randomBytes(6).toString('hex');
const shortage = (needed: number, nodes: number) =>
  `needs ${counted(needed, 'node')}, and ${nodes} ${nodes === 1 ? 'is' : 'are'} connected. Start more with ` +
  `\`peergrad node\`, or under Compose with \`docker compose up -d --scale node=${needed}\`.`;

/** Gives the nodes to one experiment at a time, so that none disturbs another's timing. Simulations go beside it. */
export class Queue {
  /** In the order of their arrival. A job leaves once it has ended and is stored. */
  readonly jobs = new Map<string, Job>();
  /** The id of whatever has the nodes. */
  private holder?: string;
  private closed = false;
  readonly nodeList: NodeList;
  private readonly largePlans = new Serial();
  private readonly retry = setInterval(() => {
    for (const job of this.jobs.values()) void job.flush();
    this.schedule();
  }, STORE_RETRY_MS).unref();

  constructor(
    private readonly store: Store,
    private readonly registry: Registry,
    readonly catalogue: Catalogue,
    private readonly log: Log,
    private readonly options: QueueOptions,
  ) {
    this.nodeList = new NodeList(registry);
    registry.on('left', () => this.schedule());
    registry.on('joined', (session) => {
      const { experiment } = session.registration;
      if (experiment && experiment !== this.holder && !this.isParked(experiment)) {
        session.send({ release: { experiment } });
        // If that experiment is resumed later, it must not count on this node's attempt.
        session.registration.attempt = 0;
      }
      this.schedule();
    });
  }

  /** Stored as unfinished, but not resumed: its nodes keep what they have of it. */
  private isParked(id: string): boolean {
    return !this.jobs.has(id) && this.store.summary(id)?.status === 'queued';
  }

  /** `onNodes` is false for an experiment that is simulated, or only predicted. */
  async plan(
    input: unknown,
    maybeYield: MaybeYield = yielder(),
    onNodes = true,
  ): Promise<ExperimentPlan> {
    const filled = withStallTimeout(input, this.options.stallTimeoutMs);
    const outline = await outlineOf(filled, this.catalogue, maybeYield);
    if (onNodes) checkFitsNodes(outline.runs);
    const edges = outline.runs.reduce(
      (sum, run) => sum + topologySize(run.experiment.topology).edges,
      0,
    );
    const build = () => planOf(outline, maybeYield);
    return edges > MANY_EDGES ? this.largePlans.run(build) : build();
  }

  /** Takes over what an earlier process left. Call it before any node can connect. */
  async resume(): Promise<void> {
    for (const { summary, cluster } of this.store.unfinished()) {
      try {
        await outlineOf(
          await this.store.value(summary.id, 'experiment'),
          this.catalogue,
          yielder(),
        );
        const missing = cluster?.run?.metrics?.find((name) => !this.catalogue.metrics.has(name));
        if (missing) throw new Error(`it measures the metric ${missing}.`);
        const job = this.add(summary);
        if (job instanceof ClusterJob) job.earlier = cluster;
      } catch (error) {
        // Its runs stay, for an orchestrator that has the plugin again.
        const detail = `this orchestrator cannot resume it: ${messageOf(error)} If a plugin is missing, restart it with that --plugin.`;
        this.store.restate({ ...summary, status: 'queued', detail }, cluster);
      }
    }
    this.schedule();
  }

  /** Throws an InputError if it is not valid, or is too large for that engine. */
  async check({ input, notes }: Submission, engine: Engine, maybeYield?: MaybeYield) {
    const experimentPlan = await this.plan(input, maybeYield, engine === 'network');
    if (engine === 'simulator') checkVirtualTime(experimentPlan);
    return withNotes(experimentPlan, notes);
  }

  private add(summary: ExperimentSummary): Job {
    const Kind = summary.engine === 'simulator' ? SimulationJob : ClusterJob;
    const job = new Kind(summary, this.store, this.log);
    this.jobs.set(job.id, job);
    return job;
  }

  /** Resolves once the experiment is stored. */
  async submit(submission: Submission, engine: Engine = 'network'): Promise<Job> {
    const planned = await this.check(submission, engine);
    if (engine === 'simulator' && readsStdin(planned))
      throw new InputError('a simulation here has no standard input. Name a file.', 'data.path');
    if (this.jobs.size >= LIMITS.queue) {
      throw new Refusal(
        429,
        `the queue holds ${LIMITS.queue} experiments, which is its limit. Wait, or cancel some.`,
      );
    }
    const summary: ExperimentSummary = {
      ...{ id: newId(), name: planned.experiment.name, status: 'queued', engine, progress: 0 },
      ...{ agents: mostAgents(planned).length, runs: planned.runPlans.length, diverged: 0 },
      warnings: [...submission.warnings, ...warningsOf(planned)],
      createdAt: new Date().toISOString(),
    };
    const { source, notes } = submission;
    this.store.accept(summary, planned.experiment, { ...source, notes });
    const job = this.add(summary);
    this.log.info({ experiment: job.id, name: summary.name }, 'experiment accepted');
    this.schedule();
    return job;
  }

  private schedule(): void {
    if (this.closed) return;
    for (const job of this.jobs.values()) if (job.ended && !job.unsaved) this.jobs.delete(job.id);
    const jobs = [...this.jobs.values()].filter((job) => !job.ended);
    this.scheduleOnNodes(
      jobs.filter((job) => job instanceof ClusterJob).filter((it) => it.waiting),
    );
    this.scheduleSimulations(jobs.filter((job) => job instanceof SimulationJob));
  }

  private brokeOff({ id }: Job, error: unknown): void {
    this.log.error({ experiment: id, error: messageOf(error) }, 'an experiment broke off');
  }

  /** Where a simulation records the rows of live streams. */
  private folderOf(id: string): string {
    return join(this.options.stateDir, 'simulations', id);
  }

  private scheduleSimulations(jobs: SimulationJob[]): void {
    let room = SIMULATIONS - jobs.filter((job) => !job.waiting).length;
    for (const job of jobs) {
      job.slow(this.onNodes !== undefined);
      if (job.waiting && room-- <= 0) job.update({ detail: 'waiting for other simulations' });
      else if (job.waiting) {
        const { dataDir } = this.options;
        void job
          .run({ plugins: this.catalogue.files, dataDir, stateDir: this.folderOf(job.id) })
          .catch((error) => this.brokeOff(job, error))
          .then(() => this.schedule());
      }
    }
  }

  private scheduleOnNodes(waiting: ClusterJob[]): void {
    const nodes = [...this.registry.sessions.keys()];
    // Of two that were under way, the earlier was parked, and the nodes hold the later.
    const next =
      waiting.findLast((job) => job.earlier) ??
      waiting.find((job) => job.summary.agents <= nodes.length);
    if (next && !this.holder) {
      const run = () => next.run(this.registry, nodes, (input) => this.plan(input));
      this.withNodes(next.id, run).catch((error) => this.brokeOff(next, error));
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
  async askNodes(planned: ExperimentPlan): Promise<ValidationReport> {
    if (!planned.runPlans.every(({ experiment }) => isFile(experiment.data)))
      return validationReportOf(planned);
    return this.lendNodes(planned, async (backend, id) =>
      validationReportOf(planned, await prepare(id, planned, backend, yielder())),
    );
  }

  /** For questions about an experiment's data. It is refused while the nodes are too few or busy. */
  async lendNodes<T>(
    planned: ExperimentPlan,
    work: (backend: ClusterBackend, id: string) => Promise<T>,
  ): Promise<T> {
    const nodes = [...this.registry.sessions.keys()];
    const needed = mostAgents(planned).length;
    if (needed > nodes.length)
      throw new Refusal(409, `the experiment ${shortage(needed, nodes.length)}`);
    if (this.holder)
      throw new Refusal(
        409,
        `the nodes are busy with ${this.jobs.has(this.holder) ? `experiment ${this.holder}` : 'another request'}. Try again after it.`,
      );
    const id = newId();
    return this.withNodes(id, async () => {
      const backend = new ClusterBackend(
        id,
        planned,
        this.registry,
        unstored(poolOf(planned, nodes)),
        new AbortController(),
      );
      try {
        return await work(backend, id);
      } finally {
        backend.pool.close(true);
      }
    });
  }

  summaries(): ExperimentSummary[] {
    return this.store.summaries().map((stored) => this.jobs.get(stored.id)?.summary ?? stored);
  }

  summary(id: string): ExperimentSummary {
    const summary = this.jobs.get(id)?.summary ?? this.store.summary(id);
    if (!summary) throw new Refusal(404, `there is no experiment ${id}.`);
    return summary;
  }

  /** As JSON. */
  document(id: string, kind: DocumentKind): JsonParts | undefined {
    const job = this.jobs.get(id);
    const unsaved = job?.ended && job.unsaved?.outcome[kind];
    return unsaved ? jsonParts(unsaved) : this.store.document(id, kind);
  }

  /** Resolves once the experiment has ended. */
  async cancel(id: string): Promise<void> {
    const summary = this.summary(id);
    if (this.isParked(id)) {
      await this.store.finish({ ...summary, status: 'cancelled' }, {});
      for (const session of this.registry.sessions.values())
        session.send({ release: { experiment: id } });
    }
    await this.jobs.get(id)?.cancel();
    this.schedule();
  }

  async delete(id: string): Promise<void> {
    await this.cancel(id);
    await this.store.delete(id);
    this.jobs.delete(id);
    await rm(this.folderOf(id), { recursive: true, force: true });
  }

  /** The experiment that has the nodes. */
  get onNodes(): ClusterJob | undefined {
    return this.jobs.get(this.holder ?? '') as ClusterJob | undefined;
  }

  nodes(): NodeSummary[] {
    return this.nodeList.all(this.holder, this.onNodes?.backend?.pool);
  }

  /** The nodes go on learning, and the next process resumes. */
  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.retry);
    await Promise.all([...this.jobs.values()].map((job) => job.suspend()));
  }
}
