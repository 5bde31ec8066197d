// The time and the traffic that a method is charged.
import { afterAll, describe, expect, test } from 'vitest';
import { run, simulate } from '../../dist/index.js';
import { online, small } from '../support/experiments.js';
import { cleanUp, written } from '../support/processes.js';

afterAll(cleanUp);

const algorithm = (name, fields, body) =>
  `{ name: '${name}', description: '', init: () => ({}), ${fields}, *iterate(agent) { ${body} } }`;
const mixing = "exchanges: 1, network: 'balanced', accepts: { absence: true }";
const steps = (count) =>
  `for (let i = 0; i < ${count}; i++) { agent.nextBatch(); agent.descend(); }`;
const mix = '(yield [agent.w]).mix(agent.w);';
const plugins = [
  written(
    'plugin.js',
    `export default { algorithms: [${[
      algorithm('ten-first', mixing, steps(10) + mix),
      algorithm('ten-last', mixing, mix + steps(10)),
      algorithm('more-and-more', mixing, steps('agent.iteration + 1') + mix),
      algorithm('twice-on-one', mixing, `agent.descend(); agent.descend(); ${mix}`),
      algorithm(
        'alone',
        'exchanges: 0, accepts: { feedbackDelay: true, domain: true }',
        'if (agent.neighbours.length > 0) yield [agent.played]; agent.descend(); agent.project(agent.w);',
      ),
    ]}] };`,
  ),
];
const network = { computeMs: 4, delay: { kind: 'constant', ms: 3 } };

describe('computeMs is charged for each batch', () => {
  const of = (name, own, fields) =>
    small({ iterations: 10, network, algorithms: [{ name, stepSize: 0.01, ...own }], ...fields });
  const secondsOf = async (experiment) => (await simulate(experiment, { plugins })).runs[0].seconds;

  test.each([1, 'full'])(
    'so a plugin takes as long as localSteps, with batch %s',
    async (batch) => {
      const builtIn = of('diffusion', { localSteps: 10 }, { iterations: 100, batch });
      expect(await secondsOf(builtIn)).toBeCloseTo(0.43, 12);
      for (const name of ['ten-first', 'ten-last'])
        expect(await secondsOf(of(name, {}, { batch }))).toBeCloseTo(0.43, 12);
    },
  );

  test.each([{}, { neighbourTimeoutMs: 1000 }])('however many there are, under %j', async (own) => {
    expect(await secondsOf(of('more-and-more', own))).toBeCloseTo((55 * 4 + 30) / 1000, 12);
    expect(await secondsOf(of('twice-on-one', own))).toBeCloseTo((10 * 4 + 30) / 1000, 12);
  });

  test('on real nodes too, which keep the bits', async () => {
    const algorithms = [
      { name: 'ten-first', stepSize: 0.01 },
      { name: 'ten-last', stepSize: 0.01 },
      { name: 'ten-first', label: 'patient', stepSize: 0.01, neighbourTimeoutMs: 20_000 },
    ];
    const experiment = small({ iterations: 10, network, algorithms });
    const simulated = (await simulate(experiment, { plugins })).runs;
    for (const [i, real] of (await run(experiment, { plugins })).runs.entries()) {
      expect(real.finalIterates).toEqual(simulated[i].finalIterates);
      expect(real.seconds).toBeGreaterThanOrEqual(0.4);
    }
  });
});

describe('an online method that sends nothing', () => {
  const experiment = online({
    iterations: 20,
    algorithms: [{ name: 'online-gradient' }, { name: 'alone' }],
    network: {
      computeMs: { default: 1, agents: { 2: 5 } },
      delay: { kind: 'constant', ms: 600_000 },
      partitions: [{ atMs: 0, forMs: 3_000_000, agents: [1] }],
    },
  });

  test('takes only its own time, and has its discrepancy measured', async () => {
    const { runs } = await simulate(experiment, { plugins });
    for (const it of runs) {
      expect(it).toMatchObject({ status: 'completed', messages: 0, bytes: 0, links: [] });
      expect(it.seconds).toBeCloseTo(0.1, 12);
    }
    expect(runs[0].discrepancy.at(-1)).toBeGreaterThan(0);
    expect(runs[1].discrepancy).toEqual(runs[0].discrepancy);
  });

  test('meets neither delays nor cuts on real nodes', async () => {
    const [wanted] = (await simulate(experiment, { plugins })).runs;
    for (const it of (await run(experiment, { plugins })).runs)
      expect(it).toMatchObject({ discrepancy: wanted.discrepancy, wireBytes: 0, links: [] });
  });
});
