/** The opening handshake of RFC 6455, from either end of a link. */
import { createHash, randomBytes } from 'node:crypto';
import { request as plainRequest, type ClientRequest, type IncomingMessage } from 'node:http';
import { request as secureRequest, type RequestOptions } from 'node:https';
import { connect, type Socket, type TcpNetConnectOpts } from 'node:net';
import { refuseUpgrade } from '../system/http.js';
import { LinkSocket } from './link-socket.js';

const VERSION = '13';
const answerTo = (key: string) =>
  createHash('sha1').update(`${key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest('base64');

/** Each read is dealt with before the next, so all of a thread's links share it. */
const buffer = new Uint8Array(1 << 20);

/** The request gives at least one `error` unless `opened` is called. */
export function dialSocket(
  address: string,
  options: RequestOptions,
  opened: (socket: LinkSocket) => void,
): ClientRequest {
  let socket: LinkSocket | undefined;
  // Without `onread` every read allocates. A server's sockets cannot have that option.
  const createConnection = ({ host, port, timeout }: TcpNetConnectOpts) => {
    const callback = (length: number): boolean => {
      if (socket) socket.read(buffer, length);
      else stream.push(buffer.slice(0, length));
      return true;
    };
    const stream = connect({ host, port, timeout, onread: { buffer, callback } });
    return stream;
  };
  const key = randomBytes(16).toString('base64');
  const headers = {
    ...options.headers,
    connection: 'Upgrade',
    upgrade: 'websocket',
    'sec-websocket-version': VERSION,
    'sec-websocket-key': key,
  };
  const url = address.replace(/^ws/, 'http');
  const request = url.startsWith('https:')
    ? secureRequest(url, { ...options, headers, agent: false })
    : plainRequest(url, { ...options, headers, createConnection } as RequestOptions);
  const fail = (message: string) => {
    request.emit('error', new Error(message));
    request.destroy();
  };
  request.on('timeout', () => fail('Opening handshake has timed out'));
  request.on('response', ({ statusCode }) => fail(`Unexpected server response: ${statusCode}`));
  request.on('upgrade', (response, stream, head) => {
    if (response.headers['sec-websocket-accept'] !== answerTo(key)) {
      stream.destroy();
      return fail('it does not answer as a WebSocket');
    }
    socket = new LinkSocket(stream, true);
    opened(socket);
    socket.read(head);
  });
  return request.end();
}

/** Answers an upgrade, or refuses it with the status 400. */
export function acceptSocket(
  { headers }: IncomingMessage,
  stream: Socket,
  head: Buffer,
  opened: (socket: LinkSocket) => void,
): void {
  const key = headers['sec-websocket-key'];
  if (!key || headers['sec-websocket-version'] !== VERSION) return refuseUpgrade(stream, 400);
  const socket = new LinkSocket(stream, false);
  stream.write(
    'HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n' +
      `Sec-WebSocket-Accept: ${answerTo(key)}\r\n\r\n`,
  );
  opened(socket);
  socket.read(head);
}
