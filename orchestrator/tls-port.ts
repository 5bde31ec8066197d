import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { createServer, type TlsOptions } from 'node:tls';

/** The first byte of a TLS handshake. No HTTP request begins with it. */
const HANDSHAKE = 0x16;
const PATIENCE_MS = 60_000;

/** Has an HTTP server take TLS on its port too. Gives a way to end its connections, before it is closed. */
export function acceptTls(server: Server, options: TlsOptions): () => void {
  const listeners = server.listeners('connection');
  const serve = (socket: Socket) => listeners.forEach((it) => it.call(server, socket));
  const tls = createServer(
    { ...options, ALPNProtocols: ['http/1.1'], handshakeTimeout: PATIENCE_MS },
    serve,
  ).on('tlsClientError', (_, socket) => socket.destroy());
  // The HTTP server cannot end those that it has not yet been given.
  const sockets = new Set<Socket>();

  server.removeAllListeners('connection').on('connection', (socket) => {
    const drop = () => socket.destroy();
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
    socket.on('error', drop).on('end', drop).setTimeout(PATIENCE_MS, drop);
    socket.once('data', (first: Buffer) => {
      socket.off('end', drop).setTimeout(0, drop).pause().unshift(first);
      if (first[0] === HANDSHAKE) return void tls.emit('connection', socket);
      serve(socket);
      socket.resume();
    });
  });
  return () => sockets.forEach((socket) => socket.destroy());
}
