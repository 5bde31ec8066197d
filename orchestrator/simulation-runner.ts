import { fork, type ChildProcess } from 'node:child_process';
import { addAbortListener } from 'node:events';
import { constants, setPriority } from 'node:os';
import { InputError } from '../core/errors.js';
import type { Result, RunResult } from '../core/result.js';
import type { Finished, Task } from '../runner/experiment-runner.js';
import type { Prepared } from '../runner/prepared.js';
import type { ReplayRecord } from '../runner/record.js';
import type { Runner } from './job.js';
import type {
  SimulationAccess,
  FromSimulation,
  ToSimulation,
} from '../backends/simulator/child-messages.js';

/** Of processes that die within one run, as for lack of memory. */
const MOST_DEATHS = 3;

class Died extends Error {}

/** Simulates in a process of its own, which can neither hold up the server nor take it down. */
export class SimulationRunner implements Runner {
  progress = 0;
  activity = 'building the graph';
  prepared?: Prepared[];
  readonly finished: Finished[];
  running: RunResult | undefined;
  private head?: FromSimulation['head'];
  private child?: ChildProcess;
  /** What every new process is told too. */
  private readonly orders: ToSimulation = {};
  private deaths = 0;

  constructor(
    private readonly task: Task & SimulationAccess,
    private readonly controller: AbortController,
    private readonly onRun: () => void,
  ) {
    this.prepared = task.prepared;
    this.finished = task.finished;
  }

  get runningIndex(): number | undefined {
    return this.head && this.finished.length;
  }

  get result(): Result | undefined {
    const { head, finished, running } = this;
    const runs = [...finished.map(({ result }) => result), ...(running ? [running] : [])];
    return head && { ...head.result, runs };
  }

  get replay(): ReplayRecord {
    return { ...this.head!.replay, runs: this.finished.map(({ record }) => record) };
  }

  order(orders: ToSimulation): void {
    Object.assign(this.orders, orders);
    this.child?.send(orders, () => undefined);
  }

  cancel(): void {
    if (this.prepared) this.order({ cancel: true });
    else this.controller.abort(new Error('cancelled'));
  }

  /** A process that dies costs only the run that was under way. */
  async runAll(): Promise<Result> {
    for (;;) {
      try {
        this.controller.signal.throwIfAborted();
        await this.inProcess();
        return this.result!;
      } catch (error) {
        if (!(error instanceof Died) || this.orders.failure) throw error;
        this.running = undefined;
        if (++this.deaths < MOST_DEATHS) continue;
        this.orders.failure = `the simulation's process died ${MOST_DEATHS} times (${error.message}). It may need more memory than the orchestrator's machine has`;
        if (!this.prepared) throw new Error(this.orders.failure, { cause: error });
      }
    }
  }

  private inProcess(): Promise<void> {
    const { task, prepared, finished, orders, controller } = this;
    const child = (this.child = fork(
      new URL('../backends/simulator/child-process.js', import.meta.url),
      [task.id],
      {
        execArgv: [],
        serialization: 'advanced',
        // A plugin's prints go to the log.
        stdio: ['ignore', 2, 2, 'ipc'],
      },
    ));
    let aborting: Disposable;
    return new Promise<void>((resolve, reject) => {
      aborting = addAbortListener(controller.signal, () => reject(controller.signal.reason));
      child.on('error', reject);
      child.on('exit', (code, signal) => reject(new Died(signal ?? `exit status ${code}`)));
      child.on('message', ({ error, done, ...news }: FromSimulation) => {
        this.take(news);
        if (done) resolve();
        if (error?.input) reject(new InputError(error.detail, error.field));
        else if (error) reject(new Error(error.detail));
      });
      setPriority(child.pid!, constants.priority.PRIORITY_LOW);
      child.send({ ...orders, start: { ...task, prepared, finished } }, () => undefined);
    }).finally(() => {
      aborting[Symbol.dispose]();
      child.removeAllListeners('message').kill('SIGKILL');
    });
  }

  private take({ state, head, finished }: FromSimulation): void {
    Object.assign(this, state);
    if (head) [this.head, this.prepared] = [head, head.prepared];
    if (!finished) return;
    this.finished.push(finished);
    this.deaths = 0;
    this.onRun();
  }
}
