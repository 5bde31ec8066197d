import { InputError } from '../../core/errors.js';
import { parseWith } from '../../core/experiment/explain.js';
import { LIMITS } from '../../core/experiment/limits.js';
import { changeSchema } from '../../core/experiment/network-schema.js';
import type { Change, Network } from '../../core/experiment/types.js';
import { Conditions } from '../../core/network/conditions.js';
import { listed } from '../../core/text.js';
import type { Fleet, Host } from '../../engine/fleet.js';
import type { Run } from '../../engine/run.js';
import { pluginsOf, type Study } from '../../engine/study.js';
import { bytesOf, numbersOf } from '../../proto/codec.js';
import type { Answer, Query, Setup } from '../../runtime/queries.js';
import { Crew } from './crew.js';
import { forgetful, type FleetState, type Journal } from './journal.js';
import type { Registry } from './registry.js';
import { seating } from './seating.js';
import { Supervisor } from './supervisor.js';
import { WarmUp } from './warm-up.js';

/** The changes that bear on a run: those of earlier runs hold from its start, without their cuts in time. */
function changesOf(changes: FleetState['changes'], index: number): Change[] {
  const earlier = changes.filter(({ run }) => run < index).map(({ change }) => change);
  const { partitions, ...carried } = Object.assign({}, ...earlier, { atMs: 0 }) as Change;
  const own = changes.filter(({ run }) => run === index).map(({ change }) => change);
  return Object.keys(carried).length > 1 ? [carried, ...own] : own;
}

/** An experiment's agents on real nodes. */
export class NetworkFleet implements Fleet {
  readonly engine = 'network';
  readonly crew: Crew;
  supervisor?: Supervisor;
  private readonly warming: WarmUp;

  constructor(
    id: string,
    private readonly study: Study,
    registry: Registry,
    private readonly journal: Journal,
    controller: AbortController,
  ) {
    const { stallTimeoutMs } = study.experiment.network;
    this.crew = new Crew(id, journal.state.pool, registry, stallTimeoutMs, controller);
    this.warming = new WarmUp(study, (run) =>
      this.supervise(this.supervisorOf(run, forgetful([]))),
    );
  }

  private nodesOf(agents: string[]): string[] {
    return seating(agents, this.crew.pool);
  }

  hostsOf(agents: string[]): Host[] {
    return this.nodesOf(agents).map((node) => ({
      node,
      platform: this.crew.member(node)?.registration.platform,
    }));
  }

  /** Waits for every node, and refuses one whose plugins are not the orchestrator's. */
  private async muster(): Promise<void> {
    const { crew } = this;
    await crew.until(() => crew.pool.every((name) => crew.member(name)));
    for (const [part, digest] of Object.entries(pluginsOf(this.study))) {
      const theirs = (name: string) => crew.member(name)?.registration.plugins[part];
      const odd = crew.pool.filter((name) => crew.member(name) && theirs(name) !== digest);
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

  async ask(setup: Setup, query: Query, points?: Float64Array[]): Promise<Answer[]> {
    await this.muster();
    const shared = { setupJson: JSON.stringify(setup), queryJson: JSON.stringify(query) };
    const asked = this.nodesOf(setup.agents).map(async (name, agent) => {
      const question = { ...shared, agent, point: points && bytesOf(points[agent]) };
      const { answer } = await this.crew.insist(name, { question });
      return { json: JSON.parse(answer!.json!), vectors: answer!.vectors!.map(numbersOf) };
    });
    return Promise.all(asked);
  }

  private supervisorOf(run: Run, journal = this.journal): Supervisor {
    run.applyLive(changesOf(journal.state.changes, run.index));
    const nodes = this.nodesOf(run.subject.graph.agents);
    return new Supervisor(run, nodes, this.crew, journal, () => this.muster());
  }

  recall(run: Run): void {
    this.supervisor = this.journal.state.run && this.supervisorOf(run);
  }

  async warmUp(run: Run): Promise<boolean> {
    const { crew, journal } = this;
    // A run that an earlier process began is under way on the nodes.
    if (this.supervisor) return true;
    await this.muster();
    run.applyLive(changesOf(journal.state.changes, run.index));
    const nodes = this.nodesOf(run.subject.graph.agents);
    return this.warming.before(
      run,
      nodes.flatMap((name) => crew.member(name) ?? []),
    );
  }

  private async supervise(supervisor: Supervisor): Promise<void> {
    this.crew.watcher = supervisor;
    await supervisor.supervise().finally(() => (this.crew.watcher = undefined));
  }

  execute(run: Run): Promise<void> {
    this.supervisor ??= this.supervisorOf(run);
    return this.supervise(this.supervisor).finally(() => (this.supervisor = undefined));
  }

  /** Changes the network from now on, in the run at `index` and those after it. Gives what is then in force. */
  change(input: unknown, index: number): Network {
    const { supervisor, journal, study } = this;
    const atMs = supervisor?.nowMs ?? 0;
    const change = { ...parseWith(changeSchema, input, 'network'), atMs };
    const changes = [...journal.state.changes, { run: index, change }];
    if (changes.length > LIMITS.changes)
      throw new InputError(`the limit is ${LIMITS.changes} changes.`, 'network');
    const [now] = study.subjects
      .slice(index)
      .map(
        ({ experiment, graph }, i) =>
          new Conditions(experiment.network, graph, changesOf(changes, index + i)),
      );
    journal.state.changes = changes;
    supervisor?.run.applyLive(changesOf(changes, index));
    supervisor?.conditionsChanged();
    return now.at(atMs);
  }

  /** What the experiment is held up by, if anything. */
  get trouble(): string | undefined {
    const lost = this.crew.pool.filter((name) => this.crew.isLost(name));
    return lost.length > 0 ? `waiting for node ${listed(lost)}` : this.crew.watcher?.trouble;
  }
}
