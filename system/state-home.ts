import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where this user's processes keep what they were given no folder for. */
export const stateHome = () =>
  join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'peergrad');
