/** What an experiment gives: `result.json`, and the body of `GET …/result`. Plain JSON. */
import { z } from 'zod';
import type { Experiment, Network } from './experiment/types.js';
import { builtInMetrics } from './metrics/index.js';
import { SCALES } from './metrics/types.js';
import { RUN_STATUSES } from './run-status.js';

export const RESULT_FORMAT_VERSION = 2;

const number = z.number();
const text = z.string();
const numbers = z.array(number);
const points = z.array(numbers);
export const parameters = z.record(text, z.unknown());
/** An object whose schema, which may depend on the plugins, is elsewhere under that name. */
export const described = <T>(component: 'Experiment' | 'Network', description: string) =>
  z.looseObject({}).meta({ component, description }) as unknown as z.ZodType<T>;

export const graphSummary = z.object({
  agents: z.array(text),
  edges: z.array(z.array(text).length(2) as unknown as z.ZodType<[string, string]>),
  directed: z.literal(true).optional().describe('Each edge is then an arc: [from, to].'),
  lambda2: number.nullable().describe('Null for a directed graph, like `lambdaMin`.'),
  lambdaMin: number.nullable(),
  mixingRate: number.nullable().describe('Of the whole topology. Null for a large directed graph.'),
  positions: points.optional(),
});

const band = z
  .object({ low: numbers, high: numbers })
  .describe('A 95% confidence interval over trials at each sampled iteration.');

const values = z.array(number.nullable());
const curve = z.object({
  iterations: numbers.describe("Some or all of the run's."),
  mean: values.describe('Over trials. Null where nothing finite had been logged.'),
  low: values.describe('Of the 95% interval. Empty with one trial.'),
  high: values,
  title: text.optional().describe("These three are those of a plugin's metric."),
  description: text.optional(),
  scale: z.enum(SCALES).optional(),
});

const steadyState = z
  .union([
    z.object({
      settled: z.literal(true),
      fromIteration: number,
      msd: number,
      low: number,
      high: number,
    }),
    z.object({ settled: z.literal(false), trend: z.enum(['falling', 'rising', 'too short']) }),
  ])
  .describe(
    "The MSD's level over the end of a run, or the verdict that it has none. Linear, not dB.",
  );

const agentResult = z.object({
  name: text,
  node: text.nullable().describe('Who ran it; null in the simulator.'),
  platform: text.optional().describe('That node\'s, as in "linux x64".'),
  rows: number.nullable().describe('The rows that it learns from; null for generated data.'),
  classRows: numbers.optional().describe("Those rows, for each of the run's `classes`."),
  iterations: number
    .optional()
    .describe('Those that it made. Absent for a run in rounds under `neighbourTimeoutMs`.'),
  msd: number.nullable().describe('At the last sample, as a mean over trials.'),
  regret: number.optional(),
  distanceToTruth: number.optional(),
});

const linkResult = z
  .object({
    from: text,
    to: text,
    askedMs: number.describe('The mean of the delay law.'),
    measuredMs: number
      .nullable()
      .describe('The mean time from send to arrival; null if nothing was sent.'),
    ageMs: number.optional().describe('In an asynchronous run: the mean time from send to use.'),
    messages: number,
    bytes: number,
    lost: number.describe('Transmissions that injected loss took, each sent again.'),
    inUse: number
      .optional()
      .describe('Where links change: the share of iterations in which its message was used.'),
  })
  .describe('One direction of an edge.');

const runEvent = z.object({
  seconds: number.describe("From the run's first iteration."),
  iteration: number.describe(
    "The last iteration that every agent had reached, or the agents' mean count.",
  ),
  kind: z.enum([
    'network',
    'cut',
    'heal',
    'node-lost',
    'rollback',
    'start-over',
    'resumed',
    'storage',
    'input-ended',
    'link-down',
    'link-up',
    'new-life',
  ]),
  detail: text,
  network: described<Network>('Network', 'The conditions that a change put in force.').optional(),
});

const absence = z
  .object({ agent: text, from: number, to: number })
  .describe('The first and the last of a stretch of sampled iterations that leave an agent out.');

const coefficients = z.array(z.object({ column: text, value: number }));

const fittedModel = z
  .object({
    target: text,
    coefficients: coefficients.describe(
      'Empty where there are `classes`, and for a model that is not linear, such as `mlp`. Those have no `intercept` here either.',
    ),
    intercept: number.optional(),
    classes: z
      .array(z.object({ label: text, coefficients, intercept: number }))
      .optional()
      .describe(
        'For a linear model of classes, such as `softmax`: a prediction for each class, of which the highest wins.',
      ),
    labels: z
      .object({ positive: text, negative: text })
      .optional()
      .describe('For two classes: a prediction above 0 means `positive`.'),
    holdout: z
      .object({ rows: number, rmse: number.optional(), accuracy: number.optional() })
      .optional()
      .describe("Each agent's own model on all test or held-out rows: the mean over agents."),
  })
  .describe(
    "The first trial's model in a file's own units: prediction = intercept + Σ coefficient · column.",
  );

const localization = z
  .object({
    target: numbers.nullable().describe('Where it is known.'),
    agents: z.array(
      z.object({
        name: text,
        path: points.describe("The camera's."),
        estimates: z
          .array(numbers.nullable())
          .describe('One for each sampled iteration. Null where the agent was absent.'),
      }),
    ),
  })
  .describe(
    "The view from above, for a cost that localizes, such as `bearing`: the first trial's x and y.",
  );

const builtInCurves = builtInMetrics
  .filter(({ field }) => !field)
  .map(({ name, description }) => [name, curve.describe(description).optional()]);
const curves = z
  .object(Object.fromEntries(builtInCurves))
  .catchall(curve.describe("What an algorithm logged, or a plugin's metric."));

const runResult = z.object({
  label: text,
  algorithm: text,
  parameters: parameters.describe('Its sweep values, by field path.'),
  status: z.enum(RUN_STATUSES).describe('`running` appears only in live events.'),
  reason: text.optional(),
  notes: z.array(text).describe('Sentences for the summary and the report.'),
  redefined: z
    .array(text)
    .optional()
    .describe(
      'Where an earlier release stored the run: the fields that it defined in another way.',
    ),
  consensusStep: number.optional().describe('Under `compress`: γ, as given or as chosen.'),
  asynchronous: z
    .literal(true)
    .optional()
    .describe("Its samples are at times, and its `iterations` are the agents' mean count."),
  unstable: z
    .literal(true)
    .optional()
    .describe('By the theory, its step is not mean-square stable.'),
  outsideGraph: z.literal(true).optional().describe('A baseline that does not use the graph.'),
  graph: graphSummary.optional().describe("Only where a sweep makes it differ from the result's."),
  optimum: numbers.nullable().optional().describe('Likewise.'),

  iterations: numbers.describe(
    'The lists below have a value for each: a linear, finite mean over trials.',
  ),
  msd: numbers.nullable().describe('Null where there is no w°.'),
  msdBelow: number
    .optional()
    .describe(
      'Where the MSD is left out because it ends too near a fitted w°: a bound on its end.',
    ),
  centroidError: numbers.nullable().describe('Null also past the budget for vectors.'),
  disagreement: numbers.nullable(),
  elapsedSeconds: numbers,
  bytesSent: numbers,
  samplesUsed: numbers
    .optional()
    .describe(
      "The rows that one trial's gradients have read, as a mean over agents. Earlier releases did not count them.",
    ),
  bands: z
    .record(text, band.optional())
    .optional()
    .describe('Of msd, regret and discrepancy, with two or more trials.'),
  period: number
    .optional()
    .describe('The iterations after which its curves repeat. Its levels are means over a cycle.'),
  steadyState: steadyState.optional(),
  curves: (curves as z.ZodType<Record<string, Curve>>)
    .optional()
    .describe('The first release wrote none.'),
  standing: z
    .object({
      msd: numbers.nullable(),
      centroidError: numbers.nullable(),
      disagreement: numbers.nullable(),
      distanceToTruth: numbers.optional(),
      bands: z.record(text, band.optional()).optional(),
      curves: curves as z.ZodType<Record<string, Curve>>,
    })
    .optional()
    .describe(
      'Under `maxStaleness`, where some agents ran ahead: the same curves, with all agents as they stood at each of `elapsedSeconds`.',
    ),
  reached: z
    .object({
      iteration: number,
      seconds: number,
      bytes: number,
      samples: number.optional().describe('Absent if the run read no rows, or did not count them.'),
    })
    .nullable()
    .optional()
    .describe(
      'With a `target`: the first sample that meets it, or null. Absent if the run diverged or was stopped.',
    ),

  predictedMsd: numbers.optional(),
  predictedCentroidError: numbers.optional(),
  predictedDisagreement: numbers.optional(),
  noPrediction: text.optional().describe('Why there is no prediction.'),
  approximateSteadyStateMsd: number
    .optional()
    .describe("For a file: the MSD's level for small steps, from the agents' costs near w°."),
  noApproximation: text.optional().describe('Why a completed run on a file has none.'),

  regret: numbers.optional(),
  discrepancy: numbers.optional(),
  comparator: points.optional().describe('x*, a row for each agent, first trial.'),
  comparatorResidual: number
    .optional()
    .describe("The largest optimality residual of any trial's comparator."),
  totalLoss: number
    .optional()
    .describe('The losses that the agents met, summed over rounds and agents.'),
  oscillating: z.boolean().optional().describe("The iterates swing along the domain's boundary."),
  distanceToTruth: numbers
    .optional()
    .describe("Mean over agents of the distance to each one's true point."),
  localization: localization.optional(),
  model: fittedModel.optional(),

  finalIterates: points.describe(
    'A row for each agent, first trial. Empty unless the run reached its last iteration.',
  ),
  seconds: number,
  messages: number,
  bytes: number.describe("Of one trial, like `bytesSent` and a link's `bytes`."),
  wireBytes: number.describe('Of all trials together.'),
  staleness: z
    .object({ mean: number, max: number, atBound: number })
    .describe(
      'In rounds, or if asynchronous in the times that a message had been used before. `atBound` is the share of messages used at the largest age allowed.',
    ),
  lag: z
    .object({ mean: number, max: number, repeated: number })
    .optional()
    .describe('Of the feedback, in rounds. `repeated` is the share of rounds that repeat a loss.'),
  classes: z.array(text).optional().describe("A file's labels in order, for a cost on classes."),
  agents: z.array(agentResult),
  links: z.array(linkResult),
  events: z.array(runEvent),
  absences: z.array(absence).optional().describe('Under `neighbourTimeoutMs`.'),
});

const growth = z
  .object({
    label: text,
    parameters: parameters.describe('The other sweep values, which these runs share.'),
    iterations: numbers,
    regretExponent: number.nullable(),
    discrepancyExponent: number.nullable(),
    note: text.optional().describe('Why an exponent is null.'),
  })
  .describe('Slopes of log(final value) against log(T) across a sweep over `iterations`.');

export const resultSchema = z
  .object({
    formatVersion: z.literal(RESULT_FORMAT_VERSION),
    engine: z.enum(['network', 'simulator']),
    environment: z
      .object({ peergrad: text, node: text, platform: text, architecture: text })
      .describe('Equal bits are promised on one platform and architecture.'),
    plugins: z.record(text, text).describe('The digest of each plugged-in part that was used.'),
    experiment: described<Experiment>('Experiment', 'With its defaults filled in.'),
    graph: graphSummary,
    optimum: numbers.nullable(),
    model: fittedModel.optional().describe("w° in the file's own units."),
    notes: z.array(text),
    runs: z.array(runResult),
    growth: z.array(growth).optional(),
  })
  .describe('The result, as in result.json.');

export type GraphSummary = z.output<typeof graphSummary>;
export type Band = z.output<typeof band>;
export type Curve = z.output<typeof curve>;
export type SteadyState = z.output<typeof steadyState>;
export type AgentResult = z.output<typeof agentResult>;
export type LinkResult = z.output<typeof linkResult>;
export type RunEvent = z.output<typeof runEvent>;
export type Absence = z.output<typeof absence>;
export type FittedModel = z.output<typeof fittedModel>;
export type Localization = z.output<typeof localization>;
export type RunResult = z.output<typeof runResult>;
export type Growth = z.output<typeof growth>;
export type Result = z.output<typeof resultSchema>;
