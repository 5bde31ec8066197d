import { expect, test } from 'vitest';
import { networkSchema } from '../../core/network/schema.js';
import { Conditions } from '../../core/network/conditions.js';

const graph = {
  agents: ['a', 'b', 'c'],
  edges: [
    [0, 1],
    [1, 2],
  ],
  neighbours: [[1], [0, 2], [1]],
};
const constant = (ms) => ({ kind: 'constant', ms });
const [ab, bc] = [
  ['a', 'b'],
  ['b', 'c'],
];

/** The live changes come a second apart, from the first second on. */
const under = (network, ...live) =>
  new Conditions(
    networkSchema.parse(network),
    graph,
    live.map((change, i) => ({ atMs: 1000 * (i + 1), ...change })),
  );
const told = (conditions) => conditions.happenings().map((it) => `${it.seconds} ${it.detail}`);
const paceOf = (conditions, k) => conditions.of(k, true).pace.at(-1).computeMs;

test('a scheduled change and a disturbance do not undo each other', () => {
  const links = [{ between: bc, delay: constant(7) }];
  const changes = [{ atMs: 2500, links, computeMs: { default: 1, agents: { c: 9 } } }];
  const conditions = under(
    { changes },
    { action: 'cut', link: ab },
    { action: 'straggle', agent: 'a', ms: 50 },
    { action: 'heal-all' },
  );
  expect([2600, 3000].map((ms) => conditions.isCut(0, 1, ms))).toEqual([true, false]);
  expect(conditions.at(2600).computeMs).toEqual({ default: 1, agents: { a: 50, c: 9 } });
  expect(conditions.at(3000)).toMatchObject({ links, computeMs: changes[0].computeMs });
  expect(told(conditions)).toEqual([
    '1 cut a–b',
    '2 agent a takes 50 ms',
    '2.5 iterations take 1 ms, b–c delay 7 ms, agent c takes 9 ms',
    '3 agent a recovered',
    '3 healed a–b',
  ]);
});

test('a cut by hand never fails the run and leaves its timeout alone, unlike one that is set', () => {
  const byHand = under({}, { action: 'cut', link: ab });
  expect([byHand.stall(), byHand.at(2000).stallTimeoutMs]).toEqual([undefined, 60_000]);
  expect(under({}, { links: [{ between: ab, cut: true }] }).stall().atMs).toBe(61_000);
});

test("Heal ends the experiment's own cut for good, and keeps its delay; Heal all leaves it", () => {
  const links = [{ between: ab, cut: true, delay: constant(2) }];
  expect(under({ links }, { action: 'heal-all' }).isCut(0, 1, 5000)).toBe(true);
  const healed = under({ links }, { action: 'heal', link: ['b', 'a'] }, { action: 'heal-all' });
  expect([healed.isCut(0, 1, 5000), healed.askedMs(0, 1, 5000)]).toEqual([false, 2]);
});

test('fields that are replaced take disturbances with them, and Heal all restores those of the experiment', () => {
  const links = [{ between: bc, delay: constant(2) }];
  const conditions = under(
    { links },
    { action: 'cut', link: ab },
    { links: [] },
    { action: 'heal-all' },
  );
  expect([conditions.isCut(0, 1, 2000), conditions.askedMs(1, 2, 2000)]).toEqual([false, 0]);
  expect(conditions.at(3000).links).toEqual(links);
});

test("Recover gives the experiment's pace, and then the others'", () => {
  const network = { computeMs: { default: 10, agents: { a: 30 } } };
  const steps = [
    { action: 'straggle', agent: 'a', ms: 2 },
    ...Array(2).fill({ action: 'recover', agent: 'a' }),
  ];
  expect([1, 2, 3].map((n) => paceOf(under(network, ...steps.slice(0, n)), 0))).toEqual([
    2, 30, 10,
  ]);
  expect(told(under(network, ...steps))).toEqual([
    '1 agent a takes 2 ms',
    '2 agent a takes 30 ms',
    '3 agent a recovered',
  ]);
});

test('each change is told once in words, and one that changes nothing is not told', () => {
  const conditions = under(
    { links: [{ between: ab, delay: constant(2) }] },
    { action: 'slow', link: ['b', 'a'], ms: 150 },
    { action: 'cut', link: ab },
    { action: 'heal', link: ab },
    { action: 'heal-all' },
    { action: 'slow', link: ab, ms: 9 },
    { action: 'heal', link: ab },
    { loss: 0.07, bandwidthMbps: 5, delay: { kind: 'uniform', minMs: 1, maxMs: 5 } },
    {
      links: [
        { between: ab, delay: constant(2) },
        { from: 'c', to: 'b', loss: 0.5 },
      ],
    },
    {},
  );
  expect(told(conditions)).toEqual([
    '1 a–b delay 150 ms',
    '2 cut a–b',
    '3 healed a–b',
    '5 a–b delay 9 ms',
    '6 healed a–b',
    '7 delay 1 to 5 ms, loss 7%, bandwidth 5 Mbit/s',
    '8 c→b loss 50%',
  ]);
});
