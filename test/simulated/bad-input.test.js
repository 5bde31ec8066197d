import { afterAll, expect, test } from 'vitest';
import { InputError, simulate } from '../../dist/index.js';
import { CORRECTED, named, online, small } from '../support/experiments.js';
import { cleanUp, scratch, written } from '../support/processes.js';

afterAll(cleanUp);

const one = (fields) => ({ algorithms: [{ name: 'diffusion', stepSize: 0.1, ...fields }] });
const uda = (fields) => ({
  algorithms: [
    ...named(['dgd'], 0.1),
    { name: 'uda', stepSize: 0.1, combine: [0, 1], dual: [0], penalty: [0], ...fields },
  ],
});
const generated = (fields) => ({ data: { kind: 'linear-model', dimension: 2, ...fields } });
const ring = (agents) => ({ topology: { kind: 'ring', agents } });

async function refusal(experiment, options) {
  const error = await simulate(experiment, options).catch((it) => it);
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

test.each([
  [{ iteration: 5 }, /^iteration: unknown key. Did you mean "iterations"\?$/],
  [
    { algorithms: [{ name: 'dgd', stepsize: 1 }] },
    /^algorithms.0.stepsize: unknown key. Did you mean "stepSize"/,
  ],
  [
    one({ name: 'difusion' }),
    /^algorithms.0.name: "difusion" is not one of .*Did you mean "diffusion"/,
  ],
  [one({ name: 'admm' }), /^algorithms.0.name: "admm" is not one of .* needs its --plugin\.$/],
  [one({ stepSize: -1 }), /^algorithms.0.stepSize: must be at least 0, not -1/],
  [
    one({ stepSize: '0,01' }),
    /^algorithms.0.stepSize: must be a number, not "0,01".*decimal point/,
  ],
  [one({ stepSize: undefined }), /^algorithms.0.stepSize: is missing/],
  [
    one({ stepSize: { kind: 'decaying', inital: 1 } }),
    /^algorithms.0.stepSize.inital: unknown key/,
  ],
  [{ iterations: 2.5 }, /^iterations: must be a whole number/],
  [{ data: { kind: 'csv' } }, /^data.kind: "csv" is not one of [^?]* is kind: file\. Your own/],
  [{ data: { kind: 'uva' } }, /^data.kind: .*Did you mean "uav"\?$/],
  [{ cost: { kind: 'map' } }, /^cost.kind: .*Did you mean "mlp"\?$/],
  [{ cost: { kind: 'nll' } }, /^cost.kind: "nll" is not one of [^?]*$/],
  [{ batch: 'ful' }, /^batch: .*Did you mean "full"/],
  [{ topology: undefined }, /^topology: is missing/],
  [
    {
      topology: {
        kind: 'edges',
        edges: [
          [0, 1],
          [2, 3],
        ],
      },
    },
    /^topology.*connected/,
  ],
  [
    {
      ...ring(2),
      weights: [
        [0, 1],
        [1, 0],
      ],
    },
    /^weights: /,
  ],
  [{ algorithms: named(['dgd', 'dgd'], 0.1) }, /^algorithms.1.label: two algorithms/],
  [uda({ combine: [0, 2] }), /^algorithms.1.combine: /],
  [uda({ dual: [-1, 1] }), /^algorithms.1.dual: .*negative/],
  [uda({ penalty: [1] }), /^algorithms.1.penalty: /],
  [one({ maxStaleness: 1, linkDelay: { kind: 'uniform', max: 1 } }), /not both/],
  [
    { algorithms: [{ name: 'saddle-point' }] },
    /^proximity: is missing, and saddle-point needs it: /,
  ],
  [{ algorithms: [{ name: 'saddle-point' }], proximity: { gamma: 1 } }, /^domain: is missing/],
  [{ start: [1, 2, 3] }, /^start: has 3 numbers, for 2 unknowns/],
  [{ start: 9, domain: { kind: 'ball', radius: 1 } }, /^start: lies outside/],
  [generated({ models: [[1, 1]] }), /^data.models: has 1 model, for 4 agents/],
  [{ cost: { kind: 'bearing' } }, /^cost.kind: the bearing cost cannot read linear-model/],
  [
    { network: { links: [{ between: [0, 2], loss: 0.1 }] } },
    /^network.links.0: no edge joins 0 and 2/,
  ],
  [
    { network: { computeMs: { agents: { 9: 1 } } } },
    /^network.computeMs.agents: there is no agent "9"/,
  ],
  [
    { network: { delay: { kind: 'uniform', minMs: 5, maxMs: 1 } } },
    /^network.delay.maxMs: is under minMs/,
  ],
  [
    { sweep: { 'algorithms.difusion.stepSize': [1] } },
    /^sweep.algorithms.difusion.stepSize: .*Did you mean "diffusion"\? That/,
  ],
  [
    { sweep: { iterations: [10, 0] } },
    /^sweep.iterations: must be at least 1.* That is the run with iterations = 0/,
  ],
  [
    { sweep: { 'topology.agents': [3], topology: [{ kind: 'star', agents: 8 }] } },
    /would overwrite topology.agents/,
  ],
  [
    { data: { kind: 'stream', path: '-' }, sweep: { 'topology.agents': [2, 3] } },
    /standard input is read once/,
  ],
  [{ topology: { kind: 'edges', edges: [[1.1, 2]] } }, /in quotes/],
  [
    {
      topology: { kind: 'complete', agents: 200 },
      network: { partitions: new Array(20).fill({ atMs: 0, forMs: 1, agents: [0] }) },
    },
    /^network: \(partitions \+ changes\) × edges/,
  ],
  [{ sweep: { '__proto__.x': [1] } }, /not a field path/],
  [ring(1e6), /^topology.agents: must be at most 20,000/],
  [
    { topology: { kind: 'complete', agents: 5000 } },
    /edges is 12,497,500, and the limit is 500,000/,
  ],
  [{ trials: 10_000, ...generated({ dimension: 1000 }) }, /^trials: trials × dimension is/],
  [
    { iterations: 1e8, trials: 10_000, batch: 1000 },
    /^iterations: agents × trials × dimension × batch × iterations/,
  ],
  [
    { ...one({ maxStaleness: 1000 }), ...generated({ dimension: 1e5 }) },
    /numbers that agents hold/,
  ],
  [
    { sweep: { seed: [...new Array(200).keys()], trials: new Array(51).fill(1) } },
    /^sweep: algorithms × combinations is 10,200/,
  ],
])('%j is refused, by its field', async (fields, message) => {
  expect(await refusal(small(fields))).toMatch(message);
});

test.each(CORRECTED)('%s refuses staleness, and says why', async (name) => {
  for (const late of [{ maxStaleness: 1 }, { linkDelay: { kind: 'constant', rounds: 1 } }]) {
    expect(await refusal(small(one({ name, ...late })))).toMatch(
      /cannot use stale messages: its bias correction/,
    );
  }
});

test.each([
  ['a,y\n1,2\n2,oops\n3,1\n4,4\n', /rows.csv.*line 3/],
  ['a,y\n1.5,2\n0.5,3\n', /no rows/],
])('the table %j is refused', async (text, message) => {
  const folder = scratch();
  written('rows.csv', text, folder);
  expect(await refusal(online({ data: { kind: 'file', path: 'rows.csv' } }), { folder })).toMatch(
    message,
  );
});

test("the library's options are checked, and set applies to an object too", async () => {
  expect(await refusal(small(), { set: 'iterations=5' })).toMatch(/^options.set: .*a list/);
  expect(await refusal(small(), { plugins: 'mine.js' })).toMatch(/^options.plugins: .*a list/);
  const experiment = small();
  const { runs } = await simulate(experiment, { set: ['iterations=5'] });
  expect([runs[0].iterations.at(-1), experiment.iterations]).toEqual([5, 100]);
});

test("a general cost's layouts are checked as it loads", async () => {
  const cost = "{ name: 'c', description: '', layouts: [['a']], loss() {}, gradient() {} }";
  const plugins = [written('mine.js', `export default { costs: [${cost}] };`)];
  expect(await refusal(small(), { plugins })).toMatch(/mine.js: c needs layouts such as/);
});
