// Installs the package elsewhere, as its users do. It needs the npm registry.
import { cpSync, existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { small } from '../support/experiments.js';
import { cleanUp, launch, root, scratch, written } from '../support/processes.js';

afterAll(cleanUp);

async function output(cwd, command, ...args) {
  const { status, stdout, stderr } = await launch(command, args, { cwd }).ended;
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

const PROGRAM = `import { predict, run, simulate, type ExperimentInput, type Result } from 'peergrad';
const experiment: ExperimentInput = ${JSON.stringify(small())};
const [real, simulated]: Result[] = [await run(experiment), await simulate(experiment)];
const { runs } = await predict(experiment, { targetDb: -10 });
console.log(JSON.stringify([real.runs[0].msd, simulated.runs[0].msd, runs[0].largestStableStep]));
// @ts-expect-error: iterations is a number.
export const wrong: ExperimentInput = { ...experiment, iterations: 'many' };
`;

test('the first npx in a clone leaves the build alone', async () => {
  const builtAt = () => statSync(join(root, 'dist/cli/main.js')).mtimeMs;
  const before = builtAt();
  expect(await output(root, 'npx', '--cache', scratch(), 'peergrad', '--version')).toMatch(/^\d/);
  expect(builtAt()).toBe(before);
});

const SOURCES = {
  async 'npm pack'(folder) {
    // Packing builds dist/ afresh, and other suites may be running from the clone's.
    const copy = scratch();
    const built = ['.git', 'dist', 'node_modules', 'results'].map((name) => join(root, name));
    cpSync(root, copy, { recursive: true, filter: (path) => !built.includes(path) });
    symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
    await output(copy, 'npm', 'pack', '--pack-destination', folder);
    return join(
      folder,
      `peergrad-${JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).version}.tgz`,
    );
  },
  'a git URL': () => `git+file://${root}`,
};

test.each(Object.keys(SOURCES))(
  'from %s, the command and the typed library work',
  { timeout: 900_000 },
  async (source) => {
    const folder = scratch();
    written('package.json', { type: 'module', private: true }, folder);
    await output(
      folder,
      'npm',
      'install',
      '--no-audit',
      '--engine-strict',
      '--allow-git=all',
      await SOURCES[source](folder),
    );
    const example = (path) => join('node_modules/peergrad/examples', path);
    const args = [
      'run',
      example('plugins/admm.yaml'),
      '--plugin',
      example('plugins/admm.ts'),
      '--set',
      'warmUp=never',
      '--out',
      'out',
    ];
    expect(await output(folder, 'npx', '--no', 'peergrad', ...args)).toMatch(
      /on real nodes[^]*admm .*completed/,
    );
    for (const file of [
      'out/report.html',
      'node_modules/peergrad/dist/dashboard/index.html',
      'node_modules/peergrad/dist/experiment.schema.json',
    ]) {
      expect(existsSync(join(folder, file)), file).toBe(true);
    }

    written('program.ts', PROGRAM, folder);
    const flags = ['--strict', '--module', 'nodenext', '--target', 'es2023', '--skipLibCheck'];
    await output(
      folder,
      process.execPath,
      join(root, 'node_modules/typescript/bin/tsc'),
      ...flags,
      'program.ts',
    );
    const [real, simulated, step] = JSON.parse(
      await output(folder, process.execPath, 'program.js'),
    );
    expect(real).toEqual(simulated);
    expect([real.length, step > 0]).toEqual([101, true]);
  },
);
