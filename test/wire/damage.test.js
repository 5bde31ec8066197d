// Two ends of a link, with a proxy between them that damages or slows what the dialling end sends.
import { test } from 'vitest';
import { Connection } from '../../dist/node/connection.js';
import { Listener } from '../../dist/node/listener.js';
import { eventually } from '../support/processes.js';
import { startProxy } from '../support/proxy.js';

const scope = { attempt: 1, exchanges: 1 };
const PATIENCE_MS = 1500;

/** Like an agent, the dialling end sends its message on each new socket. */
async function link(payload, { onTestFinished }) {
  const got = [];
  const near = new Connection(scope, {
    message() {},
    opened: () => near.send({ sequence: 0, payload }),
  });
  const far = new Connection(scope, {
    message: (it) => got.push(payload.equals(it.payload)),
    opened() {},
  });
  const listener = new Listener({}, { secrets: [], admit: () => far });
  const proxy = await startProxy(Number(new URL(await listener.open('127.0.0.1')).port));
  onTestFinished(() => [near, far, listener, proxy].forEach((it) => it.close()));
  for (const end of [near, far]) end.patienceMs = PATIENCE_MS;
  const dial = () => near.dial({ address: `ws://127.0.0.1:${proxy.port}`, secret: 's' });
  return { got, near, far, proxy, dial };
}

test.concurrent.for([
  ['a 7-bit length that grows', 16, 1, 0x40],
  ['a 7-bit length that shrinks', 16, 1, 0x20],
  ['a 16-bit length that grows', 1000, 2, 0x80],
  ['a 64-bit length that grows', 100_000, 7, 0x08],
  ['a length beyond the limit', 100_000, 6, 0x01],
  ['an opcode that makes a pong of the frame', 16, 0, 0x08],
  ['a final bit that is lost', 16, 0, 0x80],
])('after %s the link is opened anew', async ([, length, at, flip], context) => {
  const { got, proxy, dial } = await link(Buffer.alloc(length, 'abc'), context);
  proxy.tamper = (part) => {
    if (part[0] !== 0x82) return;
    part[at] ^= flip;
    delete proxy.tamper;
  };
  dial();
  await eventually(() => got.length > 0, 'the message');
  context.expect([got, proxy.accepted]).toEqual([[true], 2]);
});

test.concurrent('a frame may take longer than a link may be silent', async (context) => {
  const { got, proxy, dial } = await link(Buffer.alloc(1_000_000, 'abc'), context);
  proxy.bytesPerMs = 250;
  const began = performance.now();
  dial();
  await eventually(() => got.length > 0, 'the message');
  context.expect(performance.now() - began).toBeGreaterThan(2 * PATIENCE_MS);
  context.expect([got, proxy.accepted]).toEqual([[true], 1]);
});

test.concurrent(
  'both ends give a socket one name, and the next socket another',
  async (context) => {
    const { got, near, far, proxy, dial } = await link(Buffer.alloc(8), context);
    dial();
    await eventually(() => got.length === 1);
    const first = far.report().socketId;
    proxy.drop();
    await eventually(() => got.length === 2);
    context.expect(far.report()).toMatchObject({ socketId: near.report().socketId, frames: 1 });
    context.expect(far.report().socketId).not.toBe(first);
  },
);
