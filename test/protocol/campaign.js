// npm run test:protocol -- [count] [first seed]
import { runSchedules } from './schedule.js';

const [count = 10_000, first = 1] = process.argv.slice(2).map(Number);
if (![count, first].every((it) => Number.isInteger(it) && it > 0))
  throw new Error('the count and the first seed must be positive whole numbers');
const { tally, failures } = await runSchedules(count, first);
for (const { seed, experiment, error } of failures) {
  const reason = count === 1 ? error.stack : error.message.split('\n')[0];
  console.log(`Seed ${seed}: ${reason}\n  ${experiment}`);
}
console.log(Object.fromEntries(Object.entries(tally).sort()));
console.log(
  `${failures.length} of ${count} schedules failed, in ${process.uptime().toFixed(0)} s.`,
);
process.exitCode = failures.length > 0 ? 1 : 0;
