import { Worker } from 'node:worker_threads';

/** Without the calling program's options, some of which, as `--input-type`, fit only its own script. */
export const startThread = (script: URL, workerData?: unknown) =>
  new Worker(script, { workerData, execArgv: [] });

/** What a plugin has printed would be lost with the thread. */
export const flushPrints = () =>
  Promise.all(
    [process.stdout, process.stderr].map((it) => new Promise((done) => it.write('', done))),
  );
