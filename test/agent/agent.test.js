// Scripted orders of arrival, on agents with no driver.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Agent } from '../../dist/core/agent/agent.js';
import { Catalogue } from '../../dist/core/catalogue.js';
import { objectiveOf } from '../../dist/core/objectives/build.js';
import { Run } from '../../dist/runner/run.js';
import { planExperiment } from '../../dist/runner/plan.js';
import { online } from '../support/experiments.js';

const catalogue = new Catalogue();
const maybeYield = () => {};

/** A way to make fresh agents for one algorithm on a path of three. */
async function maker({ schedule, ...algorithm }, trials = 2) {
  const input = online({
    topology: { kind: 'path', agents: 3 },
    iterations: 12,
    trials,
    schedule,
    algorithms: [algorithm],
  });
  const [plan] = (await planExperiment(input, catalogue, maybeYield)).runPlans;
  const setup = { ...plan.experiment, agents: plan.graph.agents };
  const { settings, neighbourhoods } = new Run(0, plan, { setup, dimension: 2 });
  const objectives = await Promise.all(
    neighbourhoods.map((_, k) => objectiveOf(setup, k, undefined, catalogue, maybeYield)),
  );
  return {
    neighbourhoods,
    agents: (optionsOf = () => ({})) =>
      neighbourhoods.map(
        (neighbourhood, k) =>
          new Agent({
            settings,
            neighbourhood,
            objective: objectives[k],
            start: 0,
            catalogue,
            ...optionsOf(k),
          }),
      ),
  };
}

/** Takes every agent to an iteration. `pick` chooses among the messages in flight, and may repeat one. */
function drive(agents, neighbourhoods, until, pick) {
  const flying = [];
  const waiting = agents.map(() => false);
  const send = (k, sequence) =>
    neighbourhoods[k].neighbours.forEach(({ index }, j) => {
      if (!agents[k].outbox.isFor(sequence, j)) return;
      const place = neighbourhoods[index].neighbours.findIndex((it) => it.index === k);
      flying.push({
        index,
        place,
        sequence,
        payload: agents[k].outbox.payload(sequence, j).slice(),
      });
    });
  const advance = (k) => {
    const agent = agents[k];
    while (waiting[k] ? agent.ready() : agent.iteration < until && agent.begin()) {
      waiting[k] = agent.proceed();
      if (waiting[k]) send(k, agent.outbox.next - 1);
    }
  };
  agents.forEach(({ outbox }, k) => {
    for (let sequence = outbox.oldest; sequence < outbox.next; sequence++) send(k, sequence);
    advance(k);
  });
  while (flying.length > 0) {
    const { at, again } = pick(flying.length);
    const [{ index, place, sequence, payload }] = again ? [flying[at]] : flying.splice(at, 1);
    if (agents[index].mailbox.wants(place, sequence))
      agents[index].mailbox.put(place, sequence, payload);
    advance(index);
  }
  expect(agents.map(({ iteration }) => iteration)).toEqual(agents.map(() => until));
  return agents.map((agent) => agent.measure(0));
}

const inOrder = () => ({ at: 0 });
const late = { linkDelay: { kind: 'uniform', max: 3 }, feedbackDelay: { kind: 'uniform', max: 2 } };
const ALGORITHMS = [
  { name: 'aug-dgm', stepSize: 0.1 },
  { name: 'exact-diffusion', stepSize: 0.1 },
  { name: 'saddle-point', stepSize: 0.1, ...late },
];

test.each(ALGORITHMS)(
  '$name is the same whether messages come early, late or twice',
  async (algorithm) => {
    const { neighbourhoods, agents } = await maker(algorithm);
    const wanted = drive(agents(), neighbourhoods, 12, inOrder);
    const property = fc.property(fc.infiniteStream(fc.noBias(fc.nat(9999))), (draws) => {
      const pick = (count) => ({
        at: draws.next().value % count,
        again: draws.next().value % 4 === 0,
      });
      expect(drive(agents(), neighbourhoods, 12, pick)).toEqual(wanted);
    });
    fc.assert(property, { seed: 3, numRuns: 40 });
  },
);

test.each(ALGORITHMS)(
  '$name goes on from a save at any iteration as if it had never stopped',
  async (algorithm) => {
    const { neighbourhoods, agents } = await maker(algorithm);
    const wanted = drive(agents(), neighbourhoods, 12, inOrder);
    for (let stop = 1; stop < 12; stop++) {
      const [before, after] = [agents(), agents()];
      drive(before, neighbourhoods, stop, inOrder);
      after.forEach((agent, k) => agent.restore(stop, before[k].save()));
      expect(drive(after, neighbourhoods, 12, inOrder)).toEqual(wanted);
    }
  },
);

test('a stale agent uses the newest message up to its own round, keeps an early one, and waits at its bound', async () => {
  const [agent] = (await maker({ name: 'dgd', stepSize: 0.1, maxStaleness: 2 }, 1)).agents();
  const round = () => agent.begin() && agent.proceed() && agent.ready() && !agent.proceed();
  const arrives = (sequence) => agent.mailbox.put(0, sequence, Float64Array.of(1, 1));
  expect([round(), round(), round()]).toEqual([true, true, false]);
  arrives(4);
  expect(agent.ready()).toBe(false);
  arrives(0);
  arrives(1);
  expect(agent.ready() && !agent.proceed()).toBe(true);
  expect([round(), round()]).toEqual([true, true]);
  expect([...agent.final().ages.subarray(0, 5)]).toEqual([1, 2, 1, 2, 0]);
  expect(agent.mailbox.wants(0, 2)).toBe(false);
  expect(() => agent.mailbox.wants(0, 40)).toThrow('too far ahead');
});
