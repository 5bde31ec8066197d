// The first few hundred schedules of `npm run test:protocol`.
import { expect, test } from 'vitest';
import { planExperiment } from '../../dist/runner/plan.js';
import { small } from '../support/experiments.js';
import { catalogue, diceOf } from './draw.js';
import { checkSchedule, runSchedules } from './schedule.js';

test('no schedule of faults hangs a run, changes a lock-step bit or spoils a replay', async () => {
  const { tally, failures } = await runSchedules(200);
  expect(failures).toEqual([]);
  const rare = ['full windows', 'rollbacks to a checkpoint', 'streams', 'centralized', 'only-push'];
  expect(Object.keys(tally)).toEqual(expect.arrayContaining(rare));
});

test('an agent that skips every exchange is acknowledged by messages that come too late for it', async () => {
  const input = small({
    iterations: 200,
    topology: { kind: 'exponential', agents: 4 },
    schedule: { kind: 'one-peer' },
    algorithms: [{ name: 'skipping', stepSize: 0.01 }],
    network: { computeMs: { default: 10, agents: { 1: 0 } } },
  });
  const [plan] = (await planExperiment(input, catalogue, () => {})).runPlans;
  const checked = checkSchedule({ input, plan, timing: 'lock-step' }, diceOf('late'), () => {});
  await expect(checked).resolves.toBeUndefined();
});
