import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const figure = (x) =>
  Number(x.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 4 });
export const say = (what, ...found) =>
  console.log(`${what.padEnd(47)} ${found.filter(Boolean).join(';  ')}`);

const REPEATS = Number(process.env.BENCH_REPEATS ?? 3);

/** Takes the contenders in turn, since only ratios from one stretch of time mean much. */
export async function alternate(contenders) {
  const values = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let i = 0; i < REPEATS; i++) {
    const all = Object.entries(contenders);
    // Whoever goes first may find the machine colder.
    for (const [name, measure] of i % 2 ? all.reverse() : all) values[name].push(await measure());
  }
  const ratios = (a, b) => values[a].map((value, i) => value / values[b][i]);
  return {
    of: (name) => figure(median(values[name])),
    ratio(a, b) {
      const all = ratios(a, b);
      return `${figure(median(all))} (${figure(Math.min(...all))} to ${figure(Math.max(...all))})`;
    },
  };
}

export async function seconds(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

const ps = (...args) => execFileSync('ps', args, { encoding: 'utf8' }).trim();
export const residentMiB = (pid) => Number(ps('-o', 'rss=', '-p', String(pid))) / 1024;

/** Whether the Python on the PATH has a module. */
export function hasPython(module) {
  try {
    return Boolean(
      execFileSync('python3', ['-c', `import ${module}; print(1)`], { stdio: 'pipe' }),
    );
  } catch {
    return false;
  }
}

export const diffusion = ({ agents = 8, dimension = 10, ...fields }) => ({
  topology: { kind: 'ring', agents },
  cost: { kind: 'least-squares' },
  data: { kind: 'linear-model', dimension },
  algorithms: [{ name: 'diffusion', stepSize: 0.01 }],
  ...fields,
});

/** Rounds a second over a whole run. */
export const rateOf = (result) => result.runs[0].iterations.at(-1) / secondsOf(result);

export function secondsOf({ runs: [{ status, reason, seconds }] }) {
  if (status !== 'completed') throw new Error(reason);
  return seconds;
}
