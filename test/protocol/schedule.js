// One seeded schedule of faults, and all that must hold after it.
import assert from 'node:assert/strict';
import { SimulatorBackend } from '../../dist/backends/simulator/backend.js';
import { hasIncarnations } from '../../dist/core/agent/settings.js';
import { COUNTER } from '../../dist/core/measurement/measurement.js';
import { objectiveOf } from '../../dist/core/objectives/build.js';
import { atLastSample } from '../../dist/runner/endings.js';
import { follow } from '../../dist/runner/follow.js';
import { recordOf } from '../../dist/runner/record.js';
import { Run } from '../../dist/runner/run.js';
import { catalogue, diceOf, drawPlan } from './draw.js';
import { FakeCluster } from './fake-cluster.js';

const OPTIONS = ['compress', 'localSteps', 'momentum', 'transforms', 'feedbackDelay'];

/** Generated rows as a stream, of which `input.rows` have come. */
function streamed(objective, input) {
  const { data } = objective;
  const has = (first, count) => first + count <= input.rows;
  const draw = (out, at, iteration, first, count, random) =>
    has(first, count) && data.draw(out, at, iteration, first, count, random);
  const stream = { wait: async (first, count) => has(first, count) };
  return Object.create(objective, {
    data: { value: { ...data, gaussian: undefined, draw, stream } },
  });
}

async function simulate(run, objectives, recorded) {
  const { signal } = new AbortController();
  const backend = new SimulatorBackend(catalogue, { threads: 1, signal, recorded });
  backend.host = { hold: async () => objectives.map((objective) => ({ objective })) };
  run.finals = atLastSample(run, await backend.execute(run, signal));
}

/** All that no timing may change. */
const bitsOf = ({ history, finals }) => ({
  samples: history.samples.map(({ counters, values, lives, iterations, standing }) => ({
    counters: counters.with(COUNTER.seconds, 0),
    ...{ values, lives, iterations, standing: standing?.values },
  })),
  blewUp: history.blownUp !== undefined,
  finals: history.blownUp ? [] : finals.map(({ iterate }) => iterate),
});

/** Each agent starts at 1. A share that is late or dropped is still on its way, and none counts twice. */
function checkSum({ finals }, timing, { schedule }) {
  const mean = finals.reduce((sum, { iterate }) => sum + iterate[0], 0) / finals.length;
  const allArrive = timing === 'lock-step' && schedule?.kind !== 'drops';
  assert(mean < 1 + 1e-9 && mean > (allArrive ? 1 - 1e-9 : 0), `push made the mean ${mean}`);
}

async function checkSchedule({ input, plan, timing }, dice, seen) {
  const [algorithm] = input.algorithms;
  const setup = { ...plan.experiment, agents: plan.graph.agents };
  const prepared = { setup, dimension: 2, optimum: Float64Array.of(0.5, -1) };
  const [run, again] = [0, 1].map(() => new Run(0, plan, prepared));
  const objectives = await Promise.all(
    setup.agents.map((_, k) => objectiveOf(setup, k, undefined, catalogue, () => {})),
  );
  const streams = hasIncarnations(run.settings) && !run.settings.regret && dice.chance(0.25);
  const lengths = objectives.map(() =>
    Math.ceil((input.iterations ?? 100) * (0.3 + dice.number(0.9))),
  );
  const own = (k, rows) => (streams ? streamed(objectives[k], rows) : objectives[k]);
  for (const it of [timing, algorithm.name, ...OPTIONS.filter((it) => it in algorithm)]) seen(it);
  if (input.schedule) seen(input.schedule.kind);
  if (run.settings.directed) seen('directed');
  if (input.trials > 1) seen('several trials');
  if (streams) seen('streams');

  run.finals = new FakeCluster({ run, dice, seen, objectiveOf: own, lengths }).play();
  if (!run.finals) return seen('no round within the budget');
  if (run.endedBy) seen(`${timing} ended by ${run.endedBy}`);
  if (run.history.samples.some(({ standing }) => standing)) seen('agents ahead');
  const replays = input.seconds > 0 || timing === 'maxStaleness' || timing === 'neighbourTimeoutMs';
  if (replays) follow(again, JSON.parse(JSON.stringify(await recordOf(run, { executed: true }))));
  const whole = lengths.map((rows, k) => own(k, { rows }));
  await simulate(again, whole, replays);
  assert.deepEqual(bitsOf(run), bitsOf(again));
  if (
    algorithm.name === 'only-push' &&
    !algorithm.compress &&
    !hasIncarnations(run.settings) &&
    !input.seconds
  )
    checkSum(run, timing, input);
}

/** Gives how often each thing was drawn or befell a run, and the schedules that failed. */
export async function runSchedules(count, first = 1) {
  const tally = {};
  const seen = (name) => void (tally[name] = (tally[name] ?? 0) + 1);
  const failures = [];
  for (let seed = first; seed < first + count; seed++) {
    const dice = diceOf(`schedule ${seed}`);
    const drawn = await drawPlan(seed, dice);
    await checkSchedule(drawn, dice, seen).catch((error) =>
      failures.push({ seed, experiment: JSON.stringify(drawn.input), error }),
    );
  }
  return { tally, failures };
}
