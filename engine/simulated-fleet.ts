import { availableParallelism } from 'node:os';
import { numbersRead } from '../core/agent/settings.js';
import type { Catalogue } from '../core/catalogue.js';
import type { Ending, Observer, Simulated } from '../core/simulator/simulation.js';
import { Simulation } from '../core/simulator/simulation.js';
import { breather } from '../runtime/breather.js';
import { DataHost, type DataAccess } from '../runtime/data-host.js';
import type { Query, Setup } from '../runtime/queries.js';
import type { Fleet } from './fleet.js';
import type { Run } from './run.js';
import { usesPlugin } from './study.js';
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

const everyone = ({ agents }: Setup) => [...agents.keys()];

/** All agents in this process, in virtual time. */
export class SimulatedFleet implements Fleet {
  readonly engine = 'simulator';
  private readonly host: DataHost;
  private readonly threads: Threads;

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

  async execute(run: Run): Promise<void> {
    // A replay follows its record, whatever the links would have done.
    const stall = run.linked && !this.options.recorded ? run.conditions.stall() : undefined;
    for (;;) {
      const { inputEndedAt, agents } = await this.play(run, stall?.atMs ?? Infinity);
      // Cancelling closes the streams, which must not pass for their end.
      this.options.signal.throwIfAborted();
      run.links = agents.map(({ links }) => links);
      if (run.over) {
        run.finals = agents;
        return;
      }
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

  private async play(run: Run, untilMs: number): Promise<Ending> {
    const { settings, seats, recordedAges, tally } = run;
    const { setup, optimum, dimension } = run.prepared;
    const conditions = seats.map((_, k) => run.conditionsOf(k));
    if (this.options.recorded)
      for (const link of conditions.flatMap((it) => it.links)) link.cuts = [];
    const simulated: Simulated = { settings, seats, conditions, optimum, untilMs, recordedAges };
    const data = (await this.host.hold(setup, everyone(setup))).map((holding) => holding.data);
    const observer: Observer = {
      sample: (sample) => run.over || tally.add(sample),
      snapshots: (all) => all.forEach((snapshot, k) => run.keepLatest(k, snapshot)),
    };

    const work = seats.length * settings.trials * dimension * settings.horizon;
    const wanted = this.options.threads ?? (work > WORTH_THREADS ? availableParallelism() : 1);
    const threads = Math.min(wanted, settings.trials);
    // Only another thread can be stopped within an iteration, and a plugin's may take any time.
    const long =
      data.reduce((sum, own) => sum + numbersRead(settings, own), 0) > LONG_ITERATION ||
      usesPlugin(run.subject);
    this.options.signal.throwIfAborted();
    if (threads > 1 || long)
      return this.threads.play({ simulated, setup, data }, threads, observer);
    const simulation = new Simulation(simulated, data, this.catalogue, {
      first: 0,
      count: settings.trials,
    });
    return simulation.play(observer, breather(this.options.signal));
  }

  async close(): Promise<void> {
    await Promise.all([this.threads.close(), this.host.release()]);
  }
}
