import { ArcCopies } from '../compression/arc-copies.js';
import { Packer } from '../compression/packer.js';
import { PublicCopies } from '../compression/public-copies.js';
import type { RunSettings } from '../agent/settings.js';
import { InputError } from '../errors.js';
import { valuesOf, type Declared } from '../parameters.js';
import { isLinked, type RunInput } from '../run-options.js';
import { shortfall } from '../schedule/fit.js';
import { phasesOf, scheduleIn } from '../schedule/phases.js';
import { builtIn, type TransformRecord } from './types.js';

/** A compressor is fine if it loses no more than this share of a vector's square. */
const FINE = 0.95;

export type Compression = Declared & {
  kind: string;
  consensusStep?: number;
  /** Set where links change, so that each arc has a copy of its own. It says if `mix` keeps the sum. */
  arcs?: 'balanced' | 'unbalanced';
};

/**
 * A γ that is stable for a compressor whose contraction is δ. Averaging under `random-k` is mean-square
 * stable while γ (1 − λ_min) < 2δ / (2 − δ), and no graph has λ_min under −1.
 */
const consensusStepFor = (contraction: number) =>
  contraction >= FINE ? 1 : Number((contraction / 2).toPrecision(2));

function arcsOf({ experiment, algorithm, catalogue, graph }: RunInput): Compression['arcs'] {
  if (catalogue.algorithm(algorithm.name).selective) return 'unbalanced';
  const schedule = scheduleIn(experiment);
  if (!schedule) return undefined;
  const phases = phasesOf(experiment, graph);
  return shortfall('balanced', phases, schedule, experiment.topology.kind)
    ? 'unbalanced'
    : 'balanced';
}

const resolve: TransformRecord<Compression>['resolve'] = (given, run, dimension) => {
  const { algorithm, place, graph, catalogue } = run;
  const refusal = (detail: string) => new InputError(`${detail}.`, `algorithms.${place}.compress`);
  const compressor = catalogue.compressor(given.kind);
  const values = valuesOf(given);
  const fault = compressor.refuse?.(dimension, values);
  if (fault) throw refusal(fault);
  // Complex eigenvalues make a copy that lags swing up, even in one coordinate.
  const contraction =
    (graph.arcs && compressor.leastContraction?.(dimension, values)) ??
    compressor.contraction(dimension, values);
  if (!(contraction > 0 && contraction <= 1))
    throw refusal(
      `${given.kind} declares the contraction ${contraction}, which must be above 0 and at most 1`,
    );
  const notes = [];
  const { name, accepts } = catalogue.algorithm(algorithm.name);
  if (accepts?.compression === 'fine' && contraction < FINE) {
    const misfit = `${name} sums up the errors of its mixes, and can blow up under a compressor as coarse as this ${given.kind}`;
    if (!algorithm.force)
      throw refusal(
        `${misfit}. Use float32 or quantize with 4 bits or more, or aug-dgm, or set force: true to run it anyway`,
      );
    notes.push(`It is forced to run: ${misfit}.`);
  }
  const { consensusStep = consensusStepFor(contraction) } = given;
  if (given.consensusStep === undefined && consensusStep < 1)
    notes.push(
      'Its consensusStep is a cautious default, and a larger one may be faster. If the error grows, lower stepSize or consensusStep.',
    );
  return { parameters: { ...given, consensusStep, arcs: arcsOf(run) }, notes };
};

export const compress = builtIn<Compression>({
  name: 'compress',
  description: 'Sends fewer bits for each mix or push.',
  option: {
    key: 'compress',
    schema({ z, declared, catalogue }) {
      const consensusStep = z
        .number()
        .positive()
        .max(1)
        .optional()
        .describe('γ. By default one that is stable for this compressor.');
      const [first, ...rest] = [...catalogue.compressors.values()].map((it) =>
        z
          .strictObject({ kind: z.literal(it.name), ...declared(it.parameters), consensusStep })
          .describe(it.description),
      );
      return z.discriminatedUnion('kind', [first, ...rest]);
    },
    parameters: (given: Compression) => given,
  },
  needs: ['links', 'mixing', 'known arrivals', 'steady copies'],
  isIdle: ({ experiment, algorithm, catalogue }) => !isLinked(experiment, algorithm, catalogue),
  theoryNeeds: 'exact messages, not compressed ones',
  resolve,
  parts: ({ kind }) => [`compressor ${kind}`],
  codec(parameters, context) {
    const { settings, catalogue, neighbourhood } = context;
    const { kind, consensusStep, arcs } = parameters;
    const sparesScalars = Boolean(arcs ?? catalogue.algorithm(settings.algorithm.name).pushes);
    const compressor = catalogue.compressor(kind);
    const packer = new Packer(compressor, valuesOf(parameters), sparesScalars, context);
    const degree = neighbourhood.neighbours.length;
    return arcs
      ? new ArcCopies(packer, degree, consensusStep!, arcs === 'balanced')
      : new PublicCopies(packer, degree, consensusStep!);
  },
});

/** A result and a record state γ, since its default need not stay. */
export const compressionOf = ({ transforms }: RunSettings) =>
  transforms.find(({ name }) => name === compress.name)?.parameters as Compression | undefined;
