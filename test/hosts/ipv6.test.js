import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { bitsOf, small } from '../support/experiments.js';
import { cleanUp, eventually, peergrad, scratch, start, written } from '../support/processes.js';
import { Lan } from './lan.js';

const lan = new Lan(['hub', 'a', 'b', 'old']);
const addresses = { hub: 'fd77::1', a: 'fd77::2', b: 'fd77::3' };
const url = `http://[${addresses.hub}]:8080`;
const on = (host) => ({ through: lan.on(host), env: { PEERGRAD_TOKEN: 'for-these-hosts-only' } });
const ip = (host, line) => execFileSync('ip', ['-n', lan.space(host), ...line.split(' ')]);

beforeAll(() => {
  lan.build();
  for (const [host, address] of Object.entries(addresses))
    ip(host, `address add ${address}/64 dev eth0 nodad`);
  for (const host of ['a', 'b']) ip(host, '-4 address flush dev eth0');
});
afterAll(() => cleanUp().finally(() => lan.destroy()));

test('--host :: serves nodes that have only IPv6, and a client on IPv4', async () => {
  start(['orchestrator', '--host', '::', '--state-dir', scratch()], on('hub'));
  for (const name of ['a', 'b']) {
    const node = start(['node', '--orchestrator', url, '--name', name], on(name));
    await eventually(() => node.stderr.includes(`"address":"wss://[${addresses[name]}]:`));
  }
  const experiment = small({ topology: { kind: 'path', agents: 2 } });
  const expected = bitsOf(await simulate(experiment));
  for (const [host, address] of [
    ['a', url],
    ['old', `http://${lan.address('hub')}:8080`],
  ]) {
    const out = scratch();
    const args = ['run', written('it.json', experiment), '--url', address, '--out', out];
    expect((await peergrad(args, on(host))).status).toBe(0);
    expect(bitsOf(JSON.parse(readFileSync(join(out, 'result.json'))))).toEqual(expected);
  }
});
