import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bytesOf } from '../../dist/core/vector.js';
import { measurementFromWire, measurementToWire } from '../../dist/proto/measurement.js';
import * as codec from '../../dist/proto/codec.js';

const { wire } = codec;
const seeded = { seed: 7, numRuns: 60 };
const values = fc.float64Array({ maxLength: 40 });

/** As a socket's buffer may hold it. */
function atOffset(bytes, offset) {
  const buffer = Buffer.alloc(offset + bytes.length + 3, 0xff);
  buffer.set(bytes, offset);
  return buffer.subarray(offset, offset + bytes.length);
}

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

test('another version is refused, by its number', () => {
  expect(() =>
    codec.decodeIterate(wire.Iterate.encode({ version: 1, values: [] }).finish()),
  ).toThrow(/version 1 .* 4 is spoken/);
  expect(() => codec.decodeToNode(wire.ToNode.encode({ version: 6 }).finish())).toThrow(
    codec.WrongVersion,
  );
});
