import { expect, onTestFinished, test, vi } from 'vitest';
import { meanDelay } from '../../dist/core/network/delay.js';
import { Link } from '../../dist/core/network/link.js';
import { simulate } from '../../dist/index.js';
import { bitsOf, small } from '../support/experiments.js';

const constant = (ms) => ({ kind: 'constant', ms });
const linkOf = (phase, seed = 1) =>
  new Link({ phases: [{ atMs: 0, delay: constant(0), loss: 0, ...phase }], cuts: [] }, seed, 0, 1);
const draws = (link, count = 200_000) => Array.from({ length: count }, () => link.due(0, 100));
const mean = (values) => values.reduce((a, b) => a + b) / values.length;

test.each([
  [constant(3), 3],
  [{ kind: 'uniform', minMs: 1, maxMs: 5 }, 3],
  [{ kind: 'normal', meanMs: 20, stdMs: 2 }, 20],
  [{ kind: 'normal', meanMs: 0, stdMs: 5 }, 5 / Math.sqrt(2 * Math.PI)],
  [{ kind: 'exponential', meanMs: 4 }, 4],
  [{ kind: 'lognormal', medianMs: 2, sigma: 0.5 }, 2 * Math.exp(0.125)],
  [{ kind: 'pareto', minMs: 2, shape: 3 }, 3],
])('%j has its mean, is seeded, and is never negative', (delay, wanted) => {
  const drawn = draws(linkOf({ delay }));
  expect(meanDelay(delay)).toBeCloseTo(wanted, 3);
  expect(Math.abs(mean(drawn) / wanted - 1)).toBeLessThan(0.01);
  expect(drawn.every((ms) => ms >= 0)).toBe(true);
  expect(draws(linkOf({ delay }), 5)).toEqual(drawn.slice(0, 5));
});

test.each([
  [0.2, 1.25],
  [{ kind: 'burst', rate: 0.2, meanLength: 5 }, 5],
])('loss %j has its rate and burst length, and each loss costs a round trip', (loss, length) => {
  const link = linkOf({ delay: constant(5), loss });
  const resent = draws(link).map((ms) => (ms - 5) / 10);
  expect(link.counts.lost / (link.counts.lost + resent.length)).toBeCloseTo(0.2, 2);
  expect(Math.abs(mean(resent.filter(Boolean)) / length - 1)).toBeLessThan(0.03);
});

test('bandwidth queues messages, and delay does not', () => {
  const narrow = linkOf({ delay: constant(50), bandwidthMbps: 1 });
  expect([narrow.due(0, 1250), narrow.due(0, 1250), narrow.due(100, 125)]).toEqual([60, 70, 151]);
  expect(new Set(draws(linkOf({ delay: constant(50) }), 100))).toEqual(new Set([50]));
});

const timed = async (network, iterations = 200) =>
  (await simulate(small({ iterations, network }))).runs[0];

test('in virtual time, 200 rounds at 10 ms take 2 s, and a straggler or a slow link sets the pace', async () => {
  expect((await timed({ delay: constant(10) })).seconds).toBe(2);
  expect((await timed({ computeMs: { default: 1, agents: { 2: 5 } } })).seconds).toBe(1);
  expect((await timed({ links: [{ between: [0, 1], delay: constant(20) }] })).seconds).toBe(4);
});

test('a partition and a scheduled change are logged, cost their time, and change no bit', async () => {
  const network = {
    delay: constant(10),
    partitions: [{ atMs: 505, forMs: 1005, agents: [0] }],
    changes: [{ atMs: 2000, delay: constant(1) }],
  };
  const result = await simulate(small({ iterations: 200, network }));
  const [{ events, seconds }] = result.runs;
  expect(events.map(({ kind, seconds, iteration }) => [kind, seconds, iteration])).toEqual([
    ['cut', 0.505, 50],
    ['heal', 1.51, 51],
    ['network', 2, 100],
  ]);
  expect(events[0].detail).toBe('cut 0–1, 0–3');
  expect(seconds).toBeCloseTo(2.1, 9);
  expect(bitsOf(result)).toEqual(bitsOf(await simulate(small({ iterations: 200 }))));
});

test('a cut that outlasts the stall timeout is warned of, and fails the run with its curves so far', async () => {
  const warnings = [];
  const network = {
    delay: constant(10),
    stallTimeoutMs: 1000,
    changes: [{ atMs: 300, links: [{ between: [2, 1], cut: true }] }],
  };
  const [run] = (await simulate(small({ network }), { onWarning: (it) => warnings.push(it) })).runs;
  expect(warnings).toHaveLength(1);
  expect(run).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/^link 1–2 is cut .*stallTimeoutMs/),
  });
  expect(run.iterations.at(-1)).toBe(29);
  expect(run.events).toMatchObject([{ kind: 'cut', detail: 'cut 1–2' }]);
});

test('a run that fails has its prediction, even if it ends before that is ready', async () => {
  const changes = [{ atMs: 5, links: [{ between: [1, 2], cut: true }] }];
  const network = { computeMs: 2, stallTimeoutMs: 1000, changes };
  // On a machine this slow, the run and its prediction take turns at every step.
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 10));
  onTestFinished(() => clock.mockRestore());
  const [run] = (await simulate(small({ iterations: 400, network }))).runs;
  expect(run.status).toBe('failed');
  expect(run.predictedMsd).toHaveLength(run.iterations.length);
});
