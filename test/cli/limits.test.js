// Batch systems limit a job's address space, of which WebAssembly wants 10 GB for each memory.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { bitsOf, small } from '../support/experiments.js';
import { cleanUp, peergrad, root, scratch, written } from '../support/processes.js';

afterAll(cleanUp);

const data = { kind: 'file', path: join(root, 'test/reference/kinds.csv') };
const sweep = {
  cost: [
    { kind: 'softmax', l2: 0.1 },
    { kind: 'mlp', hidden: [3] },
  ],
};

test.runIf(process.platform === 'linux').each([
  [8_000_000, ['--simulate']],
  [8_000_000, ['--simulate', '--threads', 16]],
  [8_000_000, []],
  [12_000_000, ['--simulate', '--threads', 2]],
])(
  'under ulimit -v %i, with %j, networks and the approximate steady state keep their bits',
  async (limit, more) => {
    const experiment = small({ data, trials: 16, cost: sweep.cost[0], sweep });
    const out = scratch();
    const { status, stderr } = await peergrad(
      ['run', written('it.json', experiment), '--out', out, ...more],
      { through: ['bash', '-c', `ulimit -v ${limit}; exec "$@"`, 'bash'] },
    );
    expect(status, stderr).toBe(0);
    const result = JSON.parse(readFileSync(join(out, 'result.json'), 'utf8'));
    expect(result.runs[0].approximateSteadyStateMsd).toBeGreaterThan(0);
    expect(bitsOf(result)).toEqual(bitsOf(await simulate(experiment)));
  },
);
