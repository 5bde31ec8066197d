// Loads a generated table in 8 processes at once, as 8 nodes do, and prints time and memory.
// Usage: node bench/tables.js [MEGABYTES...]
import { execFile } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as maybeYield } from 'node:timers/promises';
import { promisify } from 'node:util';
import { leastSquares as cost } from '../dist/core/objectives/least-squares.js';
import { agree } from '../dist/formats/tables/agreement.js';
import { Random } from '../dist/core/random.js';
import { openShares } from '../dist/formats/tables/index.js';

const agents = Array.from({ length: 8 }, (_, k) => String(k));
const names = Array.from({ length: 20 }, (_, i) => `x${i + 1}`);
const csv = { header: `${names},y\n`, line: (cells) => cells.join() };
const CASES = {
  'CSV, round-robin': csv,
  'CSV, sorted': { ...csv, fields: { split: 'sorted' } },
  'quoted, decimal commas': { line: (cells) => `"${cells.join('";"').replaceAll('.', ',')}"` },
  LIBSVM: { line: ([y, ...h]) => `${y} ${h.map((x, i) => `${i + 1}:${x}`).join(' ')}` },
  'JSON Lines': { line: ([y, ...h]) => `{${h.map((x, i) => `"${names[i]}":${x}`)},"y":${y}}` },
};
// With this setting every node parses every row.
for (const name of ['CSV, round-robin', 'quoted, decimal commas', 'LIBSVM'])
  CASES[`${name}, missing: drop`] = { ...CASES[name], fields: { missing: 'drop' } };

function write(path, { header = '', line }, bytes) {
  const random = new Random(['table']);
  const row = () => `${line(Array.from({ length: 21 }, () => random.normal().toFixed(5)))}\n`;
  for (let written = 0, text = header; written < bytes; written += text.length, text = '') {
    for (let r = 0; r < 500; r++) text += row();
    appendFileSync(path, text);
  }
}

async function loadShare(data, index) {
  const setting = { data, cost, seed: 1, agents };
  const [share] = await openShares(setting, [index], async (path) => path, maybeYield);
  // A node would get the plan from the orchestrator; the work of applying it is the same.
  const { training } = share.rows(agree([share.summary], { data, cost, agents: [agents[index]] }));
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  const cpuMicroseconds = userCPUTime + systemCPUTime;
  const shareBytes = (training.kind ? Object.values(training) : [training]).reduce(
    (sum, part) => sum + (part.byteLength ?? 0),
    0,
  );
  return { shareBytes, peakBytes: 1024 * maxRSS, cpuMicroseconds };
}

async function measure(name, megabytes) {
  const folder = mkdtempSync(join(tmpdir(), 'peergrad-bench-'));
  try {
    const data = { kind: 'file', path: join(folder, 'table'), holdout: 0, ...CASES[name].fields };
    write(data.path, CASES[name], megabytes * 1e6);
    const start = performance.now();
    const node = (k) =>
      promisify(execFile)(process.execPath, [process.argv[1], '--node', JSON.stringify(data), k]);
    const nodes = (await Promise.all(agents.map(node))).map(({ stdout }) => JSON.parse(stdout));
    const most = (key) => Math.round(Math.max(...nodes.map((it) => it[key])) / 1e6);
    const seconds = Number(((performance.now() - start) / 1000).toFixed(1));
    const cpuSeconds =
      Math.round(nodes.reduce((sum, it) => sum + it.cpuMicroseconds, 0) / 1e5) / 10;
    return {
      name,
      megabytes,
      seconds,
      cpuSeconds,
      shareMB: most('shareBytes'),
      peakMB: most('peakBytes'),
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const args = process.argv.slice(2);
if (args[0] === '--node') {
  console.log(JSON.stringify(await loadShare(JSON.parse(args[1]), Number(args[2]))));
} else {
  const results = [];
  for (const name of Object.keys(CASES)) {
    for (const size of args.length > 0 ? args : [10, 100]) results.push(await measure(name, +size));
  }
  console.table(results);
}
