import { addAbortListener } from 'node:events';
import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { DataHost, type DataAccess } from '../../formats/agent-data/data-host.js';
import type { Query, Setup } from '../../formats/agent-data/queries.js';
import type { AbsenceRecord } from '../../core/absence/types.js';
import type { Final } from '../../core/agent/agent.js';
import { lastIteration, numbersRead } from '../../core/agent/settings.js';
import type { Catalogue } from '../../core/catalogue.js';
import { isPaced } from '../../core/network/link.js';
import { absentTooLong } from '../../runner/absence.js';
import type { Backend } from '../../runner/backend.js';
import { usesPlugin } from '../../runner/plan.js';
import type { Run } from '../../runner/run.js';
import { affordableThreads } from '../../system/address-space.js';
import { yielder } from '../../system/yielder.js';
import { Outages } from './outages.js';
import { simulationOf } from './play.js';
import type { Ending, Observer, Simulated } from './simulation.js';
import { Threads } from './threads.js';
import { workloadOf } from './workload.js';

export interface SimulatorOptions extends DataAccess {
  /** By default one for each core, where the work is worth their start. */
  threads?: number;
  signal: AbortSignal;
}

/** agents × trials × dimension × iterations: about 0.3 s. */
const WORTH_THREADS = 3e7;
/** Numbers that one iteration reads or draws: about half a second. */
const LONG_ITERATION = 5e7;

/** An iteration is many small functions over short vectors, and is fastest compiled as one. */
export const compileForSimulation = () =>
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=4000');

const everyone = ({ agents }: Setup) => [...agents.keys()];

/** All agents in this process, in virtual time. */
export class SimulatorBackend implements Backend {
  readonly engine = 'simulator';
  private readonly host: DataHost;
  private readonly threads: Threads;
  /** Found before any has started, since they are used again. */
  private readonly mostThreads = affordableThreads();

  constructor(
    private readonly catalogue: Catalogue,
    private readonly options: SimulatorOptions,
  ) {
    this.host = new DataHost(catalogue, options);
    this.threads = new Threads(catalogue.files);
    options.signal.addEventListener('abort', () => void this.close(), { once: true });
  }

  hostsOf = () => undefined;

  ask(setup: Setup, query: Query, points?: Float64Array[]) {
    return this.host.ask(setup, everyone(setup), query, points);
  }

  async execute(run: Run, signal: AbortSignal): Promise<Final[]> {
    if (run.settings.neighbourTimeoutMs) return this.executeLives(run, signal);
    // A replay follows its record, whatever the links would have done.
    const stall = run.communicates && !this.options.recorded ? run.conditions.stall() : undefined;
    for (;;) {
      const { inputEndedAt, agents } = await this.play(run, stall?.atMs ?? Infinity, signal);
      // Cancelling closes the streams, which must not pass for their end.
      signal.throwIfAborted();
      run.links = agents.map(({ links }) => links);
      if (run.over) return agents;
      if (inputEndedAt === undefined) {
        run.seconds = stall!.atMs / 1000;
        throw new Error(stall!.reason);
      }
      if (this.options.recorded)
        throw new Error(
          `the record of a stream's rows is cut short: it ends before round ${inputEndedAt}`,
        );
      run.endAt(inputEndedAt);
      run.rewindTo(0);
    }
  }

  /** First finds who is absent when, unless a record says so, and then runs the agents by that. */
  private async executeLives(run: Run, signal: AbortSignal): Promise<Final[]> {
    const { lives, recordedCoverage: samples } = run;
    const { record, stall, counts } = samples
      ? { record: { lives: lives!, samples }, stall: undefined, counts: undefined }
      : await this.findOutages(run, signal);
    run.lives = record.lives;
    const { agents } = await this.play(run, Infinity, signal, record);
    signal.throwIfAborted();
    run.links = counts ?? agents.map(({ links }) => links);
    if (!stall || run.history.blownUp) return agents;
    run.seconds = stall.atMs / 1000;
    throw new Error(absentTooLong(run.neighbourhoods[stall.k].name, stall.timeoutMs));
  }

  private async findOutages(run: Run, signal: AbortSignal) {
    const { settings, neighbourhoods, starts, prepared } = run;
    const conditions = neighbourhoods.map((_, k) => run.conditionsOf(k));
    const { catalogue } = this;
    const maybeYield = yielder(signal);
    const limited = conditions.some(({ links }) =>
      links.some(({ phases }) => phases.some(({ bandwidthMbps }) => bandwidthMbps)),
    );
    // Only a plugin's algorithm takes further batches, and one iteration shows a message's bytes.
    const varies =
      catalogue.isPlugged('algorithm', settings.algorithm.name) && conditions.some(isPaced);
    const iterations = varies ? lastIteration(settings) : Number(limited);
    const held = await this.host.hold(prepared.setup, everyone(prepared.setup));
    const workloads = [];
    for (const [k, { objective }] of held.entries()) {
      const own = { neighbourhood: neighbourhoods[k], objective, start: starts[k] };
      workloads.push(await workloadOf({ ...own, settings, catalogue }, iterations, maybeYield));
    }
    const outages = new Outages(settings, neighbourhoods, conditions, workloads);
    const found = await outages.play((ms) => run.conditions.deadlineOf(ms), maybeYield);
    return { ...found, counts: outages.counts };
  }

  private async play(
    run: Run,
    untilMs: number,
    signal: AbortSignal,
    absence?: AbsenceRecord,
  ): Promise<Ending> {
    const { settings, neighbourhoods, starts, recordedAges, history } = run;
    const { setup, optimum, dimension } = run.prepared;
    const conditions = neighbourhoods.map((_, k) => run.conditionsOf(k));
    if (this.options.recorded)
      for (const link of conditions.flatMap((it) => it.links)) link.cuts = [];
    const simulated: Simulated = {
      settings,
      neighbourhoods,
      starts,
      conditions,
      optimum,
      untilMs,
      recordedAges,
      absence,
    };
    const objectives = (await this.host.hold(setup, everyone(setup))).map((it) => it.objective);
    const data = objectives.map((it) => it.data);
    const observer: Observer = {
      sample: (sample) => run.over || signal.aborted || history.add(sample),
      snapshots: (all) => signal.aborted || all.forEach((it, k) => run.keepLatest(k, it)),
    };

    const work = neighbourhoods.length * settings.trials * dimension * settings.horizon;
    const wanted = this.options.threads ?? (work > WORTH_THREADS ? availableParallelism() : 1);
    const threads = Math.min(wanted, settings.trials, this.mostThreads);
    // Only another thread can be stopped within an iteration, and a plugin's may take any time.
    const long =
      objectives.reduce((sum, own) => sum + numbersRead(settings, own), 0) > LONG_ITERATION ||
      usesPlugin(run.plan);
    signal.throwIfAborted();
    const all = { first: 0, count: settings.trials };
    const playing =
      threads > 1 || long
        ? this.threads.play({ simulated, setup, data }, threads, observer)
        : simulationOf(simulated, objectives, this.catalogue, all).play(observer, yielder(signal));
    // It may be waiting for a stream, which stays open for as long as the backend does.
    return new Promise((resolve, reject) => {
      const listener = addAbortListener(signal, () => {
        void this.threads.close();
        reject(signal.reason);
      });
      void playing.then(resolve, reject).finally(() => listener[Symbol.dispose]());
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.threads.close(), this.host.release()]);
  }
}
