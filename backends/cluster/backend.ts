import type { QueryAnswer, Query, Setup } from '../../formats/agent-data/queries.js';
import type { Final } from '../../core/agent/protocol.js';
import { hasTimeout, type RunSettings } from '../../core/agent/settings.js';
import { InputError } from '../../core/errors.js';
import { parseWith } from '../../core/schema/explain.js';
import { LIMITS } from '../../core/limits.js';
import { changeSchema, disturbanceSchema, type Disturbance } from '../../core/network/schema.js';
import { isStream, type Change, type Network } from '../../core/experiment/types.js';
import { Conditions } from '../../core/network/conditions.js';
import { listed } from '../../core/text.js';
import { bytesOf, numbersOf } from '../../core/vector.js';
import type { Backend, Host } from '../../runner/backend.js';
import { pluginsOf, type ExperimentPlan } from '../../runner/plan.js';
import type { Run } from '../../runner/run.js';
import { onceFor } from '../../core/once.js';
import { AsynchronousSupervisor } from './asynchronous-supervisor.js';
import { changesOf, checkTarget } from './changes.js';
import { TimeoutSupervisor } from './timeout-supervisor.js';
import { NodePool, waitingFor } from './node-pool.js';
import type { NodeSession } from './node-session.js';
import { placement } from './placement.js';
import { unstored, type ProgressStore } from './progress-store.js';
import type { Registry } from './registry.js';
import { Supervisor } from './supervisor.js';
import { WarmUp } from './warm-up.js';

const jsonOf = onceFor((setup: Setup) => JSON.stringify(setup));
const lastAsked = new WeakMap<NodeSession, WeakRef<Setup>>();

/** A wide table's setup takes megabytes, so it is left out if the connection's last question had it. */
function setupJsonFor(session: NodeSession, setup: Setup): string | undefined {
  if (lastAsked.get(session)?.deref() === setup) return undefined;
  lastAsked.set(session, new WeakRef(setup));
  return jsonOf(setup);
}

export const supervisorFor = (settings: RunSettings) =>
  settings.times ? AsynchronousSupervisor : hasTimeout(settings) ? TimeoutSupervisor : Supervisor;

/** An experiment's agents on real nodes. */
export class ClusterBackend implements Backend {
  readonly engine = 'network';
  readonly pool: NodePool;
  supervisor?: Supervisor;
  private readonly warming: WarmUp;

  constructor(
    id: string,
    private readonly experimentPlan: ExperimentPlan,
    registry: Registry,
    private readonly progressStore: ProgressStore,
    controller: AbortController,
  ) {
    const { stallTimeoutMs } = experimentPlan.experiment.network;
    this.pool = new NodePool(id, progressStore.state.pool, registry, stallTimeoutMs, controller);
    this.warming = new WarmUp(experimentPlan, (run) =>
      this.supervise(this.supervisorOf(run, unstored([]))),
    );
  }

  private nodesOf(agents: string[]): string[] {
    return placement(agents, this.pool.names);
  }

  hostsOf(agents: string[]): Host[] {
    return this.nodesOf(agents).map((node) => ({
      node,
      platform: this.pool.session(node)?.registration.platform,
    }));
  }

  async awaitNodes(): Promise<void> {
    const { pool } = this;
    await pool.until(() => pool.names.every((name) => pool.session(name)));
    this.checkPlugins();
  }

  checkPlugins(): void {
    const { pool } = this;
    for (const [part, digest] of Object.entries(pluginsOf(this.experimentPlan))) {
      const theirs = (name: string) => pool.session(name)?.registration.plugins[part];
      const odd = pool.names.filter((name) => pool.session(name) && theirs(name) !== digest);
      const lacking = odd.filter((name) => !theirs(name));
      const advice = "Start each with the same --plugin file as the orchestrator's.";
      if (lacking.length > 0)
        throw new InputError(
          `the plugin for the ${part} is missing on node ${listed(lacking)}. ${advice}`,
        );
      if (odd.length > 0)
        throw new InputError(
          `the plugin for the ${part} is another version on node ${listed(odd)}. ${advice}`,
        );
    }
  }

  async ask(setup: Setup, query: Query, points?: Float64Array[]): Promise<QueryAnswer[]> {
    await this.awaitNodes();
    const queryJson = JSON.stringify(query);
    const asked = this.nodesOf(setup.agents).map(async (name, agent) => {
      const question = { queryJson, agent, point: points && bytesOf(points[agent]) };
      const { answer } = await this.pool.requestWithRetry(name, (session) => ({
        question: { ...question, setupJson: setupJsonFor(session, setup) },
      }));
      return { json: JSON.parse(answer!.json!), vectors: answer!.vectors!.map(numbersOf) };
    });
    return Promise.all(asked);
  }

  private supervisorOf(run: Run, progressStore = this.progressStore): Supervisor {
    run.applyLive(changesOf(progressStore.state.changes, run.index, run.plan.graph));
    const nodes = this.nodesOf(run.plan.graph.agents);
    const Kind = supervisorFor(run.settings);
    return new Kind(run, nodes, this.pool, progressStore, this).recall();
  }

  recall(run: Run): void {
    if (this.progressStore.state.run?.index === run.index) this.supervisor = this.supervisorOf(run);
  }

  async warmUp(run: Run): Promise<boolean> {
    const { pool, progressStore } = this;
    const { warmUp, data } = run.plan.experiment;
    const skipped = warmUp === 'never' && !isStream(data);
    // A run that an earlier process began is under way on the nodes.
    if (this.supervisor) return skipped;
    await this.awaitNodes();
    run.applyLive(changesOf(progressStore.state.changes, run.index, run.plan.graph));
    const nodes = this.nodesOf(run.plan.graph.agents);
    const warm = await this.warming.before(
      run,
      nodes.flatMap((name) => pool.session(name) ?? []),
    );
    return !warm && (skipped || warmUp === 'always' || this.experimentPlan.runPlans.length > 1);
  }

  private supervise(supervisor: Supervisor, signal?: AbortSignal): Promise<Final[]> {
    this.pool.watcher = supervisor;
    return supervisor.supervise(signal).finally(() => (this.pool.watcher = undefined));
  }

  execute(run: Run, signal: AbortSignal): Promise<Final[]> {
    this.supervisor ??= this.supervisorOf(run);
    return this.supervise(this.supervisor, signal).finally(() => (this.supervisor = undefined));
  }

  /** Replaces fields of the network, in the run at `index` and those after it. Gives what is then in force. */
  change(input: unknown, index: number): Network {
    return this.apply(parseWith(changeSchema, input, 'network'), index);
  }

  /** Likewise, for one link or agent. */
  disturb(input: unknown, index: number): Network {
    const disturbance = parseWith(disturbanceSchema, input);
    checkTarget(disturbance, this.experimentPlan.runPlans[index].graph);
    return this.apply(disturbance, index);
  }

  private apply(fields: Omit<Change, 'atMs'> | Disturbance, index: number): Network {
    const { supervisor, progressStore, experimentPlan } = this;
    const atMs = supervisor?.nowMs ?? 0;
    const change = { ...fields, atMs };
    const changes = [...progressStore.state.changes, { run: index, change }];
    if (changes.length > LIMITS.changes)
      throw new InputError(`the limit is ${LIMITS.changes} changes.`, 'network');
    const [now] = experimentPlan.runPlans
      .slice(index)
      .map(
        ({ experiment, graph }, i) =>
          new Conditions(experiment.network, graph, changesOf(changes, index + i, graph)),
      );
    progressStore.state.changes = changes;
    supervisor?.run.applyLive(changesOf(changes, index, supervisor.run.plan.graph));
    supervisor?.conditionsChanged();
    return now.at(atMs);
  }

  /** What the experiment is held up by, if anything. */
  get trouble(): string | undefined {
    const lost = this.pool.names.filter((name) => this.pool.isLost(name));
    return this.pool.watcher ? this.pool.watcher.troubleWith(lost) : waitingFor(lost);
  }
}
