// Small files that are easy to misread. Their README explains expected.json.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { simulate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { root } from '../support/processes.js';

const folder = join(root, 'test/fixtures/inputs');
const cases = Object.entries(JSON.parse(readFileSync(join(folder, 'expected.json'))));

/** The files that are asked about, and which of the lines in the question gives the right value. */
const ANSWERS = {
  'short-header.csv': 'header: false',
  'mixed-category.csv': 'categories:',
  'comma-pairs.csv': 'format: "libsvm"',
  'base-0.svm': 'files:',
  'bore.csv': 'numeric:',
};
/** Formats that are refused by their name. */
const FOREIGN = ['table.mat', 'ucinet.dl', 'ring.g6'];

function experimentOf(path, { as, cost, data, topology }, more = {}) {
  const two = { kind: 'path', agents: 2 };
  const fields = {
    table: { topology: two, data: { kind: 'file', path, ...data, ...more }, ...(cost && { cost }) },
    graph: { topology: { kind: 'file', path, ...more } },
    positions: { topology: { kind: 'geometric', positions: path, ...topology, ...more } },
    delays: { topology: two, network: { delay: { kind: 'file', path, ...more } } },
  };
  return small({ iterations: 5, ...fields[as] });
}

function check(result, { rows, model, columns, classes, agents, edges, ms, mustNote }) {
  const [run] = result.runs;
  if (rows) expect(run.agents.reduce((sum, it) => sum + it.rows, 0)).toBe(rows);
  if (model) {
    const { coefficients, intercept } = result.model;
    const found = [...coefficients.map(({ value }) => value), intercept];
    expect(found).toEqual(model.map((value) => expect.closeTo(value, 6)));
  }
  if (columns) expect(result.model.coefficients.map(({ column }) => column)).toEqual(columns);
  if (classes) expect(result.model.classes).toHaveLength(classes);
  if (agents)
    expect([result.graph.agents.length, result.graph.edges.length]).toEqual([agents, edges]);
  if (ms) expect(run.links.map(({ askedMs }) => askedMs)).toEqual([ms, ms]);
  if (mustNote) expect(result.notes.join()).toContain(mustNote);
  expect(run.status).toBe('completed');
}

test.each(cases)('%s', async (path, expected) => {
  const run = (more) => simulate(experimentOf(path, expected, more), { folder });
  const { mustRefuse, mayRefuse } = expected;
  if (mustRefuse || FOREIGN.includes(path))
    return expect(run()).rejects.toThrow(mustRefuse ?? mayRefuse);
  if (!ANSWERS[path]) return check(await run(), expected);

  const { message } = await run().catch((error) => error);
  expect(message).toContain(mayRefuse);
  const lines = [...message.matchAll(/`(.*?)`/g)].map(([, line]) => line);
  check(await run(parse(lines.find((line) => line.startsWith(ANSWERS[path])))), expected);
});
