// Frames against an encoder that is written from protobuf's own specification.
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FRAME_BYTES, wireBytes } from '../../dist/core/network/framing.js';
import { MAX_PAYLOAD_BYTES, Reassembler, sendMessage } from '../../dist/node/frames.js';
import { HEADROOM } from '../../dist/node/link-socket.js';
import { MAX_LINK_FRAME_BYTES } from '../../dist/proto/codec.js';
import { framesOf } from './frames.js';

const [VARINT, FIXED64, DELIMITED, GROUP, GROUP_END, FIXED32] = [0, 1, 2, 3, 4, 5];
const scope = { attempt: 0xfedcba98, exchanges: 3 };
const seeded = { seed: 7, numRuns: 300 };

/** `width` pads it to that many bytes. */
function varint(value, width = 1) {
  const bytes = [];
  for (let rest = BigInt(value); rest > 0n || bytes.length < width; rest >>= 7n)
    bytes.push(Number(rest & 127n) | 128);
  bytes[bytes.length - 1] &= 127;
  return Buffer.from(bytes);
}

function fixed(size, write, value) {
  const bytes = Buffer.alloc(size);
  bytes[write](value);
  return bytes;
}

function field([number, type, value], width) {
  const body = {
    [VARINT]: () => [varint(value, width)],
    [FIXED64]: () => [fixed(8, 'writeDoubleLE', value)],
    [DELIMITED]: () => [varint(value.length, width), value],
    [GROUP]: () => [value, varint(8 * number + GROUP_END, width)],
    [FIXED32]: () => [fixed(4, 'writeUInt32LE', value)],
  }[type]();
  return Buffer.concat([varint(8 * number + type, width), ...body]);
}

const encoded = (fields, widths = [1]) =>
  Buffer.concat(fields.map((it, i) => field(it, widths[i % widths.length])));

function fieldsOf({ values = Buffer.alloc(0), ...given }) {
  const { version = 4, attempt = scope.attempt, iteration = 0, exchange = 0 } = given;
  const { offset = 0, total = values.length, sentAtMs = 1.5 } = given;
  return [
    ...[version, attempt, iteration, exchange, offset, total].map((it, i) => [i + 1, FIXED32, it]),
    [7, FIXED64, sentAtMs],
    [8, DELIMITED, values],
  ];
}

const frame = (given) => encoded(fieldsOf(given));

function receiver() {
  const messages = [];
  const reassembler = new Reassembler(scope, (it) =>
    messages.push(it.notice ? it : { ...it, payload: Buffer.from(it.payload) }),
  );
  const take = (frames) => frames.forEach((it) => reassembler.take(it));
  return { messages, reassembler, take };
}

function received(frames) {
  const { messages, take } = receiver();
  take(frames);
  return messages;
}

const uint32 = fc.nat(2 ** 32 - 1);
const bytes = fc.uint8Array({ maxLength: 300, size: 'max' }).map((it) => Buffer.from(it));
const head = fc.record({ iteration: uint32, exchange: fc.nat(2), values: bytes });
const widths = fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 1 });
const unknownNumber = fc.integer({ min: 100, max: 2 ** 29 - 1 });
const unknown = fc.oneof(
  fc.tuple(unknownNumber, fc.constant(VARINT), fc.bigInt(0n, 2n ** 64n - 1n)),
  fc.tuple(unknownNumber, fc.constant(FIXED64), fc.double()),
  fc.tuple(unknownNumber, fc.constant(DELIMITED), bytes),
  fc.tuple(unknownNumber, fc.constant(GROUP), head.map(frame)),
  fc.tuple(unknownNumber, fc.constant(FIXED32), uint32),
);

/** The fields in any order, among unknown ones, and after occurrences that they overrule. */
const anyEncoding = (fields) =>
  fc
    .tuple(
      head.chain((it) => fc.shuffledSubarray(fieldsOf({ ...it, version: 9, attempt: 1 }))),
      fc.array(unknown).chain((more) => {
        const all = [...fields, ...more];
        return fc.shuffledSubarray(all, { minLength: all.length });
      }),
      widths,
    )
    .map(([overruled, rest, widths]) => encoded([...overruled, ...rest], widths));

test('any valid encoding of a message is accepted', () => {
  const cases = head.chain((it) => fc.tuple(fc.constant(it), anyEncoding(fieldsOf(it))));
  const property = fc.property(cases, ([{ iteration, exchange, values }, frame]) => {
    expect(received([frame])).toEqual([{ sequence: 3 * iteration + exchange, payload: values }]);
  });
  fc.assert(property, seeded);
});

test('the occurrences of a notice are merged, and its unknown fields passed over', () => {
  const property = fc.property(unknown, widths, uint32, (extra, widths, credit) => {
    const notices = [[[1, FIXED64, -1]], [[1, FIXED64, credit]], [extra]];
    const fields = notices.map((it) => [9, DELIMITED, encoded(it, widths)]);
    const [{ notice }] = received([encoded([...fields, ...fieldsOf({})], widths)]);
    expect(notice.credit).toBe(credit);
  });
  fc.assert(property, seeded);
});

test('a message is written in the shortest encoding, with its fields in order', () => {
  const property = fc.property(head, ({ iteration, exchange, values }) => {
    const [ours] = framesOf(scope, { sequence: 3 * iteration + exchange, payload: values });
    const sentAtMs = ours.readDoubleLE(31);
    expect(ours).toEqual(frame({ iteration, exchange, values, sentAtMs }));
  });
  fc.assert(property, seeded);
});

test.each([0, 1, 127, 128, 16_383, 16_384, FRAME_BYTES, FRAME_BYTES + 1, 2 * FRAME_BYTES + 136])(
  'a payload of %i bytes comes whole, in the bytes that are counted for it',
  (length) => {
    const payload = Buffer.alloc(length, 'seventeen letters');
    const frames = framesOf(scope, { sequence: 7, payload });
    expect(frames.reduce((sum, frame) => sum + frame.length, 0)).toBe(wireBytes(length));
    for (const frame of frames) expect(frame.length).toBeLessThanOrEqual(MAX_LINK_FRAME_BYTES);
    expect(received(frames).map((it) => [it.sequence, it.payload.equals(payload)])).toEqual([
      [7, true],
    ]);
  },
);

test.each([2, 2000])(
  '%i bytes are encoded once for all neighbours, and anew if they differ or go later',
  (length) => {
    let now = 1e9 + length;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 0.001));
    onTestFinished(() => clock.mockRestore());
    const payload = new Uint8Array(length);
    const encode = () => framesOf(scope, { sequence: 1, payload })[0];
    const first = encode();
    expect(encode()).toEqual(first);
    payload[0] = 3;
    const second = encode();
    expect(received([first, second]).map((it) => it.payload[0])).toEqual([0, 3]);
    now += 1;
    expect(encode()).not.toEqual(second);
  },
);

test('a frame that a busy socket still holds is not overwritten by the next', () => {
  const held = [];
  const busy = { send: (bytes) => held.push(bytes.subarray(HEADROOM)) > 0 };
  for (const sequence of [1, 1, 2])
    sendMessage(busy, scope, { sequence, payload: Uint8Array.of(7) });
  expect(received(held).map((it) => it.sequence)).toEqual([1, 1, 2]);
});

test('a frame that is cut short at any byte is refused', () => {
  const whole = frame({ values: Buffer.alloc(200, 'abc') });
  for (let end = 0; end < whole.length; end++)
    expect(() => received([whole.subarray(0, end)])).toThrow('malformed');
});

const two = Buffer.from('ab');
const begun = { values: two, total: 6 };
test.each([
  [[{ version: 3 }], /version 3 .* 4 is spoken/],
  [[{ attempt: 1 }], /does not belong/],
  [[{ exchange: 3 }], /does not belong/],
  [[{ total: MAX_PAYLOAD_BYTES + 1 }], /does not belong/],
  [[{ sentAtMs: NaN }], /malformed/],
  [[{ values: two, offset: 1, total: 2 }], /malformed/],
  [[{ ...begun, offset: 2 }], /out of order/],
  [[begun, { ...begun, offset: 4 }], /out of order/],
  [[begun, { ...begun, offset: 2, iteration: 1 }], /out of order/],
  [[begun, { ...begun, offset: 2, total: 4 }], /out of order/],
])('the frames %j are refused', (frames, message) => {
  expect(() => received(frames.map(frame))).toThrow(message);
});

test('what a new socket only repeats is no progress', () => {
  const { reassembler, take } = receiver();
  const frames = [
    { values: two },
    ...[0, 2, 4].map((offset) => ({ ...begun, iteration: 1, offset })),
  ];
  const progress = [2, 2, 3, 4, 4].map((count) => {
    reassembler.restart();
    take(frames.slice(0, count).map(frame));
    return reassembler.progress;
  });
  expect(progress).toEqual([2, 2, 3, 4, 4]);
});
