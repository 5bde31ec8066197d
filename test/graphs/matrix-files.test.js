import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { afterAll, describe, expect, test } from 'vitest';
import { InputError } from '../../core/errors.js';
import { inlineFiles } from '../../formats/experiment-file.js';
import { simulate } from '../../dist/index.js';
import { settingName } from '../../report/names.js';
import { small } from '../support/experiments.js';
import { npy } from '../support/models.js';
import { build, seeded } from './helpers.js';

const folder = mkdtempSync(join(tmpdir(), 'peergrad-'));
afterAll(() => rmSync(folder, { recursive: true }));

const path = 'm.dat';
async function inline(contents, input) {
  writeFileSync(join(folder, path), contents);
  const found = await inlineFiles(input, folder);
  return { ...found.input, notes: found.notes.join(' ') };
}
const rowsOf = (text) => text.split('; ').map((row) => row.split(' ').map(Number));
const lines = (rows, gap = ',') => rows.map((row) => row.join(gap)).join('\n');
const npz = (arrays) =>
  zipSync(Object.fromEntries(Object.entries(arrays).map(([name, it]) => [`${name}.npy`, it])));

describe('an array as a graph', () => {
  const edgesOf = async (contents, settings) => {
    const { topology } = await inline(contents, { topology: { kind: 'file', path, ...settings } });
    return topology.edges.map((edge) => edge.join('-')).join(' ');
  };
  const adjacency = rowsOf('0 1 0 0; 1 0 1 0; 0 1 0 1; 0 0 1 0');

  test('two rows of three whole numbers are three edges', async () => {
    expect(await edgesOf(npy(rowsOf('0 1 2; 1 2 0')))).toBe('0-1 0-2 1-2');
    expect(await edgesOf(npy(rowsOf('0 1 0.5; 1 2 0.5')))).toBe('0-1 1-2');
  });

  test.each(
    Object.entries({
      doubles: npy(adjacency),
      bytes: npy(adjacency, '|u1'),
      gzip: gzipSync(npy(adjacency)),
      'the one matrix of an archive': npz({ a: npy(adjacency), degrees: npy([1, 2, 2, 1]) }),
      'a row for each edge': npy(rowsOf('0 1; 1 2; 2 3')),
      'weighted edges': npy(rowsOf('0 1 .5; 1 2 2; 2 3 1; 0 3 0')),
      'a column for each edge': npy(rowsOf('0 1 2 1; 1 2 3 0')),
      JSON: JSON.stringify(adjacency),
    }),
  )('is read from %s', async (_, contents) => expect(await edgesOf(contents)).toBe('0-1 1-2 2-3'));

  test.each([false, true])('sends from the row to the column (Fortran: %s)', async (fortran) => {
    const cycle = npy(rowsOf('0 1 0; 0 0 1; 1 0 0'), '<f8', { fortran });
    expect(await edgesOf(cycle, { directed: true })).toBe('0-1 1-2 2-0');
  });

  test.each([
    [npy([0, 1]), /shape \(2\) needs two axes/],
    [npy(rowsOf('.1 .2; .3 .4; .5 .6')), /3 × 2 is neither a square matrix, nor edges/],
    [npy(rowsOf('0 1 0 0; 1 0 NaN 0; 0 1 0 1; 0 0 1 0')), /\[1, 2\] is NaN/],
    [npy([[0]], '<f8', { shape: [9000, 9000] }), /too large.*mmwrite/],
    [npz({ a: npy(adjacency), w: npy(adjacency) }), /one matrix, and has "a", "w".*np\.save/],
    ['[[0, 1], [1]]', /all of one length/],
  ])('is refused (%#)', (contents, message) => expect(edgesOf(contents)).rejects.toThrow(message));
});

test('positions and delays may be arrays', async () => {
  const { topology, network } = await inline(npy(rowsOf('0 1; 2.5 0')), {
    topology: { kind: 'geometric', radius: 1, positions: path },
    network: { delay: { kind: 'file', path } },
  });
  expect(topology.positions).toEqual({ 0: [0, 1], 1: [2.5, 0] });
  expect(network.delay.ms).toEqual(rowsOf('0 1; 2.5 0'));
});

describe('weights from a file', () => {
  const topology = { kind: 'path', agents: ['c', 'a', 'b'] };
  const matrix = rowsOf('.75 .25 0; .25 .25 .5; 0 .5 .5');
  const graphOf = async (contents) => {
    const { weights, notes } = await inline(contents, { weights: path });
    return { ...(await build(topology, weights)), notes };
  };

  test.each(
    Object.entries({
      '.npy': npy(matrix),
      '.npz': npz({ w: npy(matrix) }),
      JSON: JSON.stringify(matrix),
      CSV: lines(matrix),
      text: `# W\r\n${lines(matrix, ' ')}`,
      'decimal commas': lines(matrix, ';').replaceAll('.', ','),
      pandas: `,0,1,2\n${lines(matrix.map((row, k) => [k, ...row]))}`,
      R: `"V1","V2","V3"\n${lines(matrix)}`,
      'labels in another order': ',a,b,c\nb,.5,.5,0\nc,.25,0,.75\na,.25,.5,.25',
      'Matrix Market':
        '%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n1 1 .75\n2 1 .25\n2 2 .25\n3 2 .5\n3 3 .5',
      "a solver's zeros": lines(matrix.map((row) => row.map((it) => it || 3e-17))),
    }),
  )('in %s are those of the same list', async (_, contents) => {
    expect(await graphOf(contents)).toEqual({ ...(await build(topology, matrix)), notes: '' });
  });

  test.each([
    [npy(rowsOf(`${2 / 3} ${1 / 3} 0; ${1 / 3} ${1 / 3} ${1 / 3}; 0 ${1 / 3} ${2 / 3}`), '<f4')],
    ['.6667 .3333 0\n.3333 .3333 .3333\n0 .3333 .6667'],
    ['.66666667 .33333334 -2e-8\n.33333331 .33333333 .33333333\n1e-8 .33333333 .66666667'],
  ])('may be rounded (%#)', async (contents) => {
    const { mixingRate, notes } = await graphOf(contents);
    expect(mixingRate).toBeCloseTo(2 / 3, 3);
    expect(notes).toMatch(/Moved its entries by at most/);
  });

  test.each([
    ['.5 .5\n.5 .5', /m\.dat has 2 rows, but the graph has 3 agents/],
    ['.67 .33 0\n.33 .33 .33\n0 .33 .67', /in m\.dat, agent a's row sums to 0\.99/],
    ['.5 .25 .25\n.25 .5 .25\n.25 .25 .5', /no edge joins agents c and b/],
    ['.5 .5 0\n.25 .5 .25\n0 .25 .75', /must be symmetric/],
    [`a,b,d\n${lines(matrix)}`, /no row for agent c\. Its labels are a, b, d/],
    ['from,to,weight\nc,a,.25\na,b,.5', /not a square matrix/],
    [npy(matrix.slice(1)), /2 × 3 is not square/],
  ])('are refused (%#)', (contents, message) => expect(graphOf(contents)).rejects.toThrow(message));

  test('are swept and set, and a run is named by its file', async () => {
    writeFileSync(join(folder, 'w.npy'), npy(matrix));
    const experiment = small({ topology });
    const listed = await simulate({ ...experiment, weights: matrix });
    const set = await simulate(experiment, { folder, set: ['weights=w.npy'] });
    const sweep = { weights: ['metropolis', 'w.npy'] };
    const { runs } = await simulate({ ...experiment, sweep }, { folder });
    expect(settingName(runs.at(-1).parameters)).toBe('weights=w.npy');
    for (const run of [set.runs.at(-1), runs.at(-1)])
      expect(run.finalIterates).toEqual(listed.runs.at(-1).finalIterates);
    expect(runs[0].finalIterates).not.toEqual(listed.runs[0].finalIterates);
  });

  test('a mistyped rule is no path', async () => {
    await expect(simulate(small({ weights: 'max_degree' }))).rejects.toThrow(/mean "max-degree"/);
  });
});

test('a damaged matrix gives a result or an InputError, wherever it is named', async () => {
  const matrix = rowsOf('.5 .5 0; .5 0 .5; 0 .5 .5');
  const market = `%%MatrixMarket matrix array real general\n3 3\n${matrix.flat().join('\n')}`;
  const labelled = `,s,a,b,c\n${lines(matrix.map((row, k) => [k, 'abc'[k], ...row]))}`;
  const files = [npy(matrix), JSON.stringify(matrix), market, labelled].map((it) =>
    Buffer.from(it),
  );
  const inputs = [
    { weights: path },
    { topology: { kind: 'file', path } },
    { topology: { kind: 'geometric', radius: 1, positions: path } },
    { network: { delay: { kind: 'file', path } } },
  ];
  const junk = fc.string({ unit: fc.constantFrom(...'[](),:\n -0129e'), maxLength: 3 });
  const check = async (file, input, place, cut, added) => {
    const at = place % file.length;
    const damaged = Buffer.concat([
      file.subarray(0, at),
      Buffer.from(added),
      file.subarray(at + cut),
    ]);
    const outcome = await inline(damaged, input).catch((error) => error);
    if (outcome instanceof Error) expect(outcome).toBeInstanceOf(InputError);
    else expect(JSON.parse(JSON.stringify(outcome))).toEqual(outcome);
  };
  const choices = [
    fc.constantFrom(...files),
    fc.constantFrom(...inputs),
    fc.nat(),
    fc.nat(4),
    junk,
  ];
  await fc.assert(fc.asyncProperty(...choices, check), seeded(600));
});

test.each([
  [npy(rowsOf('0 3 6 9; 1 0 2 1')), 'a row for each agent'],
  ['{"a": [0, 0], "b": [3, 0]}', 'it is a JSON object'],
])('positions %# are refused for their layout', (contents, message) => {
  const topology = { kind: 'geometric', positions: path, radius: 4 };
  return expect(inline(contents, { topology })).rejects.toThrow(message);
});
