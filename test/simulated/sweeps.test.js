import { afterAll, expect, test } from 'vitest';
import { simulateLocally } from '../../dist/runner/library/run.js';
import { simulate, validate } from '../../dist/index.js';
import { named, online, small } from '../support/experiments.js';
import { times } from '../support/models.js';
import { cleanUp, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

const data = { kind: 'file', path: written('rows.csv', csvOf(rowsOf(40))), holdout: 0.2 };
const seeds = (count) => ({ seed: times(count, (i) => i + 1) });

test.each([
  [
    'a table',
    small({
      data,
      topology: { kind: 'erdos-renyi', agents: 5, p: 0.6 },
      sweep: { ...seeds(3), 'algorithms.0.stepSize': [0.05, 9] },
    }),
  ],
  [
    'regret',
    online({
      algorithms: [{ name: 'saddle-point', maxStaleness: 2 }],
      network: { delay: { kind: 'uniform', minMs: 0, maxMs: 3 } },
      sweep: seeds(4),
    }),
  ],
])(
  'runs on %s that are shared over threads give the same result and record',
  async (_, experiment) => {
    const [one, three] = [
      await simulateLocally(experiment, { threads: 1 }),
      await simulateLocally(experiment, { threads: 3 }),
    ];
    expect(three.result).toEqual(one.result);
    expect(JSON.parse(JSON.stringify(three.record.runs))).toEqual(
      JSON.parse(JSON.stringify(one.record.runs)),
    );
  },
);

test('cancelling keeps the curves of the runs on every thread, and the time left is told', async () => {
  const controller = new AbortController();
  const onProgress = ({ secondsLeft }) => secondsLeft > 0 && controller.abort();
  const experiment = small({ iterations: 5e6, sweep: seeds(5) });
  const { runs } = await simulate(experiment, {
    threads: 2,
    signal: controller.signal,
    onProgress,
  });
  expect(runs.map(({ status }) => status)).toEqual(times(5, () => 'cancelled'));
  expect(runs.map(({ iterations }) => iterations.length > 0).slice(2)).toEqual([
    false,
    false,
    false,
  ]);
  expect(runs.some(({ iterations }) => iterations.length > 11)).toBe(true);
});

test('10,000 runs are taken, with fewer samples each, and one more is refused', async () => {
  const fields = {
    iterations: 300,
    optimum: 'never',
    algorithms: named(['dgd', 'diffusion'], 0.01),
  };
  const { runs, notes } = await validate(small({ ...fields, sweep: seeds(5000) }));
  expect([runs.length, notes.join()]).toEqual([10_000, expect.stringMatching(/about 50 samples/)]);
  await expect(validate(small({ ...fields, sweep: seeds(5001) }))).rejects.toThrow(
    /sweep: algorithms × combinations is 10,002, and the limit is 10,000/,
  );
});
