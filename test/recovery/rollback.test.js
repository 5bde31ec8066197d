import { expect, test } from 'vitest';
import { LaunchRetries } from '../../dist/backends/cluster/launch-retries.js';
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
    [5, 3, 2, 0].map((samples) =>
      new Rollback(runAt(samples), ['a', 'b']).rewind(held, ['a1', 'b1']),
    ),
  ).toEqual([30, 30, 20, 0]);
});

const NAMES = Array.from({ length: 30 }, (_, k) => `n${k}`);

/** A run that stands still, and a way to end its attempt: by one node's return, with these restarted. */
function stuck() {
  const run = runAt(2);
  const rollback = new Rollback(run, NAMES);
  const starts = Object.fromEntries(NAMES.map((name) => [name, 0]));
  const setBack = (node, restarted = [node]) => {
    for (const name of restarted) starts[name]++;
    rollback.fault = node && { cause: `node ${node} came back`, node };
    return rollback.rewind(
      NAMES.map(() => [10]),
      NAMES.map((name) => `${name}-${starts[name]}`),
    );
  };
  setBack(undefined, []);
  return { run, setBack };
}

const times = (count, work) => Array.from({ length: count }, (_, i) => work(i));

test.each([
  ['dying', ['n3']],
  ['losing its attempt', []],
])('a node that keeps %s at one point fails the run, and progress resets the count', (_, dead) => {
  const { run, setBack } = stuck();
  times(9, () => setBack('n3', dead));
  run.reached = 20;
  times(10, () => setBack('n3', dead));
  expect(() => setBack('n3', dead)).toThrow('node n3 came back 10 times with no progress');
});

test('one rolling restart after another only sets a run back', () => {
  const { setBack } = stuck();
  expect(times(90, (i) => setBack(NAMES[i % 30]))).toEqual(times(90, () => 10));
});

test.each([
  ['kills all its nodes, whichever is back first', (i) => [NAMES[i], NAMES]],
  ['kills a node now before its start and now after', (i) => [i % 2 ? 'n0' : undefined, ['n0']]],
])('a run that %s fails as soon', (_, fault) => {
  const { setBack } = stuck();
  times(9, (i) => setBack(...fault(i)));
  expect(() => setBack(...fault(9))).toThrow('node n0 came back 10 times');
});

test('launches that are broken off count against the node that broke them off', () => {
  const retries = new LaunchRetries();
  let sessions = NAMES.map((name) => ({ name }));
  const launchAfterReturnOf = (k) =>
    retries.check((sessions = sessions.with(k, { name: NAMES[k] })), -1);
  times(30, launchAfterReturnOf);
  times(9, () => launchAfterReturnOf(7));
  expect(() => launchAfterReturnOf(7)).toThrow(/could not start .* node n7 keeps disconnecting/);
});
