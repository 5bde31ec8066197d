// How long an orchestrator keeps others waiting, and what it holds, while it is asked for large things.
import { once } from 'node:events';
import { get } from 'node:http';
import { Writable } from 'node:stream';
import { Cluster } from '../test/support/cluster.js';
import { cleanUp, sleep } from '../test/support/processes.js';
import { diffusion, figure, residentMiB, say, seconds } from './measure.js';

const seeds = (count) => ({ seed: Array.from({ length: count }, (_, i) => i + 1) });

/** Asks /healthz every 10 ms for as long as the work takes. */
async function beside(cluster, what, work) {
  let [longest, done] = [0, false];
  const asking = (async () => {
    for (; !done; await sleep(10))
      longest = Math.max(longest, await seconds(() => cluster.get('/healthz')));
  })();
  const time = await seconds(work).finally(() => (done = true));
  await asking;
  say(`longest wait in ms, ${what}`, figure(1000 * longest), `of ${figure(time)} s`);
}

export async function overload() {
  const cluster = await Cluster.start(2);
  const resident = () => residentMiB(cluster.orchestrator.child.pid);
  const read = async (id, part) => {
    let bytes = 0;
    const sink = new Writable({ write: (chunk, _, next) => next(void (bytes += chunk.length)) });
    await (await cluster.fetch(`/api/experiments/${id}/${part}`)).body.pipeTo(Writable.toWeb(sink));
    return bytes;
  };
  const watched = async (experiment) => {
    const id = await cluster.submit(experiment);
    await read(id, 'events');
    const { status, detail } = await cluster.until(id);
    if (status !== 'completed') throw new Error(detail);
    return id;
  };

  let id;
  const many = diffusion({ agents: 2, iterations: 500, trials: 2, sweep: seeds(256) });
  await beside(cluster, '256 runs, watched', async () => (id = await watched(many)));
  await beside(cluster, 'their report', () => read(id, 'report.html'));
  await beside(cluster, 'their report again', () => read(id, 'report.html'));

  const large = diffusion({ agents: 2, dimension: 500_000, iterations: 2, sweep: seeds(6) });
  await beside(cluster, 'a large result, watched', async () => (id = await watched(large)));
  let bytes;
  await beside(cluster, 'fetching it', async () => (bytes = await read(id, 'result')));
  const before = resident();
  const headers = { authorization: `Bearer ${cluster.token}` };
  const readers = Array.from({ length: 20 }, () =>
    get(`${cluster.url}/api/experiments/${id}/events`, { headers }),
  );
  await Promise.all(readers.map((it) => once(it, 'response')));
  await sleep(2000);
  say(
    'MiB for each client that does not read',
    figure((resident() - before) / 20),
    `of a ${figure(bytes / 2 ** 20)} MiB result`,
  );
  for (const reader of readers) reader.destroy();
  await beside(cluster, 'deleting it', () => cluster.fetch(`/api/experiments/${id}`, 'DELETE'));

  const dense = diffusion({
    iterations: 10,
    topology: { kind: 'erdos-renyi', agents: 500, p: 0.9 },
    sweep: seeds(7),
  });
  await beside(cluster, 'queueing 4 × 7 dense graphs', () =>
    Promise.all([1, 2, 3, 4].map(() => cluster.submit(dense))),
  );
  await cleanUp();
}
