// Builds dist/: the wire codec, the kernels, the TypeScript, the experiment's JSON Schema and the dashboard.
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
// The first `npx peergrad` in a clone prepares it again, under any process that is running from it.
if (process.env.npm_command === 'exec' && existsSync('dist/experiment.schema.json')) process.exit();

const { resolve } = createRequire(import.meta.url);
const run = (program, ...args) =>
  execFileSync(process.execPath, [resolve(program), ...args], { stdio: 'inherit' });

rmSync('dist', { recursive: true, force: true });
mkdirSync('proto/generated', { recursive: true });
const schemas = readdirSync('proto').filter((file) => file.endsWith('.proto'));
const unused = ['create', 'verify', 'convert', 'delimited', 'typeurl', 'service'];
run(
  'protobufjs-cli/bin/pbjs',
  ...['--target', 'static-module', '--wrap', 'esm', '--dts', '--path', 'proto'],
  ...unused.map((part) => `--no-${part}`),
  ...['--out', 'proto/generated/messages.js', ...schemas],
);
cpSync('proto/generated', 'dist/proto/generated', { recursive: true });

// As a module, the kernels load wherever core/ does, with no file to find.
const kernels = 'core/kernels/generated';
run(
  'assemblyscript/bin/asc.js',
  ...['core/kernels/assembly/index.ts', '--outFile', `${kernels}/kernels.wasm`, '-O3'],
  ...['--enable', 'simd', '--disable', 'relaxed-simd', '--runtime', 'stub', '--noAssert'],
);
const binary = readFileSync(`${kernels}/kernels.wasm`).join();
writeFileSync(`${kernels}/binary.ts`, `export const binary: number[] = [${binary}];\n`);

run('typescript/bin/tsc');
chmodSync('dist/cli/main.js', 0o755);

// Plotting is hundreds of small modules. As one file it loads in a fifth of the time, in every run.
await build({
  logLevel: 'warn',
  ssr: { noExternal: true },
  build: {
    ssr: 'report/index.ts',
    outDir: 'dist/report',
    emptyOutDir: false,
    license: { fileName: 'licenses.txt' },
    rollupOptions: { external: ['canvas'] },
  },
});
await build({ configFile: 'dashboard/vite.config.js', logLevel: 'warn' });

const { Catalogue } = await import('../dist/core/catalogue.js');
const { experimentJsonSchema } = await import('../dist/core/experiment/schema.js');
writeFileSync('dist/experiment.schema.json', JSON.stringify(experimentJsonSchema(new Catalogue())));
