// Starts the built command as users do. Everything started here is ended by `cleanUp`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export { sleep };
export const root = fileURLToPath(new URL('../..', import.meta.url));
export const main = join(root, 'dist/cli/main.js');

const running = new Set();
const folders = [];

export function scratch() {
  folders.push(mkdtempSync(join(tmpdir(), 'peergrad-')));
  return folders.at(-1);
}

/** Writes a file, in a new folder by default, and gives its path. Anything but text or bytes becomes JSON. */
export function written(name, contents, folder = scratch()) {
  const path = join(folder, name);
  writeFileSync(
    path,
    typeof contents === 'string' || contents instanceof Uint8Array
      ? contents
      : JSON.stringify(contents),
  );
  return path;
}

// An orchestrator that is killed leaves its key behind, which does not belong in the user's home.
const env = {
  XDG_STATE_HOME: join(tmpdir(), `peergrad-keys-${process.getuid?.()}`),
  // The tests may themselves run under systemd or in a pod, where no token is printed.
  INVOCATION_ID: '',
  JOURNAL_STREAM: '',
  KUBERNETES_SERVICE_HOST: '',
};

export function launch(command, args, options = {}) {
  const child = spawn(command, args, {
    ...options,
    env: { ...process.env, ...env, ...options.env },
  });
  const handle = {
    child,
    stdout: '',
    stderr: '',
    ended: once(child, 'close').then(([status]) => {
      running.delete(handle);
      return { status, stdout: handle.stdout, stderr: handle.stderr };
    }),
    stop(signal = 'SIGKILL') {
      child.kill(signal);
      return handle.ended;
    },
  };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => (handle[name] += text));
  }
  child.stdin?.on('error', () => {});
  running.add(handle);
  return handle;
}

/** `through` is a command to run it under, such as `ip netns exec NAME`. */
export function start(args, { through = [], ...options } = {}) {
  const [command, ...rest] = [...through, process.execPath, main, ...args.map(String)];
  return launch(command, rest, options);
}

/** Runs the command to its end: `{ status, stdout, stderr }`. */
export function peergrad(args, { input, ...options } = {}) {
  const handle = start(args, options);
  handle.child.stdin.end(input);
  return handle.ended;
}

/** Polls until the check gives something truthy, and gives that. */
export async function eventually(check, what = String(check), timeoutMs = 90_000) {
  let last = '';
  const deadline = Date.now() + timeoutMs;
  // A long wait asks less often, since other tests can use the cores.
  for (let pauseMs = 20; Date.now() < deadline; pauseMs = Math.min(pauseMs + 10, 100)) {
    try {
      const found = await check();
      if (found) return found;
    } catch (error) {
      last = `: ${error.message}`;
    }
    await sleep(pauseMs);
  }
  throw new Error(`gave up waiting for ${what}${last}`);
}

export async function cleanUp() {
  await Promise.all([...running].map((handle) => handle.stop()));
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
}
