// Loads a generated table in 8 processes at once, as 8 nodes do, and prints time and memory.
// Then it times a whole `peergrad run` of 10 iterations on that table, on 8 real nodes.
// Usage: node bench/tables.js [MEGABYTES...] [PART OF A CASE'S NAME]
import { execFile, fork } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as maybeYield } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { zipSync } from 'fflate';
import { fingerprintOf } from '../dist/formats/agent-data/fingerprint.js';
import { leastSquares as cost } from '../dist/core/objectives/least-squares.js';
import { mergeSchemas } from '../dist/formats/shares/merge-schemas.js';
import { Random } from '../dist/core/random.js';
import { AgentFiles } from '../dist/formats/shares/index.js';

const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const node = (...args) => promisify(execFile)(process.execPath, args);
const secondsSince = (start) => Number(((performance.now() - start) / 1000).toFixed(1));

const agents = Array.from({ length: 8 }, (_, k) => String(k));
const names = Array.from({ length: 20 }, (_, i) => `x${i + 1}`);
const csv = { header: `${names},y\n`, line: (cells) => cells.join() };
const CASES = {
  'CSV, round-robin': csv,
  'CSV, sorted': { ...csv, fields: { split: 'sorted' } },
  'quoted, decimal commas': { line: (cells) => `"${cells.join('";"').replaceAll('.', ',')}"` },
  LIBSVM: { line: ([y, ...h]) => `${y} ${h.map((x, i) => `${i + 1}:${x}`).join(' ')}` },
  'JSON Lines': { line: ([y, ...h]) => `{${h.map((x, i) => `"${names[i]}":${x}`)},"y":${y}}` },
  ARFF: {
    ...csv,
    header: `@relation r\n${[...names, 'y'].map((name) => `@attribute ${name} real\n`).join('')}@data\n`,
  },
  'compressed .npz': { ...csv, convert: toArchive },
};
// Rows are then dropped, so a node's share is not the part that it judged.
for (const name of [
  'CSV, round-robin',
  'quoted, decimal commas',
  'LIBSVM',
  'JSON Lines',
  'CSV, sorted',
])
  CASES[`${name}, missing: drop`] = {
    ...CASES[name],
    fields: { ...CASES[name].fields, missing: 'drop' },
  };

/** Replaces a CSV file by an archive of the same numbers. */
function toArchive(path) {
  const lines = readFileSync(path, 'latin1').trim().split('\n').slice(1);
  const numbers = new Float64Array(21 * lines.length);
  lines.forEach((line, r) => numbers.set(line.split(',').map(Number), 21 * r));
  const header = `{'descr': '<f8', 'fortran_order': False, 'shape': (${lines.length}, 21)}\n`;
  const start = Buffer.from(
    `\x93NUMPY\x01\0${String.fromCharCode(header.length)}\0${header}`,
    'latin1',
  );
  writeFileSync(path, zipSync({ 'data.npy': Buffer.concat([start, Buffer.from(numbers.buffer)]) }));
}

function write(path, { header = '', line, fields }, bytes) {
  const random = new Random(['table']);
  const cell = () =>
    fields?.missing && random.uniform() < 5e-4 ? 'null' : random.normal().toFixed(5);
  const row = () => `${line(Array.from({ length: 21 }, cell))}\n`;
  for (let written = 0, text = header; written < bytes; written += text.length, text = '') {
    for (let r = 0; r < 500; r++) text += row();
    appendFileSync(path, text);
  }
}

async function loadShare(data, index) {
  const files = await AgentFiles.open(
    { data, cost, agents },
    [index],
    async (it) => it,
    maybeYield,
  );
  process.send((await files.unusable()) ?? null);
  const [unusable] = await once(process, 'message');
  const [share] = await files.shares({ seed: 1, unusable });
  // A node would get the plan from the orchestrator; the work of applying it is the same.
  const plan = mergeSchemas([share.summary], { data, cost, agents: [agents[index]] });
  const { training } = share.rows(plan);
  await fingerprintOf(training, plan.width, maybeYield);
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  const cpuMicroseconds = userCPUTime + systemCPUTime;
  const shareBytes = (training.kind ? Object.values(training) : [training]).reduce(
    (sum, part) => sum + (part?.byteLength ?? 0),
    0,
  );
  return { shareBytes, peakBytes: 1024 * maxRSS, cpuMicroseconds };
}

async function timeRun(data, folder) {
  const file = join(folder, 'experiment.json');
  const topology = { kind: 'ring', agents: agents.length };
  const algorithms = [{ name: 'diffusion', stepSize: 0.01 }];
  const experiment = { iterations: 10, topology, cost: { kind: cost.name }, data, algorithms };
  writeFileSync(file, JSON.stringify(experiment));
  const start = performance.now();
  await node(CLI, 'run', file, '--out', join(folder, 'out'));
  return secondsSince(start);
}

async function measure(name, megabytes) {
  const folder = mkdtempSync(join(tmpdir(), 'peergrad-bench-'));
  try {
    const data = { kind: 'file', path: join(folder, 'table'), holdout: 0, ...CASES[name].fields };
    write(data.path, CASES[name], megabytes * 1e6);
    CASES[name].convert?.(data.path);
    const start = performance.now();
    const children = agents.map((k) => fork(process.argv[1], ['--node', JSON.stringify(data), k]));
    const answers = () => Promise.all(children.map(async (it) => (await once(it, 'message'))[0]));
    const unusable = await answers();
    for (const child of children) child.send(unusable.filter(Boolean));
    const nodes = await answers();
    const most = (key) => Math.round(Math.max(...nodes.map((it) => it[key])) / 1e6);
    const seconds = secondsSince(start);
    const cpuSeconds =
      Math.round(nodes.reduce((sum, it) => sum + it.cpuMicroseconds, 0) / 1e5) / 10;
    return {
      name,
      megabytes,
      seconds,
      cpuSeconds,
      shareMB: most('shareBytes'),
      peakMB: most('peakBytes'),
      runSeconds: await timeRun(data, folder),
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const args = process.argv.slice(2);
if (args[0] === '--node') {
  process.send(await loadShare(JSON.parse(args[1]), Number(args[2])));
} else {
  const results = [];
  const sizes = args.map(Number).filter(Number.isFinite);
  const part = args.find((it) => !Number.isFinite(Number(it))) ?? '';
  for (const name of Object.keys(CASES).filter((it) => it.includes(part))) {
    for (const size of sizes.length > 0 ? sizes : [10, 100])
      results.push(await measure(name, size));
  }
  console.table(results);
}
