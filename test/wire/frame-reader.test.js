import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Receiver, Sender } from 'ws';
import { FrameReader } from '../../dist/node/frame-reader.js';
import { MAX_LINK_FRAME_BYTES } from '../../dist/proto/codec.js';

const [CONTINUATION, BINARY, PING] = [0, 2, 9];

const framed = (payload, { opcode = BINARY, fin = true, masked, mask = 0 }) =>
  Buffer.concat(
    Sender.frame(Buffer.from(payload), {
      ...{ opcode, fin, mask: masked, maskBuffer: Buffer.alloc(4) },
      generateMask: (bytes) => bytes.fill(mask),
    }),
  );

/** What comes of the bytes, read in pieces of these sizes from a buffer that is then overwritten. */
function eventsOf(bytes, masked, sizes) {
  const events = [];
  const receiver = new Receiver({ isServer: masked, maxPayload: MAX_LINK_FRAME_BYTES });
  for (const kind of ['message', 'ping'])
    receiver.on(kind, (it) => events.push({ kind, hex: it.toString('hex'), by: 'ws' }));
  const take = (from, start, end) =>
    events.push({ kind: 'message', hex: Buffer.from(from.subarray(start, end)).toString('hex') });
  const reader = new FrameReader(masked, take, (it) => receiver.write(it));
  const buffer = new Uint8Array(Math.max(...sizes));
  for (let at = 0, i = 0; at < bytes.length; i++) {
    const length = bytes.copy(buffer, 0, at, at + sizes[i % sizes.length]);
    reader.read(buffer, length);
    buffer.fill(0x82, 0, length);
    at += length;
  }
  return events;
}

const payloads = fc
  .constantFrom(0, 1, 125, 126, 127, 65_535, 65_536)
  .chain((length) => fc.nat(255).map((x) => Buffer.alloc(length, `${x},${length}`)));
const sizes = fc.array(fc.constantFrom(1, 2, 7, 130, 70_000, 200_000), {
  minLength: 1,
  maxLength: 5,
});
const ways = {
  plain: (payload, masked) => [framed(payload, { masked })],
  ping: (payload, masked) => [framed(payload.subarray(0, 125), { opcode: PING, masked, mask: 3 })],
  masked: (payload, masked) => [framed(payload, { masked, mask: 7 })],
  fragmented: (payload, masked) => [
    framed(payload.subarray(0, 1), { fin: false, masked }),
    framed(payload.subarray(1), { opcode: CONTINUATION, masked }),
  ],
};

test.each([
  ['a node', ['plain', 'ping']],
  ['any WebSocket', Object.keys(ways)],
])('the frames of %s come whole and in order, however TCP cuts them', (sender, kinds) => {
  const sent = fc.array(fc.tuple(fc.constantFrom(...kinds), payloads), { maxLength: 6 });
  const property = fc.property(sent, fc.boolean(), sizes, (sent, masked, sizes) => {
    const bytes = Buffer.concat(sent.flatMap(([way, payload]) => ways[way](payload, masked)));
    const events = eventsOf(bytes, masked, sizes);
    expect(events.map(({ kind, hex }) => [kind, hex])).toEqual(
      sent.map(([way, payload]) =>
        way === 'ping'
          ? ['ping', payload.toString('hex', 0, 125)]
          : ['message', payload.toString('hex')],
      ),
    );
    if (sender === 'a node')
      expect(events.filter(({ kind, by }) => kind === 'message' && by)).toEqual([]);
  });
  fc.assert(property, { seed: 3, numRuns: 80 });
});

test.each([
  ['too long', framed(Buffer.alloc(MAX_LINK_FRAME_BYTES + 1), { masked: true })],
  ['unmasked by the end that must mask', framed(Buffer.alloc(20), { masked: false })],
])('a frame that is %s goes to ws at its header, to be refused there', (_, frame) => {
  const [taken, left] = [[], []];
  const reader = new FrameReader(true, taken.push.bind(taken), left.push.bind(left));
  reader.read(frame.subarray(0, 14));
  expect([taken, left]).toEqual([[], [frame.subarray(0, 14)]]);
});
