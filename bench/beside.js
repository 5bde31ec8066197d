// What a simulation in the orchestrator costs a real run on the same machine: node bench/beside.js
import { Cluster } from '../test/support/cluster.js';
import { small } from '../test/support/experiments.js';
import { cleanUp, sleep } from '../test/support/processes.js';

const PAIRS = 5;
const topology = { kind: 'ring', agents: 8 };
const data = { kind: 'linear-model', dimension: 10 };
const CASES = {
  'at full speed': small({ topology, data, iterations: 20_000, warmUp: 'auto' }),
  'with 2 ms of delay': small({
    warmUp: 'auto',
    ...{ topology, data, iterations: 2000 },
    network: { delay: { kind: 'constant', ms: 2 } },
  }),
};
const long = small({ topology: { kind: 'ring', agents: 600 }, data, iterations: 1e8 });
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

try {
  const cluster = await Cluster.start(8);
  const secondsOf = async (experiment) => {
    const id = await cluster.submit(experiment);
    // The stream ends with the experiment. Polling would load the machine too.
    await (await cluster.fetch(`/api/experiments/${id}/events?only=status`)).text();
    return (await cluster.result(id)).runs[0].seconds;
  };
  const rows = [];
  for (const [name, experiment] of Object.entries(CASES)) {
    await secondsOf(experiment);
    const [alone, beside, answers] = [[], [], []];
    for (let pair = 0; pair < PAIRS; pair++) {
      alone.push(await secondsOf(experiment));
      const id = await cluster.simulate(long);
      await cluster.until(id, ({ detail }) => detail.startsWith('running'));
      for (let i = 0; i < 50; i++, await sleep(10)) {
        const began = performance.now();
        await cluster.get('/healthz');
        answers.push(performance.now() - began);
      }
      beside.push(await secondsOf(experiment));
      await cluster.fetch(`/api/experiments/${id}`, 'DELETE');
    }
    const shown = (all) => all.map((it) => it.toFixed(2)).join(' ');
    rows.push({
      ...{ 'real run': name, 'alone, s': shown(alone), 'beside, s': shown(beside) },
      'ratio of medians': (median(beside) / median(alone)).toFixed(3),
      'slowest /healthz, ms': Math.max(...answers).toFixed(0),
    });
  }
  console.table(rows);
} finally {
  await cleanUp();
}
