/** A thread that tells the orchestrator that this node lives, while a slow gradient holds the rest. */
import { workerData } from 'node:worker_threads';
import { silent } from '../system/log.js';
import { Control, type Access } from './control.js';

export interface HeartbeatData extends Access {
  name: string;
  instance: string;
  parent?: number;
}

const { name, instance, parent, ...access } = workerData as HeartbeatData;
// Held in a gradient, the node could not see for itself that its parent is gone.
if (parent) setInterval(() => process.ppid !== parent && process.kill(process.pid, 'SIGKILL'), 500);
const hello = async () => ({ heartbeat: { name, instance } });
// The connection's own pings are the heartbeat.
await new Control({ ...access, log: silent, hello, handle: () => undefined }).keepUp(
  new AbortController().signal,
);
