import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { simulate } from '../../dist/index.js';
import { small } from '../support/experiments.js';
import { npy } from '../support/models.js';
import { cleanUp, peergrad, scratch, written } from '../support/processes.js';
import { csvOf, rowsOf } from '../support/tables.js';

afterAll(cleanUp);

const VOWELS = 'hid hId hEd hAd hYd had hOd hod hUd hud hed'.split(' ');
const rowsWith = (labels, first = 0) =>
  rowsOf(44, first).map(([a, b], r) => [a, b, labels[r % labels.length]]);
const tableOf = (labels, first) => csvOf(rowsWith(labels, first));
const filesOf = (...labels) =>
  Object.fromEntries(labels.map((own, k) => [k, tableOf(own, 50 * k)]));

function run(kind, files, data) {
  const folder = scratch();
  for (const [name, content] of Object.entries(files)) written(name, content, folder);
  const path = files.t ? 't' : '{agent}';
  const cost = { kind, l2: 0.1, l2Intercept: true };
  const experiment = small({ iterations: 8, cost, data: { kind: 'file', path, ...data } });
  return simulate(experiment, { folder, stateDir: scratch() });
}
const classesOf = async (...given) =>
  (await run('softmax', ...given)).runs[0].model.classes.map(({ label }) => label);
const signsOf = async (labels, positive) =>
  (await run('logistic', { t: tableOf(labels) }, { positive })).runs[0].model.labels;

describe.each([
  ['text', (labels) => [{ t: tableOf(labels) }]],
  ['a sorted split', (labels) => [{ t: tableOf(labels) }, { split: 'sorted' }]],
  [
    'JSON Lines',
    (labels) => [
      {
        t: rowsWith(labels)
          .map((row) => JSON.stringify(row))
          .join('\n'),
      },
    ],
  ],
  [
    'a file of labels',
    (labels) => [
      {
        t: npy(rowsOf(44)),
        y: rowsWith(labels)
          .map((row) => row[2])
          .join('\n'),
      },
      { labels: 'y' },
    ],
  ],
])('in %s', (_, given) => {
  test('the vowels are 11 classes', async () => {
    expect((await classesOf(...given(VOWELS))).join(' ')).toBe(
      'hAd had hEd hed hId hid hOd hod hUd hud hYd',
    );
  });

  test('closing zeros tell fractions apart, and not whole numbers', async () => {
    const labels = ['1.10', '1', '+1', '1.1', '1.0', '0.50', '+1.10'];
    expect(await classesOf(...given(labels))).toEqual(['0.50', '1', '1.1', '1.10']);
  });
});

test.each([
  ['JSON numbers', ([a, b, y]) => `{"a": ${a.toFixed(2)}, "b": ${b}, "y": ${y}}`],
  ['LIBSVM', ([a, b, y]) => `${y} 1:${a} 2:${b}`],
  ['decimal commas', (row) => row.join(';').replaceAll('.', ',')],
])('1.1 and 1.10 are two classes in %s', async (_, write) => {
  const t = rowsWith(['1.10', '1.1', '2.00']).map(write).join('\n');
  expect(await classesOf({ t })).toEqual(['1.1', '1.10', '2']);
});

describe('a category', () => {
  const files = (values, test = values) => {
    const rows = (all) =>
      csvOf(
        rowsOf(24).map(([a], r) => [a, all[r % all.length], 2 * a + (r % all.length)]),
        'a,k,y',
      );
    return { t: rows(values), test: rows(test) };
  };
  const fit = (given, data) => run('least-squares', given, data);

  test.each([
    [['1.1', '1.10', '1.2'], { categories: ['k'] }, ['k=1.10', 'k=1.2']],
    [['North', 'north', 'south'], { categories: ['k'] }, ['k=north', 'k=south']],
    [['hId', 'hid', 'hod'], {}, ['k=hid', 'k=hod']],
  ])('keeps %j apart', async (values, data, columns) => {
    const { model } = await fit(files(values), data);
    expect(model.coefficients.map(({ column }) => column)).toEqual(['a', ...columns]);
  });

  test('with North and north asks first', () =>
    expect(fit(files(['North', 'north']))).rejects.toThrow('categories: ["k"]'));

  test('does not take 1.10 in a test file for 1.1', async () => {
    const { notes } = await fit(files(['1.0', '1.1'], ['1', '1.10']), {
      categories: ['k'],
      test: 'test',
    });
    expect(notes.join()).toContain('No training row has "1.10"');
  });
});

test.each([
  [
    ['North', 'north', 'south', 'South'],
    ['north', 'south', 'North', 'South'],
    [9, 9, 9, 9],
  ],
  [
    ['1.1', '1.10', '1', '1.0', '2'],
    ['1', '1.1', '1.10', '2'],
    [14, 8, 7, 7],
  ],
  [
    ['a', 'A', 'b', 'C', 'd'],
    ['a', 'b', 'c', 'd'],
    [8, 7, 7, 7],
  ],
])('the split values %j go to the agents %j', async (values, agents, rows) => {
  const folder = scratch();
  written(
    't',
    csvOf(
      rowsOf(36).map((row, r) => [values[r % values.length], ...row]),
      'site,a,b,y',
    ),
    folder,
  );
  const data = { kind: 'file', path: 't', split: { column: 'site' } };
  const { runs } = await simulate(small({ topology: { kind: 'ring', agents }, data }), { folder });
  expect(runs[0].agents.map((it) => it.rows)).toEqual(rows);
});

test('long codes are not rounded together', async () => {
  const labels = ['90071992547409921', '90071992547409922'];
  expect(await classesOf({ t: tableOf(labels) }, { target: 'y' })).toEqual(labels);
});

test('classes that look alike are named in a note, and counted apart', async () => {
  const { notes, runs } = await run('softmax', { t: tableOf(['cat', 'Cat', 'cat', 'dog']) });
  expect(notes.join()).toContain('"Cat" ≠ "cat"');
  expect(runs[0].agents.map(({ classRows }) => classRows)).toEqual([
    [0, 11, 0],
    [11, 0, 0],
    [0, 11, 0],
    [0, 0, 11],
  ]);
});

describe("agents' files", () => {
  test.each([
    [['1.10'], ['1.1'], /"1.1" in 3 and "1.10" in 0, and no file has both/],
    [['cat'], ['Cat'], /"Cat" in 3 and "cat" in 0, and no file has both/],
  ])('that write %j and %j are refused', (first, last, message) =>
    expect(classesOf(filesOf(first, ['x'], ['x'], last))).rejects.toThrow(message),
  );

  test('keep labels apart that one of them tells apart, or whose case is meant', async () => {
    expect(await classesOf(filesOf(['a', 'A'], ['b'], ['B'], ['a']))).toHaveLength(4);
    expect(await classesOf(filesOf(['hid'], ['hId'], ['had'], ['hAd']))).toHaveLength(4);
  });

  test('of two classes are told the line that joins their spellings', async () => {
    const [plain, capital] = [
      ['yes', 'no'],
      ['Yes', 'No'],
    ];
    const files = filesOf(plain, capital, plain, plain);
    await expect(run('logistic', files)).rejects.toThrow('positive: ["Yes", "yes"]');
    const joined = await run('logistic', files, { positive: ['Yes', 'yes'] });
    const clean = await run('logistic', filesOf(plain, plain, plain, plain));
    expect(joined.runs[0].finalIterates).toEqual(clean.runs[0].finalIterates);
  });
});

describe('positive', () => {
  test.each([
    [['zed', 'zEd', 'mox'], 'zed', 'zed'],
    [['Yes', 'yes', 'no'], ['yes'], 'yes'],
    [['M', 'B'], 'm', 'M'],
    [['a', 'A'], undefined, 'a'],
    [['1.1', '1.10'], '1.1', '1.1'],
    [['1.10', '1.2'], 1.1, '1.10'],
    [['True', 'TRUE', 'False'], true, 'TRUE, True'],
  ])('among %j, %j names %s', async (labels, positive, named) => {
    expect((await signsOf(labels, positive)).positive).toBe(named);
  });

  test.each([
    [['Yes', 'yes', 'no'], 'yes', 'positive: ["Yes", "yes"], and otherwise positive: ["yes"]'],
    [['1.1', '1.10'], 1.1, 'could be either of the labels "1.1" and "1.10"'],
    [['hid', 'hId', 'had'], 'HID', 'could be either'],
  ])('among %j, %j is refused', (labels, positive, message) =>
    expect(signsOf(labels, positive)).rejects.toThrow(message),
  );

  test('gives a stream the signs that it gives a file', async () => {
    const iterates = async (labels, data) =>
      (await run('logistic', { t: `${tableOf(labels)}EOF\n` }, data)).runs[0].finalIterates;
    const file = { order: 'file', standardize: false };
    const wanted = await iterates(['0', '1', '0'], file);
    expect(await iterates(['zEd', 'zed', 'mox'], { ...file, positive: 'zed' })).toEqual(wanted);
    expect(await iterates(['M', 'B'], { kind: 'stream', positive: ['m'] })).toEqual(
      await iterates(['M', 'B'], { kind: 'stream', positive: 'M' }),
    );
    expect(await iterates(['zEd', 'zed', 'mox'], { kind: 'stream', positive: ['zed'] })).toEqual(
      wanted,
    );
    expect(await iterates(['B', 'M', 'B'], { kind: 'stream', positive: 'm' })).toEqual(wanted);
    const { reason } = (
      await run(
        'logistic',
        { t: `${tableOf(['zEd', 'zed', 'mox'])}EOF\n` },
        { kind: 'stream', positive: 'zed' },
      )
    ).runs[0];
    expect(reason).toContain('"zEd" was taken for "zed"');
  });
});

describe('a test label', () => {
  const scored = (training, testing) =>
    run('softmax', { t: tableOf(training), test: tableOf(testing, 100) }, { test: 'test' });

  test('matches the one training label that it nearly is', async () => {
    const [near, exact] = await Promise.all(
      [
        ['HID', '>50K.'],
        ['hid', '>50K'],
      ].map((labels) => scored(['hid', '>50K'], labels)),
    );
    expect(near.runs[0].curves).toEqual(exact.runs[0].curves);
    expect(near.notes).toContain('"HID" in test is taken for "hid".');
  });

  test.each([
    [['hid', 'hId'], 'HID', 'has the label "HID"'],
    [['1.1', '1.2'], '1.10', '"1.10" and "1.1" are told apart'],
    [['1.10', '1.2'], '1.1', '"1.1" and "1.10" are told apart'],
  ])('that is none of %j is refused', (training, label, message) =>
    expect(scored(training, [label, training[1]])).rejects.toThrow(message),
  );
});

describe('the replay of a version 1 record', () => {
  /** Records a run on the labels `then`, as that version read a file that has `now`. */
  async function replayed(then, now, kind) {
    const folder = scratch();
    const data = { kind: 'file', path: 't' };
    const experiment = small({ iterations: 4, cost: { kind, l2: 0.1, l2Intercept: true }, data });
    const out = join(folder, 'out');
    written('t', tableOf(then), folder);
    await peergrad([
      'run',
      '--simulate',
      written('e.json', JSON.stringify(experiment), folder),
      '--out',
      out,
    ]);
    for (const name of ['replay.json', 'result.json']) {
      const stored = JSON.parse(readFileSync(join(out, name), 'utf8'));
      written(name, JSON.stringify({ ...stored, formatVersion: 1 }), out);
    }
    written('t', tableOf(now), folder);
    const { stdout, stderr } = await peergrad(['replay', out]);
    return stdout + stderr;
  }

  test.each([
    ['logistic', /holds 3 labels.*"Yes".*An earlier release recorded this run/],
    ['softmax', /(holds|not what the recorded run read).*An earlier release recorded this run/],
  ])('is refused under %s where it merged labels', async (kind, refusal) => {
    expect(await replayed(['no', 'yes', 'yes'], ['no', 'yes', 'Yes'], kind)).toMatch(refusal);
  });

  test('is refused where it merged numbers that differ in their closing zeros', async () => {
    expect(await replayed(['1.1', '1.1', '2'], ['1.1', '1.10', '2'], 'softmax')).toMatch(
      /not what the recorded run read.*An earlier release recorded this run/,
    );
  });

  test('repeats a run whose labels only lost their closing zeros', async () => {
    expect(await replayed(['0.5', '1.5'], ['0.50', '1.50'], 'softmax')).toContain('bit for bit');
  });
});
