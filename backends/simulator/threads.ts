import type { Worker } from 'node:worker_threads';
import type { Trials } from '../../core/agent/settings.js';
import type { PluginFile } from '../../core/catalogue.js';
import type { LocalData } from '../../core/data/local.js';
import type { Problem } from '../../core/data/problem.js';
import type { RowSet } from '../../core/data/row-set.js';
import { joinSamples, type Sample } from '../../core/measurement/sample.js';
import { startThread } from '../../system/start-thread.js';
import type { Ending, Observer, Simulated } from './simulation.js';

export interface ThreadTask {
  simulated: Simulated;
  setup: Problem;
  /** Each agent's share of a table. */
  rows?: RowSet[];
  trials: Trials;
}

/** Rows of an agent's stream. */
type Wanted = { agent: number; first: number; count: number };

export interface ThreadReport {
  sample?: Sample;
  snapshot?: Parameters<Observer['snapshot']>;
  interval?: Parameters<Observer['interval']>;
  logs?: Parameters<Observer['logs']>[0];
  wanted?: Wanted;
  ending?: Ending;
}

/** Null if the stream ends before them. */
async function rowsOf(data: LocalData[], { agent, first, count }: Wanted) {
  const { stream, width } = data[agent];
  const rows = new Float64Array(count * width);
  return (await stream!.wait(first, count)) && stream!.take(first, count, rows, 0) ? rows : null;
}

/** Shares a run's trials among worker threads. No trial sees another, so the bits are the same. */
export class Threads {
  private workers: Worker[] = [];

  /** The threads load `plugins` as they were read, whatever has been saved since. */
  constructor(private readonly plugins: PluginFile[]) {}

  async play(
    { simulated, setup, data }: { simulated: Simulated; setup: Problem; data: LocalData[] },
    trials: number,
    count: number,
    observer: Observer,
  ): Promise<Ending> {
    while (this.workers.length < count)
      this.workers.push(startThread(new URL('./thread.js', import.meta.url), this.plugins));
    const rows = setup.table && data.map((own) => own.rows!);
    const queues: Sample[][] = Array.from({ length: count }, () => []);
    const share = (worker: Worker, i: number) =>
      new Promise<Ending>((resolve, reject) => {
        worker.on('error', reject).on('exit', () => reject(new Error('a thread was stopped')));
        worker.on(
          'message',
          ({ sample, snapshot, interval, logs, wanted, ending }: ThreadReport) => {
            if (logs) observer.logs(logs);
            if (sample) queues[i].push(sample);
            while (queues.every((queue) => queue.length > 0))
              observer.sample(joinSamples(queues.map((queue) => queue.shift()!)));
            if (snapshot) observer.snapshot(...snapshot);
            // Every thread meets the same timing.
            if (interval && i === 0) observer.interval(...interval);
            if (wanted) rowsOf(data, wanted).then((it) => worker.postMessage(it), reject);
            if (ending) resolve(ending);
          },
        );
        const [first, end] = [i, i + 1].map((it) => Math.floor((it * trials) / count));
        const task: ThreadTask = { simulated, setup, rows, trials: { first, count: end - first } };
        worker.postMessage(task);
      });
    const busy = this.workers.slice(0, count);
    try {
      return (await Promise.all(busy.map(share)))[0];
    } catch (error) {
      await this.close();
      throw error;
    } finally {
      for (const worker of busy)
        for (const event of ['message', 'error', 'exit']) worker.removeAllListeners(event);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.workers.splice(0).map((worker) => worker.terminate()));
  }
}
