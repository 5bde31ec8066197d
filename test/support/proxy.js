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

/** Forwards to `target`, a port on loopback, until it is told to drop every connection. */
export async function startProxy(target) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: proxy.target, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('error', () => {}).on('close', () => sockets.delete(from) && to.destroy());
      from.on(
        'data',
        ({ length }) => (proxy.carried[from === near ? 'inward' : 'outward'] += length),
      );
      from.pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const proxy = {
    target,
    /** Bytes to the target, and from it. */
    carried: { inward: 0, outward: 0 },
    port: server.address().port,
    /** Gives how many there were. */
    drop() {
      const count = sockets.size / 2;
      for (const socket of sockets) socket.destroy();
      return count;
    },
    close() {
      proxy.drop();
      server.close();
    },
  };
  return proxy;
}
