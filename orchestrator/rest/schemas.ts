/** The API's description, from the schemas that give the code its types. */
import { z } from 'zod';
import type { Catalogue } from '../../core/catalogue.js';
import { changeSchema, disturbanceSchema } from '../../core/network/schema.js';
import { networkSchema } from '../../core/network/schema.js';
import { experimentSchema } from '../../core/experiment/schema.js';
import { resultSchema } from '../../core/result.js';
import * as status from '../../core/status.js';
import { predictionSchema } from '../../core/theory/types.js';

const COMPONENTS = {
  Disturbance: disturbanceSchema,
  Example: status.example,
  ExperimentSummary: status.experimentSummary,
  ListedFile: status.listedFile,
  Network: networkSchema,
  NetworkChange: changeSchema,
  NodeSummary: status.nodeSummary,
  Prediction: predictionSchema,
  ProblemDetails: status.problemDetails,
  Result: resultSchema,
  Source: status.source,
  ValidationReport: status.validationReport,
};

type Component = keyof typeof COMPONENTS | 'Experiment';

const refTo = (name: Component) => ({ $ref: `#/components/schemas/${name}` });

/** As an input, so that a client allows the fields that a later release adds. */
export function jsonSchemaOf(schema: z.ZodType) {
  const { $schema, ...rest } = z.toJSONSchema(schema, {
    io: 'input',
    override({ jsonSchema: own }) {
      if (!own.component) return;
      Object.assign(own, refTo(own.component as Component));
      for (const key of ['component', 'type', 'properties', 'additionalProperties'])
        delete own[key];
    },
  });
  return rest;
}

export const componentsOf = (catalogue: Catalogue): Record<string, object> =>
  Object.fromEntries(
    Object.entries({ Experiment: experimentSchema(catalogue), ...COMPONENTS }).map(
      ([name, schema]) => [name, jsonSchemaOf(schema)],
    ),
  );

const inJson = (description: string, schema: object, type = 'application/json') => ({
  description,
  content: { [type]: { schema } },
});

/** These four are responses. */
export const one = (name: Component, description: string) => inJson(description, refTo(name));
export const many = (name: Component, description: string) =>
  inJson(description, { type: 'array', items: refTo(name) });
export const anObject = (description: string) =>
  inJson(description, { type: 'object', additionalProperties: true });
export const served = (description: string, ...types: string[]) => ({
  description,
  content: Object.fromEntries(
    types.map((type) => [
      type,
      type === 'application/json' ? anObject('').content[type] : { schema: { type: 'string' } },
    ]),
  ),
});

const problem = inJson('What went wrong.', refTo('ProblemDetails'), 'application/problem+json');

interface Takes {
  query?: z.ZodType;
  body?: object;
  status?: number;
}

/** A route's options. One with no response answers 204. */
export function operation(
  operationId: string,
  summary: string,
  response?: object,
  takes: Takes = {},
) {
  const { query, body, status = response ? 200 : 204 } = takes;
  return {
    schema: {
      ...{ operationId, summary, ...(body && { body }) },
      ...(query && { querystring: query }),
      response: { [status]: response ?? { type: 'null', description: 'Done.' }, default: problem },
    },
  };
}

export const SMALL_EXPERIMENT = {
  iterations: 500,
  topology: { kind: 'ring', agents: 2 },
  cost: { kind: 'least-squares' },
  data: { kind: 'linear-model', dimension: 3 },
  algorithms: [{ name: 'diffusion', stepSize: 0.02 }],
};

/** Without an example, `/docs` makes up a body that is refused. */
export function yamlOrJson(name: Component, example: object) {
  const text = { schema: { allOf: [refTo(name)], examples: [example] } };
  return { content: { 'application/json': text, 'application/yaml': text } };
}

const form = z.object({
  experiment: z.file().describe('Its YAML or JSON.'),
  file: z
    .array(z.file())
    .optional()
    .describe('The graph, position, weight and delay files that it names.'),
});

export const experimentBody = {
  content: {
    ...yamlOrJson('Experiment', SMALL_EXPERIMENT).content,
    'multipart/form-data': { schema: jsonSchemaOf(form) },
  },
};
