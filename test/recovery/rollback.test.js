import { expect, test } from 'vitest';
import { Rollback } from '../../dist/backends/cluster/rollback.js';

function runAt(samples) {
  const settings = { samples: [0, 10, 20, 30, 40], algorithm: { maxStaleness: 0 } };
  return {
    settings,
    history: { samples: new Array(samples) },
    reached: 10 * (samples - 1),
    log() {},
    rewindTo() {},
  };
}

test('a run returns to the latest checkpoint that all have, and that leaves no gap in its curves', () => {
  const held = [
    [10, 20, 30, 40],
    [10, 20, 30],
  ];
  expect(
    [5, 3, 2, 0].map((samples) => new Rollback(runAt(samples), ['a', 'b']).rewind(held)),
  ).toEqual([30, 30, 20, 0]);
});

test('a node that keeps dying at the same point fails the run, and progress resets the count', () => {
  const run = runAt(2);
  const rollback = new Rollback(run, ['a']);
  const setBack = (times) => {
    for (let i = 0; i < times; i++)
      Object.assign(rollback, { fault: 'node a came back' }).rewind([[10]]);
  };
  setBack(10);
  run.reached = 20;
  setBack(10);
  expect(() => setBack(1)).toThrow(/10 times with no progress.*node a/);
});
