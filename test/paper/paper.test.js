// What `peergrad report` writes, through Debian's TeX Live and Poppler.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { named, online, small } from '../support/experiments.js';
import { cleanUp, peergrad, root, scratch, written } from '../support/processes.js';

afterAll(cleanUp);

const HOSTILE = ['[a]_b & 50% #1 $x^2$ {~}', '\\input{absent} μ≤é -- "字"'];
const ALL = ['--format', 'pdf,pgfplots,latex'];
const tool = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8' });
const textOf = (folder, file) => tool(folder, 'pdftotext', '-raw', file, '-');
const widthOf = (folder, file) =>
  Number(/Page size: +([\d.]+)/.exec(tool(folder, 'pdfinfo', file))[1]);

/** Gives the text of the pages. No box may be too full. */
function compiled(folder, file) {
  const log = tool(
    folder,
    'pdflatex',
    '-interaction=nonstopmode',
    '-halt-on-error',
    '-no-shell-escape',
    '-jobname=compiled',
    file,
  );
  expect(log).not.toMatch(/Overfull|Missing character/);
  return textOf(folder, 'compiled.pdf');
}

const inPaper = (folder, ...names) => beside('pgfplots,booktabs', folder, names);

function beside(packages, folder, names) {
  const body = names.map(
    (name) => `\\begin{figure}[h]\\centering\\fbox{\\input{${name}}}\\caption{After}\\end{figure}`,
  );
  const text = `\\documentclass{article}\\usepackage{${packages}}\\textwidth=560pt\\oddsidemargin=-50pt\\begin{document}${body.join('\n')}The end.\\end{document}`;
  written('paper.tex', text, folder);
  return compiled(folder, 'paper.tex');
}

async function resultOf(experiment) {
  const out = scratch();
  await peergrad([
    'run',
    written('it.json', JSON.stringify(experiment)),
    '--simulate',
    '--out',
    out,
  ]);
  return out;
}

let swept;
beforeAll(async () => {
  const algorithms = [
    ...named(['diging', 'centralized'], 1),
    ...HOSTILE.map((label) => ({ name: 'dgd', label, stepSize: 1 })),
  ];
  const sweep = { 'algorithms.*.stepSize': [0.01, 0.05, 30], seed: [1, 2, 3] };
  swept = await resultOf(
    small({
      iterations: 60,
      algorithms,
      sweep,
      evaluate: { points: 5 },
      target: { curve: 'msd', below: 1 },
    }),
  );
});

test('a sweep gives its curves, its outcome and a table, in which labels stay text', async () => {
  const before = readFileSync(join(swept, 'result.json'));
  const { stderr } = await peergrad(['report', swept, ...ALL]);
  expect(stderr).toMatch(/font of msd.pdf lacks 字/);
  expect(readFileSync(join(swept, 'result.json')).equals(before)).toBe(true);
  for (const file of ['msd.pdf', 'sweep-msd.pdf']) {
    const text = textOf(swept, file).replace(/\s+/g, ' ');
    for (const part of ['DIGing', 'MSD (dB)', HOSTILE[0], '\\input{absent} μ≤é'])
      expect(text).toContain(part);
    expect(tool(swept, 'pdffonts', file).trim().split('\n').slice(2)).toEqual([
      expect.stringMatching(/TrueType.* yes +yes +yes/),
    ]);
    expect(tool(swept, 'pdfimages', '-list', file).trim().split('\n')).toHaveLength(2);
  }
  const text = inPaper(swept, 'msd', 'sweep-msd', 'table').replace(/\s+/g, '');
  for (const part of [
    'DIGing',
    'Stepsize',
    'b&50%#1$x',
    '\\input{absent}',
    '[U+5B57]',
    'diverged',
    'Theend.',
  ])
    expect(text).toContain(part);
});

test('each TeX file also compiles alone, and the table has the means over seeds', async () => {
  const out = scratch();
  await peergrad([
    'report',
    swept,
    ...ALL,
    '--runs',
    'Centralized,diging',
    '--where',
    'stepSize=0.05',
    '--out',
    out,
  ]);
  expect(compiled(out, 'msd.tex')).toContain('exact prediction');
  const { runs } = JSON.parse(readFileSync(join(swept, 'result.json'), 'utf8'));
  const own = runs.filter(
    (run) => run.label === 'diging' && run.parameters['algorithms.*.stepSize'] === 0.05,
  );
  const level = 10 * Math.log10(own.reduce((sum, { msd }) => sum + msd.at(-1), 0) / 3);
  expect(compiled(out, 'table.tex')).toMatch(
    new RegExp(`Centralized[^]*DIGing −${(-level).toFixed(1)} \\[`),
  );
  expect(readFileSync(join(out, 'msd.tex'), 'utf8')).toContain(
    `(60, ${Number(level.toPrecision(7))})`,
  );
  expect(existsSync(join(out, 'sweep-msd.pdf'))).toBe(false);
});

test('the curve, the axes, their limits and the width can be chosen', async () => {
  const out = scratch();
  const axes = [
    '--x',
    'bytes',
    '--x-scale',
    'log',
    '--y-scale',
    'log',
    '--x-limits',
    '1000,20000',
    '--y-limits',
    '0.001,10',
  ];
  await peergrad([
    'report',
    swept,
    ...ALL,
    '--curve',
    'suboptimality',
    '--runs',
    'diging',
    ...axes,
    '--width',
    '8cm',
    '--name',
    'gap',
    '--out',
    out,
  ]);
  expect(widthOf(out, 'gap.pdf')).toBeCloseTo((8 / 2.54) * 72, 1);
  expect(textOf(out, 'gap.pdf')).toMatch(/Suboptimality[^]*Bytes sent|Bytes sent[^]*Suboptimality/);
  expect(readFileSync(join(out, 'gap.tex'), 'utf8')).toMatch(
    /xmode=log, xmin=1000, xmax=20000[^]*ymode=log, ymin=0.001, ymax=10,/,
  );
  expect(inPaper(out, 'gap', 'gap-table')).toContain('Suboptimality');
  await peergrad([
    'report',
    swept,
    '--format',
    'pdf',
    '--x',
    'stepSize',
    '--no-theory',
    '--out',
    out,
  ]);
  expect([
    textOf(out, 'sweep-msd.pdf').includes('prediction'),
    existsSync(join(out, 'msd.pdf')),
  ]).toEqual([false, false]);
});

test.each(['standalone', 'docmute'])('a figure and a table go in beside %s', async (name) => {
  const out = scratch();
  await peergrad(['report', swept, ...ALL, '--runs', 'diging', '--out', out]);
  const text = beside(`${name},pgfplots,booktabs`, out, ['sweep-msd', 'table']);
  expect(text).toMatch(/Step size[^]*Method[^]*The end/);
});

test.each([
  ['linear', [0.857, 0.883], '0.86 0.865 0.87 0.875 0.88'],
  ['log', [0.857, 0.883], '0.86 0.865 0.87 0.875 0.88'],
  ['log', [0.69312, 0.69316], '0.69312 0.69313 0.69314 0.69315 0.69316'],
  ['linear', [1000.0001, 1000.0005], '1000.0001 1000.0002 1000.0003 1000.0004 1000.0005'],
])('a %s axis over %j compiles, with labels that differ', async (scale, limits, labels) => {
  const out = scratch();
  const axis = ['--y-scale', scale, '--y-limits', String(limits)];
  const result = JSON.parse(readFileSync(join(swept, 'result.json'), 'utf8'));
  for (const run of result.runs) run.msd = run.iterations.map((it) => limits[it % 2]);
  written('result.json', JSON.stringify(result), out);
  await peergrad(['report', out, ...ALL, ...axis, '--runs', 'diging', '--where', 'stepSize=0.01']);
  for (const text of [compiled(out, 'msd.tex'), textOf(out, 'msd.pdf')])
    expect(text.replace(/\s+/g, ' ')).toContain(labels);
});

test('regret against the horizon, and a sweep over names, compile too', async () => {
  const regret = await resultOf(
    online({ algorithms: [{ name: 'saddle-point' }], sweep: { iterations: [50, 200] } }),
  );
  await peergrad(['report', regret, ...ALL]);
  expect(inPaper(regret, 'regret', 'sweep-regret', 'table')).toContain('theorem: slope');
  const graphs = await resultOf(small({ sweep: { 'topology.kind': ['ring', 'star'] } }));
  await peergrad(['report', graphs, ...ALL]);
  expect(inPaper(graphs, 'sweep-msd')).toMatch(/ring\s+star/);
});

test('a result of release 0.1.0 is drawn again', async () => {
  const folder = scratch();
  cpSync(join(root, 'test/fixtures/version-1/output'), folder, { recursive: true });
  await peergrad(['report', folder, '--format', 'html,pdf,pgfplots,latex']);
  expect(inPaper(folder, 'regret', 'table')).toContain('Regret');
  expect(readFileSync(join(folder, 'report.html'), 'utf8')).toContain('<svg');
});

test.each([
  [['--format', 'png'], /some of html, pdf/],
  [['--curve', 'loss'], /--curve is for --format/],
  [[...ALL, '--x-limits', '100,200'], /no value lies within --x-limits/],
  [[...ALL, '--where', 'stepSize=30', '--x', 'stepSize'], /no such axis/],
  [[...ALL, '--curve', 'los'], /no such curve.*"loss"/],
  [[...ALL, '--runs', 'digging'], /no such label.*"diging"/],
  [[...ALL, '--where', 'stepSize=7'], /no such value. There are 0.01, 0.05, 30/],
  [[...ALL, '--where', 'batch=1'], /no such swept field/],
  [[...ALL, '--x', 'time'], /no such axis/],
  [[...ALL, '--x', 'seconds'], /these runs took no time/],
  [[...ALL, '--y-scale', 'log', '--y-limits', '-30,0'], /must be above 0/],
  [[...ALL, '--y-limits', '5'], /the lower and the upper end/],
  [[...ALL, '--width', '8'], /in cm, mm, in or pt/],
  [[...ALL, '--name', '../up'], /a name with no folder/],
  [[...ALL, '--font', 'absent.ttf'], /--font absent.ttf/],
])('%j is refused', async (args, reason) => {
  const { status, stderr } = await peergrad(['report', swept, ...args]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(reason)]);
});
