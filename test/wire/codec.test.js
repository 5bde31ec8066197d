import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FRAME_BYTES, wireBytes } from '../../dist/core/network/framing.js';
import { bytesOf, numbersOf } from '../../dist/core/vector.js';
import { measurementFromWire, measurementToWire } from '../../dist/proto/measurement.js';
import { Frame } from '../../dist/node/frame.js';
import * as codec from '../../dist/proto/codec.js';
import { MOST_OTHER_BYTES, readIterate, writeIterate } from '../../dist/proto/iterate.js';
import { framesOf, unframed } from './frames.js';

const { wire } = codec;
const FRAME_NUMBERS = FRAME_BYTES / 8;
const seeded = { seed: 7, numRuns: 60 };
const uint32 = fc.nat(2 ** 32 - 1);
const key = fc.record({ attempt: uint32, iteration: uint32, exchange: fc.nat(3) });
const values = fc.float64Array({ maxLength: 40 });

/** As a socket's buffer may hold it. */
function atOffset(bytes, offset) {
  const buffer = Buffer.alloc(offset + bytes.length + 3, 0xff);
  buffer.set(bytes, offset);
  return buffer.subarray(offset, offset + bytes.length);
}

test('an iterate keeps every bit, at every byte offset', () => {
  const property = fc.property(key, values, (key, values) => {
    const [frame] = framesOf(key, values, 1.5);
    for (let offset = 0; offset <= 16; offset++) {
      const decoded = readIterate(atOffset(frame, offset));
      expect(decoded).toMatchObject({ ...key, offset: 0, total: values.byteLength, sentAtMs: 1.5 });
      expect(bytesOf(numbersOf(decoded.values))).toEqual(bytesOf(values));
    }
  });
  fc.assert(property, seeded);
});

test('an iterate is written and read as protobufjs does it from link.proto', () => {
  const notice = fc.record(
    { credit: fc.double({ noNaN: true }), offer: fc.record({ life: uint32, round: uint32 }) },
    { requiredKeys: [] },
  );
  const lengths = fc.constantFrom(0, 1, 127, 128, 16_383, 16_384, FRAME_BYTES);
  const fields = fc.record(
    { offset: fc.nat(), sentAtMs: fc.double({ noNaN: true, noDefaultInfinity: true }), notice },
    { requiredKeys: ['offset', 'sentAtMs'] },
  );
  const property = fc.property(key, fields, lengths, (key, fields, length) => {
    const head = { ...key, ...fields, total: fields.offset + length };
    const values = Buffer.alloc(length, 'abc');
    const theirs = wire.Iterate.encode({ ...head, values, version: codec.LINK_VERSION }).finish();
    const ours = Buffer.alloc(3 + MOST_OTHER_BYTES + length);
    const end = writeIterate(ours, 3, { ...head, values });
    expect(ours.subarray(3, end).equals(theirs)).toBe(true);
    const { values: found, ...read } = readIterate(ours, 3, end);
    expect(read).toMatchObject(head);
    expect(values.equals(found)).toBe(true);
  });
  fc.assert(property, { ...seeded, numRuns: 200 });
});

test('a frame that is cut short at any byte is refused', () => {
  const property = fc.property(key, values, (key, values) => {
    const [frame] = framesOf(key, values, 0);
    for (let end = 0; end < frame.length; end++)
      expect(() => readIterate(frame, 0, end)).toThrow('malformed');
  });
  fc.assert(property, seeded);
});

test("a report's measurements keep every bit, at every byte offset", () => {
  const property = fc.property(fc.array(values, { maxLength: 4 }), fc.nat(16), (all, offset) => {
    const measurements = all.map((values) =>
      measurementToWire({ values, logged: [], iterates: values }),
    );
    const frame = codec.encodeFromNode({ report: { attempt: 9, measurements } });
    const { report } = codec.decodeFromNode(atOffset(frame, offset));
    const read = report.measurements.map(measurementFromWire);
    for (const part of ['values', 'iterates'])
      expect(read.map((it) => bytesOf(it[part]))).toEqual(all.map(bytesOf));
  });
  fc.assert(property, seeded);
});

test.each([0, 1, 15, 16, 2047, 2048, FRAME_NUMBERS, FRAME_NUMBERS + 1, 2 * FRAME_NUMBERS + 17])(
  'the bytes counted for %i numbers are those encoded',
  (length) => {
    const frames = framesOf({ attempt: 0, iteration: 0, exchange: 0 }, new Float64Array(length), 0);
    expect(frames.reduce((sum, frame) => sum + frame.length, 0)).toBe(wireBytes(8 * length));
    for (const frame of frames)
      expect(frame.length).toBeLessThanOrEqual(codec.MAX_LINK_FRAME_BYTES);
  },
);

test('another version is refused, by its number', () => {
  expect(() => readIterate(wire.Iterate.encode({ version: 1, values: [] }).finish())).toThrow(
    /version 1 .* 3 is spoken/,
  );
  expect(() => codec.decodeToNode(wire.ToNode.encode({ version: 7 }).finish())).toThrow(
    codec.WrongVersion,
  );
});

test('a frame that a busy socket still holds is not overwritten by the next', () => {
  const held = [];
  const busy = { write: (bytes) => held.push(bytes), writableLength: 1 };
  const frame = new Frame();
  for (const iteration of [1, 2]) {
    frame.encode({
      iteration,
      total: 8,
      sentAtMs: 0,
      values: bytesOf(Float64Array.of(iteration)),
    });
    for (const masked of [false, true]) frame.writeTo(busy, masked);
  }
  const read = held.map((bytes, i) => readIterate(unframed(bytes, i % 2 === 1)).iteration);
  expect(read).toEqual([1, 1, 2, 2]);
});
