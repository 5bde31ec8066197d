/** Results shaped like an engine's, with curves in closed form so that tests know every value. */
import { sampledIterations } from '../../core/measurement/sampling.ts';
import { Random } from '../../core/random.ts';

export const range = (count) => Array.from({ length: count }, (_, i) => i);
const scaled = (curve, factor) => curve.map((value) => value * factor);
const bandOf = (curve) => ({ low: scaled(curve, 0.8), high: scaled(curve, 1.2) });

export function ring(agents) {
  const edges = agents.map((name, i) => [name, agents[(i + 1) % agents.length]]);
  return { agents, edges, lambda2: 0.805, lambdaMin: -1 / 3, mixingRate: 0.805 };
}
const RING = ring(range(8).map(String));

export function linksOf(graph, askedMs = () => 3) {
  const directed = graph.edges.flatMap((edge) => [edge, edge.toReversed()]);
  return directed.map(([from, to], i) => {
    const delays = { askedMs: askedMs(i), measuredMs: askedMs(i) + 0.25 * (1 + (i % 2)) };
    return { from, to, ...delays, messages: 2000, bytes: 128_000, lost: 0 };
  });
}

/** Its MSD falls from 3 to `level`. */
export function consensusRun(label, { level = 0.01, length = 2000, graph = RING, ...rest } = {}) {
  const iterations = sampledIterations(length);
  const random = new Random([label, level]);
  const predictedMsd = iterations.map((i) => level + (3 - level) * Math.exp(-0.02 * i));
  const noise = (i) => (i > 0 && i < length ? Math.exp(0.05 * random.normal()) : 1);
  const msd = predictedMsd.map((value, i) => value * noise(iterations[i]));
  const spread = iterations.map((i) => 0.4 * level * (1 - Math.exp(-0.1 * i)));
  return {
    ...{ label, algorithm: 'diffusion', parameters: {}, status: 'completed', notes: [] },
    ...{ iterations, msd, predictedMsd, bands: { msd: bandOf(msd) } },
    centroidError: msd.map((value, i) => value - spread[i]),
    disagreement: spread,
    elapsedSeconds: scaled(iterations, 0.004),
    bytesSent: scaled(iterations, 1024),
    steadyState: {
      settled: true,
      fromIteration: length / 2,
      msd: level,
      low: 0.9 * level,
      high: 1.1 * level,
    },
    ...{ seconds: 0.004 * length, messages: 16 * length, bytes: 1024 * length },
    ...{ finalIterates: [], events: [], staleness: { mean: 0, max: 0, atBound: 0 } },
    agents: graph.agents.map((name) => ({ name, node: null, rows: null, msd: level })),
    links: linksOf(graph),
    ...rest,
  };
}

/** Its regret is `scale` · t^0.4, and its discrepancy `scale` · t^0.5. */
export function onlineRun(label, { scale = 2, ...rest } = {}) {
  const run = consensusRun(label, rest);
  const regret = run.iterations.map((t) => scale * t ** 0.4);
  const discrepancy = run.iterations.map((t) => scale * t ** 0.5);
  return {
    ...run,
    ...{ algorithm: 'saddle-point', regret, discrepancy, predictedMsd: undefined },
    noPrediction: 'The recursion does not cover online algorithms.',
    bands: { regret: bandOf(regret), discrepancy: bandOf(discrepancy) },
    staleness: { mean: 2.4, max: 5, atBound: 0.1 },
    lag: { mean: 1.8, max: 5, repeated: 0.42 },
    agents: run.agents.map((agent, i) => ({ ...agent, regret: (regret.at(-1) * (i + 1)) / 36 })),
    ...rest,
  };
}

/** Each estimate ends `miss` of the way from the target to its camera. */
export function uavRun(label, miss, rest) {
  const run = onlineRun(label, rest);
  const target = [6, 4];
  const circle = (radius, turns, [x, y] = [0, 0]) => [
    x + radius * Math.cos(2 * Math.PI * turns),
    y + radius * Math.sin(2 * Math.PI * turns),
  ];
  const agents = run.agents.map(({ name }, k) => {
    const station = circle(10, k / run.agents.length);
    const end = target.map((x, i) => x + miss * (station[i] - x));
    const estimates = run.iterations.map((t) =>
      end.map((x, i) => x * (1 - Math.exp(-t / (60 + 9 * k * i)))),
    );
    return { name, path: range(41).map((i) => circle(1, i / 40, station)), estimates };
  });
  const distanceToTruth = run.iterations.map((t) => 10 * miss + 7 * Math.exp(-t / 80));
  return { ...run, localization: { target, agents }, distanceToTruth };
}

const CURVES = [
  'iterations',
  'msd',
  'centroidError',
  'disagreement',
  'elapsedSeconds',
  'bytesSent',
];

/** Keeps the first `samples` of each measured curve. */
export function stopped(run, status, samples, reason) {
  const cut = CURVES.map((name) => [name, run[name].slice(0, samples)]);
  const ended = { status, reason, bands: undefined, steadyState: undefined };
  return { ...run, ...Object.fromEntries(cut), ...ended };
}

export function divergedRun(label) {
  const run = stopped(
    consensusRun(label),
    'diverged',
    101,
    'agent 3 passed 1e100 at iteration 370',
  );
  const msd = run.iterations.map((_, i) => 10 ** (2 * i));
  return { ...run, msd, centroidError: msd, disagreement: msd, predictedMsd: msd };
}

export function resultOf(runs, { name = 'baseline', ...rest } = {}) {
  const algorithms = [...new Set(runs.map((run) => run.label))].map((label) => ({
    name: 'diffusion',
    label,
    stepSize: 0.01,
  }));
  return {
    ...{ formatVersion: 2, engine: 'network', plugins: {}, notes: [], optimum: [1, 1, 1] },
    environment: { peergrad: '0.1.0', node: '20.19.0', platform: 'linux', architecture: 'x64' },
    experiment: {
      ...{ name, seed: 7, iterations: 2000, trials: 20, start: [0, 0, 0], algorithms },
      topology: { kind: 'ring', agents: 8 },
      cost: { kind: 'least-squares', l2: 0 },
      data: { kind: 'linear-model', dimension: 3 },
    },
    graph: RING,
    runs,
    ...rest,
  };
}

export const baseline = () =>
  resultOf([
    consensusRun('dgd', { level: 0.02 }),
    consensusRun('diffusion', { level: 0.01 }),
    consensusRun('exact-diffusion', { level: 0.005 }),
    consensusRun('centralized', { level: 0.001, outsideGraph: true, links: [] }),
  ]);

export function growthSweep() {
  const iterations = [1000, 4000, 16_000];
  const labels = ['asynchronous', 'synchronous'];
  const runs = iterations.flatMap((length) =>
    labels.map((label, i) =>
      onlineRun(label, { length, scale: 3 - i, parameters: { iterations: length } }),
    ),
  );
  const exponents = { regretExponent: 0.4, discrepancyExponent: 0.5 };
  const growth = labels.map((label) => ({ label, parameters: {}, iterations, ...exponents }));
  return resultOf(runs, { name: 'growth', growth });
}

export const uav = () =>
  resultOf([uavRun('saddle-point', 0.007), uavRun('alone', 0.35, { scale: 1 })], { name: 'uav' });

export const HOSTILE = [
  '</text></svg><script>alert(1)</script>',
  '=HYPERLINK("x"),&amp;]]>',
  '@a\u001b[2J\n\u0000\ud800\u202e',
  `-${'W'.repeat(150)}`,
  '__proto__',
  '日本語のラベル <!--',
];

/** Every text that a user can choose is hostile. */
export function hostile() {
  const graph = ring(HOSTILE);
  const runs = HOSTILE.map((label, i) =>
    uavRun(label, 0.1 * i, {
      ...{ graph, level: 0.01 * (i + 1), scale: i + 1, notes: [label] },
      parameters: { [`algorithms.${HOSTILE[0]}\n.x`]: label },
      events: [{ seconds: i + 1, iteration: 250 * (i + 1), kind: 'cut', detail: label }],
    }),
  );
  const coefficients = HOSTILE.map((column) => ({ column, value: -1.5 }));
  const model = { target: HOSTILE[0], coefficients, intercept: 2 };
  return resultOf(runs, { name: HOSTILE[0], graph, model, plugins: { [HOSTILE[0]]: HOSTILE[1] } });
}

export function troubled() {
  const zeros = consensusRun('at the optimum', { bands: undefined, predictedMsd: undefined });
  return resultOf([
    consensusRun('diffusion'),
    divergedRun('extra'),
    stopped(consensusRun('dgd', { level: 0.05 }), 'failed', 150, 'node "n3" was lost'),
    stopped(consensusRun('next'), 'cancelled', 0),
    stopped(consensusRun('diging'), 'running', 1),
    { ...zeros, msd: scaled(zeros.msd, 0), centroidError: null, disagreement: null },
  ]);
}

export function stepSweep(labels, steps) {
  return resultOf(
    range(steps).flatMap((step) =>
      range(labels).map((i) => {
        const stepSize = Number((0.001 * 100 ** (step / steps)).toPrecision(3));
        return consensusRun(`algorithm-${i}`, {
          level: stepSize * (i + 1),
          parameters: { stepSize },
        });
      }),
    ),
  );
}
