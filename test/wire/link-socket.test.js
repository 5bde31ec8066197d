// A link's WebSocket against `ws`, which is an independent implementation.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Sender, WebSocket, WebSocketServer } from 'ws';
import { acceptSocket, dialSocket } from '../../dist/node/link-handshake.js';
import { HEADROOM, LinkSocket } from '../../dist/node/link-socket.js';
import { MAX_LINK_FRAME_BYTES } from '../../dist/proto/codec.js';

const [CONTINUATION, TEXT, BINARY, PING] = [0, 1, 2, 9];
const LENGTHS = [0, 1, 125, 126, 127, 65_535, 65_536];

const framed = (payload, { opcode = BINARY, fin = true, masked = true, mask = 0, rsv1 } = {}) =>
  Buffer.concat(
    Sender.frame(Buffer.from(payload), {
      opcode,
      fin,
      rsv1,
      mask: masked,
      maskBuffer: Buffer.alloc(4),
      generateMask: (bytes) => bytes.writeUInt32BE(mask),
    }),
  );

function unconnected(masks) {
  const stream = new PassThrough();
  stream.setTimeout = stream.setNoDelay = () => stream;
  stream.write = () => true;
  return new LinkSocket(stream, masks);
}

/** What comes of the bytes, read in pieces of these sizes from a buffer that is then overwritten. */
function eventsOf(bytes, masked, sizes) {
  const events = [];
  const socket = unconnected(!masked);
  socket.on('ping', (it) => events.push(['ping', it.toString('hex')]));
  socket.onMessage = (from, start, end) =>
    events.push(['message', Buffer.from(from.subarray(start, end)).toString('hex')]);
  const buffer = new Uint8Array(Math.max(...sizes));
  for (let at = 0, i = 0; at < bytes.length; i++) {
    const length = bytes.copy(buffer, 0, at, at + sizes[i % sizes.length]);
    socket.read(buffer, length);
    buffer.fill(0x82, 0, length);
    at += length;
  }
  return events;
}

test('messages come whole and in order, however they are masked, fragmented and cut by TCP', () => {
  const payload = fc
    .constantFrom(...LENGTHS)
    .chain((length) => fc.nat(255).map((x) => Buffer.alloc(length, `${x},${length}`)));
  const mask = fc.constantFrom(0, 0x01020304);
  const sent = fc.array(fc.record({ payload, mask, split: fc.boolean() }), { maxLength: 5 });
  const sizes = fc.array(fc.constantFrom(1, 2, 7, 130, 70_000, 200_000), {
    minLength: 1,
    maxLength: 5,
  });
  const property = fc.property(sent, fc.boolean(), sizes, (sent, masked, sizes) => {
    const frames = sent.flatMap(({ payload, mask, split }) =>
      split
        ? [
            framed(payload.subarray(0, 1), { fin: false, masked, mask }),
            framed('hi', { opcode: PING, masked, mask }),
            framed(payload.subarray(1), { opcode: CONTINUATION, masked, mask }),
          ]
        : [framed(payload, { masked, mask })],
    );
    expect(eventsOf(Buffer.concat(frames), masked, sizes)).toEqual(
      sent.flatMap(({ payload, split }) => [
        ...(split ? [['ping', '6869']] : []),
        ['message', payload.toString('hex')],
      ]),
    );
  });
  fc.assert(property, { seed: 3, numRuns: 80 });
});

const begun = framed('a', { fin: false });
const longest = Buffer.alloc(MAX_LINK_FRAME_BYTES);
test.each([
  ['too long', [framed(Buffer.alloc(MAX_LINK_FRAME_BYTES + 1)).subarray(0, 14)], /too long/],
  ['too long in all', [begun, framed(longest, { opcode: CONTINUATION })], /too long/],
  ['unmasked by the end that must mask', [framed('a', { masked: false })], /malformed/],
  ['text', [framed('a', { opcode: TEXT })], /malformed/],
  ['compressed', [framed('a', { rsv1: true })], /malformed/],
  ['a continuation of nothing', [framed('a', { opcode: CONTINUATION })], /malformed/],
  ['inside another message', [begun, framed('a')], /malformed/],
  ['a long ping', [framed(Buffer.alloc(126), { opcode: PING })], /malformed/],
  ['a part of a ping', [framed('a', { opcode: PING, fin: false })], /malformed/],
])('a frame that is %s ends the socket', async (_, frames, reason) => {
  const socket = unconnected(false);
  socket.read(Buffer.concat(frames));
  expect((await once(socket, 'close'))[0]).toMatch(reason);
});

async function serve(upgrade) {
  const server = createServer().on('upgrade', upgrade);
  onTestFinished(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `ws://127.0.0.1:${server.address().port}`;
}

function echo(socket) {
  socket.onMessage = (bytes, start, end) =>
    socket.send(Buffer.concat([Buffer.alloc(HEADROOM), bytes.subarray(start, end)]));
}

const peers = {
  async accepts() {
    const peer = new WebSocket(await serve((...upgrade) => acceptSocket(...upgrade, echo)));
    await once(peer, 'open');
    return peer;
  },
  async dials() {
    const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    onTestFinished(() => server.close());
    await once(server, 'listening');
    dialSocket(`ws://127.0.0.1:${server.address().port}`, {}, echo);
    return (await once(server, 'connection'))[0];
  },
};

test.each(Object.keys(peers))(
  'the end that %s exchanges messages with ws, and closes',
  async (end) => {
    const peer = await peers[end]();
    for (const length of [...LENGTHS, MAX_LINK_FRAME_BYTES]) {
      const payload = Buffer.alloc(length, 'abc');
      peer.send(payload);
      expect((await once(peer, 'message'))[0].equals(payload)).toBe(true);
    }
    peer.close(1001);
    expect((await once(peer, 'close'))[0]).toBe(1001);
  },
);

test.each([
  ['401 Unauthorized', /response: 401/],
  [
    '101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket',
    /not answer as a WebSocket/,
  ],
])('a handshake that is answered with %j fails', async (answer, message) => {
  const address = await serve((_, stream) => stream.end(`HTTP/1.1 ${answer}\r\n\r\n`));
  const error = await new Promise((resolve) =>
    dialSocket(address, {}, resolve).on('error', resolve),
  );
  expect(error.message).toMatch(message);
});
