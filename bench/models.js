// A network's training step and a sparse table's start, each beside Python.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Workspace } from '../dist/core/kernels/workspace.js';
import { simulate } from '../dist/index.js';
import { asLibsvm, npy, sparseRows } from '../test/support/models.js';
import { alternate, figure, hasPython, here, say, seconds } from './measure.js';

const FASHION = process.env.PEERGRAD_FASHION_MNIST ?? '/usr/share/datasets/fashion-mnist';
const env = { ...process.env, OPENBLAS_NUM_THREADS: '1' };
const python = (script, ...args) =>
  Number(execFileSync('python3', [here(`baselines/${script}`), ...args], { env }));

async function inFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), 'peergrad-bench-'));
  await work(folder).finally(() => rmSync(folder, { recursive: true }));
}

async function gigaflops(n, zeros) {
  const space = new Workspace().reserve(3 * n * n);
  for (let i = 0; i < 2 * n * n; i++)
    space.numbers[i] = i < n * n && Math.random() < zeros ? 0 : Math.random();
  const multiply = () => {
    for (let i = 0; i < 50; i++) space.addProduct(2 * n * n, 0, n * n, n, n, n);
  };
  return (await alternate({ rate: async () => (1e-7 * n ** 3) / (await seconds(multiply)) })).of(
    'rate',
  );
}

/** One agent's share of Fashion-MNIST. A step is timed as the difference of a long and a short run. */
export async function mlp() {
  say(
    'a product of 200 × 200, GFLOP/s',
    `${await gigaflops(200, 0)} dense`,
    `${await gigaflops(200, 0.5)} with half zeros`,
  );
  if (!hasPython('numpy')) return say('an mlp step', 'skipped: it needs NumPy');
  await inFolder(async (folder) => {
    const save = (name, file, skip, shape) => {
      const body = gunzipSync(readFileSync(join(FASHION, file))).subarray(
        skip,
        skip + shape.reduce((a, b) => a * b),
      );
      writeFileSync(join(folder, name), npy([], '|u1', { shape, body }));
      return join(folder, name);
    };
    const path = save('x.npy', 'train-images-idx3-ubyte.gz', 16, [7500, 28, 28]);
    const labels = save('y.npy', 'train-labels-idx1-ubyte.gz', 8, [7500]);
    for (const [hidden, batch, iterations] of [
      [100, 32, 4000],
      [100, 1, 6000],
      [256, 128, 600],
    ]) {
      const run = (count) =>
        simulate({
          ...{
            iterations: count,
            batch,
            evaluate: { points: 0 },
            topology: { kind: 'ring', agents: 1 },
          },
          ...{ cost: { kind: 'mlp', hidden: [hidden] }, data: { kind: 'file', path, labels } },
          algorithms: [{ name: 'non-cooperative', stepSize: 0.05 * Math.min(1, batch / 8) }],
        });
      const found = await alternate({
        peergrad: async () =>
          (1e6 * ((await seconds(() => run(iterations + 500))) - (await seconds(() => run(500))))) /
          iterations,
        numpy: () => 1e6 * python('mlp.py', path, labels, hidden, batch, iterations),
      });
      say(
        `an mlp step, ${hidden} units, batch ${batch}, µs`,
        found.of('peergrad'),
        `NumPy ${found.of('numpy')}`,
        `speed ${found.ratio('numpy', 'peergrad')}`,
      );
    }
  });
}

const PEAK =
  'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';

/** Generated rows of the size of w8a, and wide ones. The whole command runs 1,000 iterations on a ring of 8. */
export async function sparse() {
  await inFolder(async (folder) => {
    for (const [rows, features, entries] of [
      [49_749, 300, 11],
      [20_000, 50_000, 50],
      [80_000, 50_000, 50],
    ]) {
      const [path, file] = [join(folder, 'rows'), join(folder, 'experiment.json')];
      writeFileSync(path, asLibsvm(sparseRows(rows, features, entries)));
      for (const standardize of [false, true]) {
        const experiment = {
          ...{
            iterations: 1000,
            topology: { kind: 'ring', agents: 8 },
            cost: { kind: 'logistic', l2: 0.001 },
          },
          ...{
            data: { kind: 'file', path, standardize },
            algorithms: [{ name: 'diffusion', stepSize: 0.001 }],
          },
        };
        writeFileSync(file, JSON.stringify(experiment));
        const args = [
          '--import',
          PEAK,
          here('../dist/cli/main.js'),
          'run',
          file,
          '--simulate',
          '--out',
          join(folder, 'out'),
        ];
        let [printed, inside] = [];
        const compared = !standardize && hasPython('sklearn');
        const found = await alternate({
          peergrad: () =>
            seconds(
              () => (printed = String(execFileSync(process.execPath, args, { stdio: 'pipe' }))),
            ),
          ...(compared && {
            scipy: () => seconds(() => (inside = python('libsvm.py', path, 0.001))),
          }),
        });
        say(
          `${rows} × ${features}, ${standardize ? 'standardized' : 'as it is'}, s`,
          `${found.of('peergrad')} in ${figure(printed.trim().split('\n').at(-1) / 1024)} MiB${/no w°/.test(printed) ? ', no w°' : ''}`,
          compared && `SciPy ${found.of('scipy')}, ${figure(inside)} after its imports`,
          compared && `ratio ${found.ratio('peergrad', 'scipy')}`,
        );
      }
    }
  });
}
