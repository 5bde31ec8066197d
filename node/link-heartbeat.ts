/** A thread that tells an agent's neighbours that it lives, while a slow gradient holds up its links. */
import { parentPort } from 'node:worker_threads';
import { Connection, type Target } from './connection.js';

export interface HeartbeatTask {
  attempt: number;
  /** By neighbour. None, once the attempt has ended. */
  targets: Target[];
  everyMs: number;
  /** Shared: the count of the main thread's ticks, and then how often each link has been opened. */
  board: Float64Array;
}

let connections: Connection[] = [];
let timer: NodeJS.Timeout | undefined;
let current = 0;

parentPort!.on('message', ({ attempt, targets, everyMs, board }: HeartbeatTask) => {
  clearInterval(timer);
  if (attempt !== current) {
    for (const connection of connections) connection.close();
    const scope = { attempt, exchanges: 1 };
    connections = targets.map(() => new Connection(scope, { message() {}, opened() {} }));
    current = attempt;
  }
  connections.forEach((connection, j) => {
    // The other end may itself be in a gradient of any length, and answer no ping.
    connection.patienceMs = Infinity;
    connection.dial(targets[j]);
  });
  let ticks = board[0];
  const openings = board.subarray(1);
  const seen = openings.slice();
  const beat = () => {
    // What broke the link broke this too, and TCP would take long to find that out.
    connections.forEach((connection, j) => {
      if (openings[j] !== seen[j] && !connection.up) connection.drop('its link was opened anew');
      seen[j] = openings[j];
    });
    const held = board[0] === ticks;
    ticks = board[0];
    if (held) for (const connection of connections) connection.send({ notice: {} });
  };
  if (targets.length > 0) timer = setInterval(beat, everyMs);
});
