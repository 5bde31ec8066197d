// The first few hundred schedules of `npm run test:protocol`.
import { expect, test } from 'vitest';
import { runSchedules } from './schedule.js';

test('no schedule of faults hangs a run, changes a lock-step bit or spoils a replay', async () => {
  const { tally, failures } = await runSchedules(300);
  expect(failures).toEqual([]);
  const rare = ['full windows', 'rollbacks to a checkpoint', 'streams', 'centralized', 'only-push'];
  rare.push('ad-psgd', 'unsent messages', 'asynchronous returns from a checkpoint', 'agents ahead');
  rare.push('lock-step ended by budget', 'asynchronous ended by snapshots');
  expect(Object.keys(tally)).toEqual(expect.arrayContaining(rare));
});

test('a run replays in which staleness stepped back over skipped exchanges on changing links', async () => {
  const { tally, failures } = await runSchedules(1, 776);
  expect([tally.skipping, tally.maxStaleness, failures]).toEqual([1, 1, []]);
});
