import { Receiver } from 'ws';
import { Transmitter } from '../../dist/node/transmitter.js';

const EXCHANGES = 4;

/** A WebSocket frame's payload, as `ws` reads it. */
export function unframed(bytes, masked) {
  let payload;
  new Receiver({ isServer: masked })
    .on('message', (it) => (payload = it))
    .write(Buffer.from(bytes));
  return payload;
}

/** The frames in which a node sends one message, from either end of a link. */
export function framesOf({ attempt, iteration, exchange }, values, sentAtMs) {
  const frames = [];
  const send = (frame) => {
    const masked = (frames.length + values.length) % 2 === 1;
    frame.writeTo(
      { write: (bytes) => frames.push(unframed(bytes, masked)), writableLength: 0 },
      masked,
    );
  };
  const transmitter = new Transmitter(attempt, EXCHANGES);
  transmitter.transmit({ send }, iteration * EXCHANGES + exchange, values, sentAtMs);
  return frames;
}
