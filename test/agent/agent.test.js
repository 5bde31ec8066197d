// Scripted orders of arrival, on agents that the test itself drives.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Agent } from '../../dist/core/agent/agent.js';
import { objectiveOf } from '../../dist/core/objectives/build.js';
import { Run } from '../../dist/runner/run.js';
import { planExperiment } from '../../dist/runner/plan.js';
import { catalogue } from '../protocol/draw.js';
import { online } from '../support/experiments.js';

const maybeYield = () => {};

/** A way to make fresh agents for one algorithm on a path of three. */
async function maker({ schedule, iterations = 12, ...algorithm }, trials = 2) {
  const input = online({
    topology: { kind: 'path', agents: 3 },
    iterations,
    trials,
    schedule,
    algorithms: [algorithm],
  });
  const [plan] = (await planExperiment(input, catalogue, maybeYield)).runPlans;
  const setup = { ...plan.experiment, agents: plan.graph.agents };
  const run = new Run(0, plan, { setup, dimension: 2 });
  const { settings, neighbourhoods } = run;
  const objectives = await Promise.all(
    neighbourhoods.map((_, k) => objectiveOf(setup, k, undefined, catalogue, maybeYield)),
  );
  return {
    neighbourhoods,
    agents: () =>
      neighbourhoods.map(
        (neighbourhood, k) =>
          new Agent({
            settings,
            catalogue,
            trials: { first: 0, count: trials },
            members: [{ neighbourhood, objective: objectives[k], start: 0 }],
            conditions: [run.conditionsOf(k)],
            checkpointsAt: settings.samples,
          }),
      ),
  };
}

/** Lets an agent do all that it can, and gives its outputs with copies of their payloads. */
function advance(agent) {
  const outputs = [];
  for (;;) {
    for (let it = agent.poll(); it; it = agent.poll()) {
      const { sequence, payload } = it.packet ?? {};
      outputs.push({ ...it, packet: payload && { sequence, payload: payload.slice() } });
    }
    if (agent.wakeAt > 0) return outputs;
    agent.tick(0);
  }
}

/** Takes every agent to the end. `pick` chooses among the messages in flight, and may repeat one. */
function drive(agents, neighbourhoods, pick) {
  const flying = [];
  const last = [];
  const checkpoints = agents.map(() => []);
  const work = (k) => {
    for (const { kind, j, packet, measurement, iteration, saved } of advance(agents[k])) {
      if (kind === 'sample') last[k] = measurement;
      if (kind === 'checkpoint') checkpoints[k][iteration] = saved;
      if (kind !== 'message') continue;
      const { index } = neighbourhoods[k].neighbours[j];
      const place = neighbourhoods[index].neighbours.findIndex((it) => it.index === k);
      flying.push({ index, input: { kind, j: place, packet } });
    }
  };
  agents.forEach((agent, k) => {
    for (const j of neighbourhoods[k].neighbours.keys()) agent.deliver({ kind: 'opened', j }, 0);
    work(k);
  });
  while (flying.length > 0) {
    const { at, again } = pick(flying.length);
    const [{ index, input }] = again ? [flying[at]] : flying.splice(at, 1);
    agents[index].deliver(input, 0);
    work(index);
  }
  expect(agents.map(({ iteration }) => iteration)).toEqual([12, 12, 12]);
  return { last, checkpoints };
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
    const wanted = drive(agents(), neighbourhoods, inOrder).last;
    const property = fc.property(fc.infiniteStream(fc.noBias(fc.nat(9999))), (draws) => {
      const pick = (count) => ({
        at: draws.next().value % count,
        again: draws.next().value % 4 === 0,
      });
      expect(drive(agents(), neighbourhoods, pick).last).toEqual(wanted);
    });
    fc.assert(property, { seed: 3, numRuns: 40 });
  },
);

test.each(ALGORITHMS)(
  '$name goes on from a save at any iteration as if it had never stopped',
  async (algorithm) => {
    const { neighbourhoods, agents } = await maker(algorithm);
    const { last, checkpoints } = drive(agents(), neighbourhoods, inOrder);
    for (let stop = 1; stop < 12; stop++) {
      const restored = agents();
      restored.forEach((agent, k) => agent.restore(stop, checkpoints[k][stop]));
      expect(drive(restored, neighbourhoods, inOrder).last).toEqual(last);
    }
  },
);

test('a stale agent uses the newest message up to its own round, keeps an early one, and waits at its bound', async () => {
  const [agent] = (await maker({ name: 'dgd', stepSize: 0.1, maxStaleness: 2 }, 1)).agents();
  const arrives = (sequence) => {
    const payload = new Uint8Array(Float64Array.of(1, 1).buffer);
    agent.deliver({ kind: 'message', j: 0, packet: { sequence, payload } }, 0);
  };
  const reached = () => advance(agent) && agent.iteration;
  expect(reached()).toBe(2);
  arrives(4);
  expect(reached()).toBe(2);
  arrives(0);
  arrives(1);
  expect(reached()).toBe(7);
  expect([...agent.finals()[0].ages.subarray(0, 7)]).toEqual([1, 2, 1, 2, 0, 1, 2]);
  expect(() => arrives(4000)).toThrow('too far ahead');
});

test('a message that comes too late to be used still acknowledges those before it', async () => {
  // The middle agent skips every exchange, so only its window of 64 rounds holds it back.
  const [, agent] = (
    await maker({ name: 'skipping', stepSize: 0.1, ignoreDomain: true, iterations: 200 })
  ).agents();
  advance(agent);
  expect(agent.iteration).toBe(64);
  const packet = { sequence: 20, payload: new Uint8Array(0) };
  for (const j of [0, 1]) agent.deliver({ kind: 'message', j, packet }, 0);
  advance(agent);
  expect(agent.iteration).toBe(74);
});

test('an agent that has slept to the end offers no round that it slept through', async () => {
  const { agents } = await maker({ name: 'dgd', stepSize: 0.1, neighbourTimeoutMs: 100 });
  const [agent] = agents();
  advance(agent);
  const reconnect = (revision) => {
    agent.deliver({ kind: 'closed', j: 0 }, 0);
    agent.deliver({ kind: 'opened', j: 0 }, 0);
    const offer = { incarnation: 0, sequence: 12 };
    agent.deliver({ kind: 'notice', j: 0, notice: { offer } }, 0);
    agent.deliver({ kind: 'stored', revision }, 0);
    return advance(agent).find((it) => it.notice?.offer).notice.offer.sequence;
  };
  expect(reconnect(2)).toBe(1);
  expect(agent.iteration).toBe(12);
  expect(reconnect(4)).toBe(12);
});
