// What HTTP clients and OpenAPI tools expect of a server.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv/dist/2020.js';
import openapiTs, { astToString } from 'openapi-typescript';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Cluster } from '../support/cluster.js';
import { online, small } from '../support/experiments.js';
import { blobs } from '../support/models.js';
import { cleanUp, launch, root, scratch, written } from '../support/processes.js';
import { csvOf } from '../support/tables.js';

let cluster, api;
const data = scratch();
beforeAll(async () => {
  cluster = await Cluster.start(0, { orchestratorArgs: ['--data-dir', data] });
  api = await cluster.get('/openapi.json');
});
afterAll(cleanUp);

async function curl(path, ...args) {
  const headers = ['-H', `Authorization: Bearer ${cluster.token}`];
  const all = [
    '-sS',
    '--noproxy',
    '*',
    '--fail-with-body',
    ...headers,
    ...args,
    cluster.url + path,
  ];
  const { stdout, stderr } = await launch('curl', all).ended;
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

test('an offer of an upgrade is declined, and a call without a body takes any type', async () => {
  const upgrade = ['-H', 'Connection: Upgrade', '-H', 'Upgrade: websocket'];
  expect((await curl('/healthz', ...upgrade)).status).toBe('ok');
  const file = `@${written('it.json', small())}`;
  const json = ['-H', 'Content-Type: application/json', '--data-binary', file];
  for (const body of [json, ['-F', `experiment=${file}`]]) {
    const { id } = await curl('/api/experiments', '--http2', ...body);
    expect((await curl(`/api/experiments/${id}/cancel`, '--http2', '-d', '')).status).toBe(
      'cancelled',
    );
  }
});

test('a body that is not UTF-8 is refused, and one with a byte-order mark is read', async () => {
  const text = JSON.stringify(small({ name: 'Zürich' }));
  const form = new FormData();
  form.append('experiment', new Blob([Buffer.from(text, 'latin1')]));
  for (const body of [Buffer.from(text, 'latin1'), Buffer.from(`\ufeff${text}`, 'utf16le'), form])
    await expect(cluster.submit(body)).rejects.toThrow(/400.*not UTF-8/);
  const asField = (encoding) =>
    fetch(`${cluster.url}/api/validate`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${cluster.token}`,
        'content-type': 'multipart/form-data; boundary=b',
      },
      body: Buffer.from(
        `--b\r\nContent-Disposition: form-data; name="experiment"\r\n\r\n${text}\r\n--b--\r\n`,
        encoding,
      ),
    }).then((it) => it.json());
  expect((await asField('latin1')).detail).toContain('not UTF-8');
  expect((await asField('utf8')).experiment.name).toBe('Zürich');
  const { name } = await cluster.call('POST', '/api/experiments', Buffer.from(`\ufeff${text}`));
  expect(name).toBe('Zürich');
});

test('a quiet event stream sends its headers at once, and then comments', async () => {
  const id = await cluster.submit(small());
  const { headers, body } = await cluster.fetch(`/api/experiments/${id}/events?only=result`);
  expect(headers.get('x-accel-buffering')).toBe('no');
  let text = '';
  for await (const part of body.pipeThrough(new TextDecoderStream()))
    if ((text += part).split('\n\n').length > 2) break;
  expect(text).toMatch(/^(:.*\n\n){2}$/);
});

const operations = () => Object.values(api.paths).flatMap(Object.values);

test('the description is valid OpenAPI 3.1, its schemas are JSON Schema 2020-12, and each call has an id', async () => {
  expect(await new Validator().validate(structuredClone(api))).toEqual({ valid: true });
  const ajv = new Ajv();
  const inline = operations()
    .flatMap(({ requestBody, responses, parameters = [] }) => [
      ...[requestBody, ...Object.values(responses)].flatMap((it) =>
        Object.values(it?.content ?? {}),
      ),
      ...parameters,
    ])
    .map(({ schema }) => schema);
  for (const schema of [...Object.values(api.components.schemas), ...inline])
    expect(ajv.validateSchema(schema) || ajv.errors).toBe(true);
  const ids = new Set(operations().map(({ operationId }) => operationId));
  expect([ids.size, ids.has(undefined)]).toEqual([operations().length, false]);
});

test('answers fit their schemas, with no field left out of them', async () => {
  const closed = JSON.parse(JSON.stringify(api.components), (_, it) =>
    it?.type === 'object' && it.properties ? { additionalProperties: false, ...it } : it,
  );
  const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(
    { components: closed },
    'api',
  );
  const fits = (name, value) =>
    expect(ajv.validate(`api#/components/schemas/${name}`, value) || ajv.errors, name).toBe(true);
  written('trees.csv', csvOf(blobs(80, 3, ['ash', 'elm', 'oak']), 'a,b,c,kind'), data);
  const network = {
    computeMs: 1,
    partitions: [{ atMs: 10, forMs: 40, agents: [1] }],
    changes: [{ atMs: 5, loss: 0.1 }],
  };
  const feedbackDelay = { kind: 'uniform', max: 2 };
  const experiments = [
    small({
      trials: 3,
      iterations: 2000,
      target: { curve: 'msd', below: 0.1 },
      sweep: { 'topology.agents': [3, 4] },
    }),
    small({ network, algorithms: [{ name: 'diffusion', stepSize: 0.05, neighbourTimeoutMs: 10 }] }),
    small({
      algorithms: [
        { name: 'diffusion', stepSize: 0.05, compress: { kind: 'top-k', k: 1 } },
        { name: 'centralized', stepSize: 9 },
      ],
    }),
    small({
      cost: { kind: 'softmax', l2: 0.1 },
      data: { kind: 'file', path: 'trees.csv', holdout: 0.2 },
    }),
    online({
      cost: { kind: 'bearing' },
      data: { kind: 'uav' },
      algorithms: [{ name: 'saddle-point', feedbackDelay }],
      sweep: { iterations: [50, 100, 200] },
    }),
  ];
  for (const experiment of experiments) {
    const id = await cluster.simulate(experiment);
    fits('Result', await cluster.result(id));
    fits('ExperimentSummary', await cluster.until(id));
    fits('ValidationReport', await cluster.call('POST', '/api/validate', experiment));
    fits('Prediction', await cluster.call('POST', '/api/predict?targetDb=-10', experiment));
  }
});

test('a client that is generated from it type-checks, and runs an experiment', async () => {
  const folder = scratch();
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  written('package.json', { type: 'module' }, folder);
  written('api.ts', astToString(await openapiTs(api, { defaultNonNullable: false })), folder);
  const program = `
import createClient from 'openapi-fetch';
import type { paths } from './api.js';
const client = createClient<paths>(${JSON.stringify({ baseUrl: cluster.url, headers: { authorization: `Bearer ${cluster.token}` } })});
const params = { query: { simulate: true } };
const { data } = await client.POST('/api/experiments', { params, body: ${JSON.stringify(small())} });
const path = { id: data!.id };
await client.GET('/api/experiments/{id}/events', { params: { path }, parseAs: 'text' });
const { runs, experiment } = (await client.GET('/api/experiments/{id}/result', { params: { path } })).data!;
const numbers: number[] = [experiment.iterations!, runs[0].iterations.length, runs[0].links[0].messages];
console.log(JSON.stringify(numbers));
// @ts-expect-error The types know that there is no such field.
void runs[0].nothing;`;
  written('main.ts', program, folder);
  const node = (...args) => launch(process.execPath, args, { cwd: folder }).ended;
  const options = ['--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2022'];
  expect((await node('node_modules/typescript/bin/tsc', ...options, 'main.ts')).stdout).toBe('');
  expect((await node('main.js')).stdout).toBe('[100,101,100]\n');
});
