import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EVENT, EventLog, EventReader } from '../../dist/core/asynchrony/event-log.js';
import { RunLogs } from '../../dist/core/asynchrony/run-logs.js';

const seeded = { seed: 1, numRuns: 200 };
const events = fc.array(
  fc.oneof(
    fc.tuple(
      fc.constant(EVENT.message),
      fc.nat(20_000),
      fc.integer({ min: -(2 ** 40), max: 2 ** 40 }),
    ),
    fc.tuple(
      fc.constantFrom(EVENT.iterate, EVENT.exchange, EVENT.lost),
      fc.nat(20_000),
      fc.constant(0),
    ),
  ),
);

function logOf(all) {
  const log = new EventLog(0, 0);
  for (const event of all) log.write(...event);
  return log;
}

function read(bytes) {
  const all = [];
  for (const reader = new EventReader(bytes); reader.next();)
    all.push([reader.kind, reader.j, reader.value]);
  return all;
}

test('a log gives its events back, and one that is cut short gives the whole ones', () => {
  const property = fc.property(events, fc.nat(), (all, cut) => {
    const { bytes } = logOf(all).part();
    expect(read(bytes)).toEqual(all);
    const some = read(bytes.subarray(0, cut % (bytes.length + 1)));
    expect(some).toEqual(all.slice(0, some.length));
  });
  fc.assert(property, seeded);
});

test('parts that overlap, repeat or come too early make the same log', () => {
  const property = fc.property(events, fc.array(fc.tuple(fc.nat(60), fc.nat(30))), (all, parts) => {
    const [log, logs] = [logOf(all), new RunLogs()];
    for (const [from, most] of parts) logs.add(log.part(Math.min(from, log.end), most));
    logs.markStored();
    const { bytes } = structuredClone(log.part());
    log.dropBefore(logs.storedLength(0, 0));
    logs.add(log.part());
    expect(logs.of([[0]])).toEqual([[bytes]]);
  });
  fc.assert(property, seeded);
});
