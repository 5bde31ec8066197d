import { expect, test } from 'vitest';
import { MessageBuffer } from '../../dist/core/delivery/buffer.js';
import { HeldMessages } from '../../dist/core/delivery/held-messages.js';
import { Link } from '../../dist/core/network/link.js';
import { Alarm } from '../../dist/system/alarm.js';

test('an alarm is never early, and rings only for its last moment', async () => {
  for (let i = 0; i < 60; i++) {
    const at = performance.now() + ((i * 37) % 30) / 10;
    const rungAt = await new Promise((resolve) => {
      const alarm = new Alarm(() => resolve(performance.now()));
      alarm.set(0);
      alarm.set(at);
    });
    expect(rungAt).toBeGreaterThanOrEqual(at);
  }
});

test('a hundred messages delayed 50 ms all leave at 50 ms, not one after another', () => {
  const sent = [];
  const held = new HeldMessages((_, { sequence }) => sent.push(sequence));
  const phases = [{ atMs: 0, delay: { kind: 'constant', ms: 50 }, loss: 0 }];
  const end = { link: new Link({ phases, cuts: [] }, 1, 0, 1) };
  for (let i = 0; i < 100; i++) held.send(end, MessageBuffer.take([], i, 8), 100, 0);
  expect(held.dueAt).toBe(50);
  held.release(49.2);
  expect(sent).toEqual([]);
  held.release(50);
  expect(sent).toEqual([...new Array(100).keys()]);
});
