import { Readable } from 'node:stream';
import type { FastifyReply } from 'fastify';

/** A client that takes nothing for this long is let go, with all that was held for it. */
const UNREAD_MS = 60_000;

/** Sends each part only once the client has taken the one before. */
export function sendParts(
  reply: FastifyReply,
  type: string,
  parts: AsyncIterable<Buffer | string>,
) {
  const { raw } = reply;
  raw.setTimeout(UNREAD_MS, () => raw.writableNeedDrain && raw.destroy());
  return reply.type(type).send(Readable.from(parts, { objectMode: false }));
}
