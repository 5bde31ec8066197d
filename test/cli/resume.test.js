// What a command keeps of the runs that an earlier one had ended.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { bitsOf, small } from '../support/experiments.js';
import { cleanUp, peergrad, scratch, written } from '../support/processes.js';

afterAll(cleanUp);

const resultIn = (folder) => JSON.parse(readFileSync(join(folder, 'result.json'), 'utf8'));
const topology = { kind: 'path', agents: 2 };

/** A plugin that does this at a step of 0.03, until it is mended. */
function failing(statement) {
  const mark = written('broken', '');
  const plugin = written(
    'mine.js',
    `import fs from 'node:fs';
    export default { algorithms: [{ name: 'mine', description: '', exchanges: 1, network: 'balanced', init: () => ({}), *iterate(agent) {
      if (agent.stepSize === 0.03 && fs.existsSync(${JSON.stringify(mark)})) ${statement};
      agent.descend();
      (yield [agent.w]).mix(agent.w);
    } }] };`,
  );
  const out = scratch();
  const run = (experiment, ...more) =>
    peergrad(['run', written('it.json', experiment), '--plugin', plugin, '--out', out, ...more]);
  return { run, out, plugins: [plugin], mend: () => rmSync(mark) };
}

const sweepOf = (label, fields) =>
  small({
    topology,
    algorithms: [{ name: 'mine', label, stepSize: 0.01 }],
    sweep: { [`algorithms.${label}.stepSize`]: [0.01, 0.02, 0.03, 0.04] },
    ...fields,
  });

test('a sweep goes on after one of its nodes has died', async () => {
  const { run, out, plugins, mend } = failing("process.kill(process.pid, 'SIGKILL')");
  expect(await run(sweepOf('a'))).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`--out ${out}`),
    stderr: expect.stringContaining('died (SIGKILL)'),
  });
  mend();
  expect((await run(sweepOf('a'))).stderr).toContain('2 of 4 runs are kept');
  expect(bitsOf(resultIn(out))).toEqual(bitsOf(await simulate(sweepOf('a'), { plugins })));
});

test('so does a comparison with no sweep', async () => {
  const { run, mend } = failing("throw new Error('broken')");
  const algorithms = [0.01, 0.03].map((stepSize) => ({
    name: 'mine',
    label: `${stepSize}`,
    stepSize,
  }));
  await run(small({ algorithms }), '--simulate');
  mend();
  expect(await run(small({ algorithms }), '--simulate')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('1 of 2 runs are kept'),
  });
});

test("runs are kept under an algorithm's new label", async () => {
  const { run, out, plugins, mend } = failing("throw new Error('broken')");
  await run(sweepOf('old'), '--simulate');
  mend();
  const renamed = sweepOf('μ = 0.5', { name: 'final' });
  expect((await run(renamed, '--simulate')).stderr).toContain('3 of 4 runs are kept');
  expect(resultIn(out)).toEqual(await simulate(renamed, { plugins }));
});

test.each([
  ['labels', (text) => text.replaceAll('dog', 'fox')],
  ['columns', (text) => text.replace('size', 'mass')],
])("runs are made again once a file's %s are renamed", async (_, rename) => {
  const { run, out, plugins, mend } = failing("throw new Error('broken')");
  const rows = Array.from({ length: 20 }, (_, i) => `${Math.sin(i)},${i % 3 ? 'cat' : 'dog'}`);
  const [text, folder] = [`size,kind\n${rows.join('\n')}\n`, scratch()];
  const data = { kind: 'file', path: written('rows.csv', text, folder) };
  const experiment = sweepOf('a', { data, cost: { kind: 'softmax', l2: 0.1 } });
  await run(experiment, '--simulate');
  mend();
  written('rows.csv', rename(text), folder);
  expect((await run(experiment, '--simulate')).stderr).toContain('0 of 4 runs are kept');
  expect(resultIn(out)).toEqual(await simulate(experiment, { plugins }));
});
