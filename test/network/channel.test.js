import { afterEach, expect, test, vi } from 'vitest';
import { Link } from '../../dist/core/network/link.js';
import { Alarm } from '../../dist/node/alarm.js';
import { RingChannel } from '../../dist/node/ring-channel.js';
import { eventually } from '../support/processes.js';

afterEach(() => vi.restoreAllMocks());

test('an alarm is never early, and keeps the order of its times', async () => {
  const alarm = new Alarm();
  const rung = [];
  const start = performance.now();
  const times = Array.from({ length: 300 }, (_, i) => start + ((i * 37) % 300) / 10);
  for (const at of times) alarm.at(at, () => rung.push({ at, now: performance.now() }));
  await eventually(() => rung.length === times.length);
  expect(rung.map(({ at }) => at)).toEqual(times.toSorted((a, b) => a - b));
  expect(rung.filter(({ at, now }) => now < at)).toEqual([]);
});

test('a hundred messages delayed 50 ms all leave at 50 ms, not one after another', () => {
  // The clock is the test's own, so a busy machine cannot change the outcome.
  let now = 1000;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const calls = [];
  const sent = vi.fn();
  const outbox = { next: 0, size: 202, oldest: 0, payload: () => new Float64Array(1) };
  const driver = {
    agent: { outbox, bytes: 100 },
    originMs: 1000,
    alarm: { at: (at, call) => calls.push({ at, call }) },
  };
  const phases = [{ atMs: 0, delay: { kind: 'constant', ms: 50 }, loss: 0 }];
  const channel = new RingChannel(driver, 0, new Link({ phases, cuts: [] }, 1, 0, 1));
  channel.connection.send = ({ sequence }) => sent(sequence);
  while (outbox.next++ < 100) channel.post(now);
  expect(calls.map(({ at }) => at)).toEqual(new Array(100).fill(1050));

  now = 1049.2;
  for (const { call } of calls.splice(0)) call();
  expect(sent).not.toHaveBeenCalled();
  now = 1050;
  for (const { call } of calls.splice(0)) call();
  expect(sent.mock.calls.flat()).toEqual([...new Array(100).keys()]);
});
