/** The API's description. Requests are validated by the experiment's own schema, not by these. */
const text = { type: 'string' };
const number = { type: 'number' };
const listOf = (items: object) => ({ type: 'array', items });
const curve = listOf(number);
const record = (properties: object, description = '') => ({
  type: 'object',
  description,
  properties,
  additionalProperties: true,
});

export const problem = {
  description: 'RFC 9457 problem details.',
  content: {
    'application/problem+json': {
      schema: record({
        type: text,
        title: text,
        status: { type: 'integer' },
        detail: text,
        field: text,
      }),
    },
  },
};

export const summary = record(
  {
    id: text,
    name: text,
    status: { ...text, enum: ['queued', 'running', 'completed', 'failed', 'cancelled'] },
    progress: { ...number, minimum: 0, maximum: 1 },
    agents: number,
    runs: number,
    detail: { ...text, description: 'What it is doing or waiting for, or why it failed.' },
    field: { ...text, description: 'Set where it failed on bad input.' },
    warnings: listOf(text),
    createdAt: { ...text, format: 'date-time' },
    finishedAt: { ...text, format: 'date-time' },
  },
  "An experiment's state.",
);
export const summaries = { ...listOf(summary), description: 'The newest first.' };

export const nodes = {
  description: 'In name order.',
  ...listOf(
    record({
      name: text,
      status: { ...text, enum: ['idle', 'busy', 'lost'] },
      ...{ address: text, version: text, platform: text, plugins: listOf(text), experiment: text },
    }),
  ),
};

const graph = record({
  ...{ agents: listOf(text), edges: listOf(listOf(text)) },
  ...{ lambda2: number, lambdaMin: number, mixingRate: number },
});
const optional = { type: ['array', 'null'], items: number };
const run = record({
  label: text,
  parameters: record({}),
  status: { ...text, enum: ['completed', 'diverged', 'failed', 'cancelled'] },
  ...{ reason: text, notes: listOf(text), iterations: curve },
  ...{ msd: optional, centroidError: optional, disagreement: optional },
  ...{
    elapsedSeconds: curve,
    bytesSent: curve,
    predictedMsd: curve,
    regret: curve,
    discrepancy: curve,
  },
  ...{
    comparator: listOf(curve),
    finalIterates: listOf(curve),
    seconds: number,
    messages: number,
    bytes: { ...number, description: 'Of one trial.' },
    wireBytes: { ...number, description: 'Of all trials together.' },
  },
  staleness: record({ mean: number, max: number }),
  ...{ agents: listOf(record({})), links: listOf(record({})), events: listOf(record({})) },
});
export const result = record(
  {
    formatVersion: { type: 'integer' },
    engine: { ...text, enum: ['network', 'simulator'] },
    ...{ experiment: record({}), graph, optimum: optional, runs: listOf(run) },
  },
  'The result, as in result.json.',
);

export const anObject = (description: string) => record({}, description);
export const byId = record({ id: text });
export const query = record;

/** A response that is not JSON. */
export const served = (description: string, ...types: string[]) => ({
  description,
  content: Object.fromEntries(
    types.map((type) => [type, { schema: type === 'application/json' ? record({}) : text }]),
  ),
});

export const SMALL_EXPERIMENT = {
  iterations: 500,
  topology: { kind: 'ring', agents: 2 },
  cost: { kind: 'least-squares' },
  data: { kind: 'linear-model', dimension: 3 },
  algorithms: [{ name: 'diffusion', stepSize: 0.02 }],
};

/** Without an example, `/docs` makes up a body that is refused. */
export const takesYamlOrJson = (body: object, example: object) => ({
  body: { ...body, examples: [example] },
  consumes: ['application/json', 'application/yaml'],
});
