import { afterAll, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { cleanUp, written } from '../support/processes.js';

afterAll(cleanUp);

test('denseSums gives a LIBSVM table of over 10,000 features the bits of the same table in CSV', async () => {
  const rows = Array.from({ length: 12 }, (_, r) =>
    Array.from({ length: 10_002 }, (_, i) => ((r + i) % 3 === 0 ? Math.sin(7 * r + i + 1) : 0)),
  );
  const csv = rows.map((row, r) => [...row, Math.cos(r)].join());
  const pairs = (row) => row.flatMap((value, i) => (value ? `${i + 1}:${value}` : []));
  const libsvm = rows.map((row, r) => [Math.cos(r), ...pairs(row)].join(' '));
  const iteratesOn = async (name, lines, settings) => {
    const data = { kind: 'file', path: written(name, lines.join('\n')), ...settings };
    const topology = { kind: 'path', agents: 2 };
    const algorithms = [{ name: 'diffusion', stepSize: 1e-5 }];
    const experiment = small({ topology, data, algorithms, iterations: 5, optimum: 'never' });
    return (await simulate(experiment)).runs[0].finalIterates;
  };
  const wanted = await iteratesOn('t.csv', csv);
  expect(wanted[0]).toHaveLength(10_003);
  expect(await iteratesOn('t.svm', libsvm, { denseSums: true })).toEqual(wanted);
  expect(await iteratesOn('t.svm', libsvm)).not.toEqual(wanted);
});
