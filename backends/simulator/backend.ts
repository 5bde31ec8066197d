import { addAbortListener } from 'node:events';
import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { extended } from '../../core/extended.js';
import { DataHost, type DataAccess } from '../../formats/agent-data/data-host.js';
import type { Query, Setup } from '../../formats/agent-data/queries.js';
import type { Final } from '../../core/agent/protocol.js';
import { hasIncarnations, numbersRead } from '../../core/agent/settings.js';
import type { Catalogue } from '../../core/catalogue.js';
import { expectedIterations } from '../../core/experiment/length.js';
import { isStream } from '../../core/experiment/types.js';
import { firstIncarnation } from '../../core/delivery/link-intervals.js';
import { INSTANT } from '../../core/network/link.js';
import { absentTooLong } from '../../runner/absence.js';
import type { Backend } from '../../runner/backend.js';
import { endWithinBudget, endWithInputs, setLength } from '../../runner/endings.js';
import { usesPlugin } from '../../runner/plan.js';
import type { Run } from '../../runner/run.js';
import { affordableThreads } from '../../system/address-space.js';
import { yielder } from '../../system/yielder.js';
import { simulationOf } from './simulation-of.js';
import { canStack } from './block-size.js';
import type { Ending, Observer, Simulated } from './simulation.js';
import { Threads } from './threads.js';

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
    if (hasIncarnations(run.settings)) return this.executeWithIncarnations(run, signal);
    const stall = run.communicates && !this.options.recorded ? run.conditions.stall() : undefined;
    if (!this.options.recorded) await this.findLength(run, stall?.atMs ?? Infinity, signal);
    const budgetMs = run.settings.budgetMs ?? Infinity;
    const untilMs = Math.min(budgetMs, stall?.atMs ?? Infinity);
    for (;;) {
      const { inputEndedAt, agents } = await this.play(run, untilMs, signal);
      // Cancelling closes the streams, which must not pass for their end.
      signal.throwIfAborted();
      run.links = agents.map(({ links }) => links);
      if (run.over) return agents;
      if (inputEndedAt === undefined || run.isAtRecordedEnd) {
        if (run.isAtRecordedEnd || (untilMs < Infinity && untilMs === budgetMs)) {
          endWithinBudget(run);
          return agents;
        }
        if (!stall) throw new Error('its agents are all waiting for each other');
        run.seconds = stall.atMs / 1000;
        throw new Error(stall.reason);
      }
      if (this.options.recorded)
        throw new Error(
          `the record of a stream's rows is cut short: it ends before round ${inputEndedAt}`,
        );
      run.endAt(inputEndedAt);
      run.rewindTo(0);
    }
  }

  /**
   * In lock-step, one trial with no measurements shows how many iterations fit into a budget. The run is then
   * exactly that of so many iterations.
   */
  private async findLength(run: Run, stallMs: number, signal: AbortSignal): Promise<void> {
    const { settings, plan } = run;
    const { budgetMs = Infinity, algorithm, horizon } = settings;
    if (budgetMs >= stallMs || algorithm.maxStaleness > 0 || isStream(plan.experiment.data)) return;
    const simulated = this.simulatedOf(run, budgetMs);
    simulated.settings = {
      ...settings,
      ...{ samples: [0, horizon], evaluated: [], metrics: [], regret: false },
      // Only a plugin's messages or batches can depend on its gradients.
      withoutData: !usesPlugin(plan),
    };
    const ignored = { sample() {}, snapshot() {}, interval() {}, logs() {} };
    const trials = this.sharesTiming(run) ? 1 : settings.trials;
    const { agents } = await this.simulate(run, simulated, trials, ignored, signal);
    setLength(
      run,
      agents.reduce((least, { made }) => Math.min(least, made!), horizon),
    );
  }

  private async executeWithIncarnations(run: Run, signal: AbortSignal): Promise<Final[]> {
    const isReplay = run.recordedAbsence !== undefined;
    const { budgetMs = Infinity } = run.settings;
    run.incarnations ??= run.neighbourhoods.map((it) => [firstIncarnation(it.neighbours.length)]);
    const { agents, absent, inputEndedAt, endedInputs } = await this.play(run, budgetMs, signal);
    signal.throwIfAborted();
    run.links = agents.map(({ links }) => links);
    if (!isReplay)
      agents.forEach(({ iteration }, k) => (run.incarnations![k][0].reached = iteration));
    if (absent && !run.history.blownUp) {
      run.seconds = absent.atMs / 1000;
      throw new Error(absentTooLong(run.neighbourhoods[absent.k].name, absent.timeoutMs));
    }
    if (run.over) return agents;
    if (isReplay ? run.isAtRecordedEnd : budgetMs < Infinity && endedInputs < agents.length)
      endWithinBudget(run);
    else if (inputEndedAt !== undefined || run.recordedAbsence?.inputsEnded) endWithInputs(run);
    return agents;
  }

  /** What an algorithm chooses to send in one trial bears on the time and traffic of all. */
  private sharesTiming({ settings }: Run): boolean {
    const { name } = settings.algorithm;
    const { selective, on } = this.catalogue.algorithm(name);
    return !selective && !(on && this.catalogue.isPlugged('algorithm', name));
  }

  private simulatedOf(run: Run, untilMs: number): Simulated {
    const { settings, starts, recordedAges, recordedAbsence: absence, hub } = run;
    const neighbourhoods = hub ? [...run.neighbourhoods, hub] : run.neighbourhoods;
    const conditions = neighbourhoods.map((_, k) => run.conditionsOf(k));
    // A replay follows its record, whatever the links would have done.
    for (const own of this.options.recorded ? conditions : []) {
      own.links = own.links.map((link) => (absence ? INSTANT : extended(link, { cuts: [] })));
      if (absence) own.pace = [{ atMs: 0, computeMs: 0 }];
    }
    return {
      settings,
      neighbourhoods,
      starts,
      conditions,
      optimum: run.prepared.optimum,
      stacks: canStack(run),
      untilMs,
      stallTimeouts: run.conditions.stallTimeouts,
      recordedAges,
      recordedLeads: run.recordedLeads,
      absence,
      logs: absence && settings.times && run.logs.of(absence.lives),
      lastSample: run.recordedEnd,
    };
  }

  private play(run: Run, untilMs: number, signal: AbortSignal): Promise<Ending> {
    const simulated = this.simulatedOf(run, untilMs);
    const observer: Observer = {
      sample(sample) {
        if (run.over || signal.aborted) return;
        run.add(sample);
        // A run that is cancelled has no other word of how far its agents came.
        if (!simulated.absence && !run.settings.times)
          sample.lives?.forEach(
            (it, k) => it >= 0 && (run.incarnations![k][0].reached = run.reached),
          );
      },
      snapshot: (k, snapshot) => signal.aborted || run.keepLatest(k, snapshot),
      interval: (k, place, interval) => (run.incarnations![k][0].spells[place] = interval),
      logs: (parts) => parts.forEach((part) => run.logs.add(part)),
    };
    return this.simulate(run, simulated, run.settings.trials, observer, signal);
  }

  private async simulate(
    run: Run,
    simulated: Simulated,
    count: number,
    observer: Observer,
    signal: AbortSignal,
  ): Promise<Ending> {
    const { settings, neighbourhoods, plan } = run;
    const { setup, dimension } = run.prepared;
    const objectives = (await this.host.hold(setup, everyone(setup))).map((it) => it.objective);
    const data = objectives.map((it) => it.data);
    const work = neighbourhoods.length * count * dimension * expectedIterations(plan.experiment);
    const wanted = this.options.threads ?? (work > WORTH_THREADS ? availableParallelism() : 1);
    const threads = Math.min(wanted, this.sharesTiming(run) ? count : 1, this.mostThreads);
    // Only another thread can be stopped within an iteration, and a plugin's may take any time.
    const long =
      objectives.reduce((sum, own) => sum + numbersRead(settings, own), 0) > LONG_ITERATION ||
      usesPlugin(plan);
    signal.throwIfAborted();
    const trials = { first: 0, count };
    const parts = { run: simulated, objectives, catalogue: this.catalogue, trials };
    const here = threads > 1 || long ? undefined : simulationOf(parts);
    const playing =
      here?.play(observer, yielder(signal)) ??
      this.threads.play({ simulated, setup, data }, count, threads, observer);
    // It may be waiting for a stream, which stays open for as long as the backend does.
    return new Promise<Ending>((resolve, reject) => {
      const listener = addAbortListener(signal, () => {
        void this.threads.close();
        reject(signal.reason);
      });
      void playing.then(resolve, reject).finally(() => listener[Symbol.dispose]());
    }).finally(() => observer.logs(here?.newLogs() ?? []));
  }

  async close(): Promise<void> {
    await Promise.all([this.threads.close(), this.host.release()]);
  }
}
