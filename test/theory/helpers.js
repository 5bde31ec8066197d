import { Matrix } from 'ml-matrix';
import { Catalogue } from '../../core/catalogue.ts';
import { localModel, modelStream } from '../../core/data/linear-model.ts';
import { parseExperiment } from '../../core/experiment/parse.ts';
import { denseWeights } from '../../core/graph/directed.ts';
import { weightedGraph } from '../../core/graph/index.ts';

export const maybeYield = () => {};
export const catalogue = new Catalogue();
export const NAMES = ['dgd', 'diffusion', 'extra', 'exact-diffusion', 'diging', 'next', 'aug-dgm'];
export const ALL = [...NAMES, 'non-cooperative', 'centralized'];

export async function subjectOf(spec, fields = {}) {
  const input = {
    iterations: 1000,
    topology: { kind: 'erdos-renyi', agents: 5, p: 0.5 },
    cost: { kind: 'least-squares' },
    data: { kind: 'linear-model', dimension: 3, regressorVariance: 1.3, noiseVariance: 0.4 },
    ...fields,
    algorithms: [spec],
  };
  const experiment = parseExperiment(input, catalogue);
  const { topology, weights, seed, algorithms } = experiment;
  const graph = await weightedGraph(topology, weights, seed, maybeYield);
  return { experiment, algorithm: algorithms[0], catalogue, graph };
}

export const withStep = (plan, stepSize) => ({
  ...plan,
  algorithm: { ...plan.algorithm, stepSize },
});

export const relativeError = (found, expected) =>
  Math.max(...expected.map((it, i) => (found[i] === it ? 0 : Math.abs(found[i] / it - 1))));

/** The recursion as it is defined, on 2K × 2K matrices, at every iteration up to `last`. */
export function denseRecursion({ experiment, algorithm, graph }, last) {
  const { data, seed, batch, start } = experiment;
  const { dimension: M, regressorVariance: h, noiseVariance: v } = data;
  const K = graph.agents.length;
  const mu = algorithm.stepSize;
  const { hub, unified } = catalogue.algorithm(algorithm.name);
  const A = hub ? Matrix.ones(K, K).div(K) : new Matrix(denseWeights(graph));
  const eye = (scale) => Matrix.eye(K, K, scale);
  const of = (p) => p.reduceRight((sum, c) => sum.mmul(A).add(eye(c)), eye(0));
  const { combine, dual, penalty } = unified(algorithm);
  // The mean of y is 0 in exact arithmetic. Left alone it gathers rounding, to 1e-9 of the MSD.
  const centring = eye(1).sub(1 / K);
  const S = new Matrix([...of(combine).to2DArray(), ...centring.mmul(of(dual)).to2DArray()]);
  const inner = Matrix.zeros(K, 2 * K)
    .setSubMatrix(eye(1 - mu * h).sub(of(penalty)), 0, 0)
    .setSubMatrix(eye(-1), 0, K);
  const F = S.mmul(inner).add(Matrix.zeros(2 * K, 2 * K).setSubMatrix(centring, K, K));
  const W = new Matrix(graph.agents.map((_, k) => localModel(data, k, modelStream(seed, k))));
  const optimum = W.mean('column');
  const far = (a, b) => a.reduce((sum, it, j) => sum + (it - b[j]) ** 2, 0);

  let P = Matrix.zeros(2 * K, 2 * K);
  let m = Matrix.zeros(2 * K, M);
  for (let k = 0; k < K; k++) m.setRow(k, Array.isArray(start) ? start : Array(M).fill(start));
  const curves = { msd: [], centroidError: [] };
  for (let i = 0; i <= last; i++) {
    const against = (point) => graph.agents.map((_, k) => far(m.getRow(k), point(k)) + P.get(k, k));
    const centre = m.subMatrix(0, K - 1, 0, M - 1).mean('column');
    curves.msd.push(against(() => optimum).reduce((a, b) => a + b) / K);
    curves.centroidError.push(far(centre, optimum) + P.subMatrix(0, K - 1, 0, K - 1).mean());
    const noise = (error) => (batch === 'full' ? 0 : (h * h * (M + 1) * error + M * h * v) / batch);
    const Q = Matrix.diag(against((k) => W.getRow(k)).map(noise)).mul(mu * mu);
    P = F.mmul(P).mmul(F.transpose()).add(S.mmul(Q).mmul(S.transpose()));
    m = F.mmul(m).add(S.mmul(W).mul(mu * h));
  }
  return curves;
}
