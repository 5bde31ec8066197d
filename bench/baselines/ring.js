import { fork } from 'node:child_process';
import { once } from 'node:events';

async function bareRing(agents, dimension) {
  const children = Array.from({ length: agents }, (_, k) =>
    fork(new URL('ring-node.js', import.meta.url), [k, dimension]),
  );
  const answers = () =>
    Promise.all(children.map(async (child) => (await once(child, 'message'))[0]));
  const ports = await answers();
  children.forEach((child, k) => child.send(ports[(k + 1) % agents]));
  await answers();
  return {
    pids: children.map(({ pid }) => pid),
    /** The slowest process's seconds. */
    async play(rounds) {
      for (const child of children) child.send(rounds);
      return Math.max(...(await answers()));
    },
    close: () => Promise.all(children.map((child) => child.kill('SIGKILL') && once(child, 'exit'))),
  };
}

export async function withRing(agents, dimension, work) {
  const ring = await bareRing(agents, dimension);
  return work(ring).finally(ring.close);
}

/** Rounds a second, after as many untimed rounds as new nodes make before their first run. */
export const bareRate = (agents, dimension, rounds) =>
  withRing(agents, dimension, async ({ play }) => {
    await play(5200);
    return rounds / (await play(rounds));
  });
