import { addAbortListener } from 'node:events';
import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { extended } from '../../core/extended.js';
import { DataHost, type DataAccess } from '../../formats/agent-data/data-host.js';
import type { Query, Setup } from '../../formats/agent-data/queries.js';
import type { Final } from '../../core/agent/agent.js';
import { hasTimeout, numbersRead } from '../../core/agent/settings.js';
import type { Catalogue } from '../../core/catalogue.js';
import { firstIncarnation } from '../../core/delivery/link-intervals.js';
import { INSTANT } from '../../core/network/link.js';
import { absentTooLong } from '../../runner/absence.js';
import type { Backend } from '../../runner/backend.js';
import { usesPlugin } from '../../runner/plan.js';
import type { Run } from '../../runner/run.js';
import { affordableThreads } from '../../system/address-space.js';
import { yielder } from '../../system/yielder.js';
import { simulationOf } from './absence-replay.js';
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
    if (hasTimeout(run.settings)) return this.executeWithTimeout(run, signal);
    const stall = run.communicates && !this.options.recorded ? run.conditions.stall() : undefined;
    for (;;) {
      const { inputEndedAt, agents } = await this.play(run, stall?.atMs ?? Infinity, signal);
      // Cancelling closes the streams, which must not pass for their end.
      signal.throwIfAborted();
      run.links = agents.map(({ links }) => links);
      if (run.over) return agents;
      if (inputEndedAt === undefined) {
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

  private async executeWithTimeout(run: Run, signal: AbortSignal): Promise<Final[]> {
    const isReplay = run.recordedAbsence !== undefined;
    run.incarnations ??= run.neighbourhoods.map((it) => [firstIncarnation(it.neighbours.length)]);
    const { agents, absent, inputEndedAt } = await this.play(run, Infinity, signal);
    signal.throwIfAborted();
    run.links = agents.map(({ links }) => links);
    if (!isReplay)
      agents.forEach(({ iteration }, k) => (run.incarnations![k][0].reached = iteration));
    if (absent && !run.history.blownUp) {
      run.seconds = absent.atMs / 1000;
      throw new Error(absentTooLong(run.neighbourhoods[absent.k].name, absent.timeoutMs));
    }
    if (inputEndedAt !== undefined && !run.over) run.endWithInputs();
    return agents;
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
      absence,
    };
  }

  private async play(run: Run, untilMs: number, signal: AbortSignal): Promise<Ending> {
    const { settings, neighbourhoods, history } = run;
    const { setup, dimension } = run.prepared;
    const simulated = this.simulatedOf(run, untilMs);
    const objectives = (await this.host.hold(setup, everyone(setup))).map((it) => it.objective);
    const data = objectives.map((it) => it.data);
    const observer: Observer = {
      sample(sample) {
        if (run.over || signal.aborted) return;
        history.add(sample);
        // A run that is cancelled has no other word of how far its agents came.
        if (!simulated.absence)
          sample.lives?.forEach(
            (it, k) => it >= 0 && (run.incarnations![k][0].reached = run.reached),
          );
      },
      snapshot: (k, snapshot) => signal.aborted || run.keepLatest(k, snapshot),
      interval: (k, place, interval) => (run.incarnations![k][0].spells[place] = interval),
    };

    const work = neighbourhoods.length * settings.trials * dimension * settings.horizon;
    const wanted = this.options.threads ?? (work > WORTH_THREADS ? availableParallelism() : 1);
    // What an algorithm chooses to send in one trial bears on the time and traffic of all.
    const apart = this.catalogue.algorithm(settings.algorithm.name).selective ? 1 : settings.trials;
    const threads = Math.min(wanted, apart, this.mostThreads);
    // Only another thread can be stopped within an iteration, and a plugin's may take any time.
    const long =
      objectives.reduce((sum, own) => sum + numbersRead(settings, own), 0) > LONG_ITERATION ||
      usesPlugin(run.plan);
    signal.throwIfAborted();
    const trials = { first: 0, count: settings.trials };
    const parts = { run: simulated, objectives, catalogue: this.catalogue, trials };
    const playing =
      threads > 1 || long
        ? this.threads.play({ simulated, setup, data }, threads, observer)
        : simulationOf(parts).play(observer, yielder(signal));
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
