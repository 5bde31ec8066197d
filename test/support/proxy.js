import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A port on loopback that is free now. */
export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/**
 * Forwards to `target`, a port on loopback, until it is told to drop every connection. Set its `tamper` to change what
 * goes there, `bytesPerMs` to slow it, and `refusing` to take no new connection.
 */
export async function startProxy(target) {
  const sockets = new Set();
  const mute = new WeakSet();
  const server = createServer({ noDelay: true }, (near) => {
    if (proxy.refusing) return near.destroy();
    proxy.accepted++;
    const far = connect({ port: proxy.target, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from
        .on('error', () => {})
        .on('close', () => sockets.delete(from) && !mute.has(from) && to.destroy());
      from.on(
        'data',
        ({ length }) => (proxy.carried[from === near ? 'inward' : 'outward'] += length),
      );
      if (from === near) from.on('data', (part) => proxy.tamper?.(part));
      from.on('data', (part) => {
        if (mute.has(from)) return;
        to.write(part);
        if (!proxy.bytesPerMs || part.length < proxy.bytesPerMs) return;
        from.pause();
        setTimeout(() => from.resume(), part.length / proxy.bytesPerMs);
      });
      from.on('end', () => mute.has(from) || to.end());
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const proxy = {
    target,
    accepted: 0,
    /** Bytes to the target, and from it. */
    carried: { inward: 0, outward: 0 },
    port: server.address().port,
    /** Gives how many there were. */
    drop() {
      const count = sockets.size / 2;
      for (const socket of sockets) socket.destroy();
      return count;
    },
    /** The connections that it has carry nothing more, not even their end. */
    silence: () => sockets.forEach((socket) => mute.add(socket)),
    close() {
      proxy.drop();
      server.close();
    },
  };
  return proxy;
}
