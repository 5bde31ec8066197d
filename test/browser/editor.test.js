import { expect, test } from 'vitest';
import { small } from '../support/experiments.js';
import { written } from '../support/processes.js';
import { dashboardSuite } from './suite.js';

dashboardSuite(0);

const MINE = `# My own words
iterations: 50
topology: { kind: ring, agents: 4 }
cost: { kind: least-squares }
data: { kind: linear-model, dimension: 2 }
algorithms:
  - name: diffusion
    stepSize: 0.05`;

const lineOf = (text, part) => text.slice(0, text.indexOf(part)).split('\n').length;
const marked = async (t, kind) =>
  (await t.page.locator(`.cm-lintRange-${kind}`).allTextContents()).join('');
const shows = (t, text) => expect.poll(t.typed).toBe(text);

test('an error is marked at its field, and bars the start until it is mended', async (t) => {
  await t.visit('/new?blank');
  const faults = [
    [MINE.replace('stepSize', 'stepSiz'), 'stepSiz: 0.05', 'Did you mean "stepSize"?'],
    [MINE.replace('kind: ring', 'knd: ring'), 'knd: ring', 'Did you mean "kind"?'],
    [MINE.replace('0.05', '-1'), 'stepSize: -1', 'stepSize: must be'],
    [
      `${MINE}\nsweep: { algorithms.*.stepSize: [1, -5] }`,
      'algorithms.*.stepSize',
      'stepSize: must be',
    ],
    [MINE.replace(/cost: .*/, 'cost: {}'), 'cost', 'is missing'],
    [MINE.replace('  - name', '\t- name'), '\t- name: diffusion', 'with a tab'],
  ];
  for (const [text, mark, message] of faults) {
    await t.write(text);
    await t.sees(message, '#findings');
    expect(await marked(t, 'error')).toBe(mark);
    expect(await t.page.locator('#findings').textContent()).not.toMatch(/algorithms\.0|the body/);
    expect(await t.button('Simulate').isDisabled()).toBe(true);
    await t.button(`Line ${lineOf(text, mark)}`).click();
    await expect.poll(() => t.page.evaluate(() => String(getSelection()))).toBe(mark);
  }
  await t.page.reload();
  await shows(t, faults.at(-1)[0]);
  await t.write(MINE);
  await t.sees('Predicted, before it runs');
  expect(await t.page.getByRole('alert').count()).toBe(0);
  expect(await t.button('Simulate').isEnabled()).toBe(true);
});

test('a refusal of the start goes once the text is mended', async (t) => {
  await t.visit('/new?blank');
  await t.write(small({ data: { kind: 'stream', path: '-' } }));
  await t.button('Simulate').click();
  await t.sees('no standard input', '[role=alert]');
  await t.write(MINE);
  await t.page.getByRole('alert').waitFor({ state: 'detached' });
});

test('a step is marked as unstable or as not checked, and a sweep that needs more nodes says so', async (t) => {
  await t.visit('/new?blank');
  const more = '\n  - { name: push-pull, stepSize: 4 }\nsweep: { topology.agents: [4, 9] }';
  await t.write(MINE.replace('0.05', '5') + more);
  await t.sees('The step of push-pull is not checked', '#findings');
  expect([await marked(t, 'warning'), await marked(t, 'info')]).toEqual([
    'stepSize: 5',
    'stepSize: 4',
  ]);
  await t.sees('It needs 9 nodes');
});

test('a blank page completes keys and values from the schema, and explains them', async (t) => {
  const { keyboard } = t.page;
  const offered = () => t.page.locator('.cm-completionLabel').allTextContents();
  const take = async (typed, word) => {
    await keyboard.type(typed);
    await t.page.locator('li[aria-selected]', { hasText: word }).click();
  };
  await t.visit('/new');
  await t.page.getByLabel('From').selectOption({ label: 'a blank page' });
  await t.sees('Write an experiment');
  await t.editor.click();
  await take('topo', 'topology');
  await t.editor.press('End');
  await take('{ ki', 'kind');
  await take('erd', 'erdos-renyi');
  await t.sees('Each pair is joined with probability p', '.help');
  await keyboard.type(', ');
  await keyboard.press('Control+Space');
  await expect.poll(offered).toEqual(['agents', 'p', 'directed']);
  await t.write('iterations: 9\nalgorithms:\n  - name: saddle-point\n    ');
  await take('maxSt', 'maxStaleness');
  await keyboard.type('2');
  await t.sees(/rounds old.* whole number from 0 up to 1,000\. By default 0/, '.help');
  await t.write('iterations: 9\nalgorithms: [{ name: dgd, stepSize: 1 }]\nsweep:\n  ');
  await keyboard.press('Control+Space');
  await expect.poll(offered).toEqual(['algorithms.*.stepSize', 'iterations', 'seed']);
});

test('a copy is the text as it was written, whatever became of an earlier copy', async (t) => {
  const id = await t.cluster.simulate(MINE.replaceAll('\n', '\r\n'));
  await t.visit(`/new?from=${id}`);
  await shows(t, MINE);
  await t.write(MINE.replace('diffusion', 'non-cooperative'));
  await t.button('Simulate').click();
  await t.arrival(id);
  await t.sees('Non-cooperative', '.drawing');
  expect((await t.download('experiment.yaml')).text).toContain('# My own words');
  await t.visit(`/new?from=${id}`);
  await shows(t, MINE);
});

test('no edit is lost to Undo edits, or to the deletion of its original', async (t) => {
  const id = await t.cluster.simulate(MINE);
  const edited = `${MINE}\nname: dear to me`;
  await t.visit(`/new?from=${id}`);
  await t.write(edited);
  await t.button('Undo edits').click();
  await shows(t, MINE);
  await t.button('Undo').click();
  await shows(t, edited);
  await t.button('Undo edits').click();
  await t.write(`${MINE} `);
  await t.button('Simulate').click();
  await t.arrival();
  await t.visit(`/new?from=${id}`);
  await t.page.reload();
  await shows(t, MINE);
  await t.button('Restore edits').click();
  await shows(t, edited);

  await t.cluster.fetch(`/api/experiments/${id}`, 'DELETE');
  await t.visit('/new');
  await t.page.reload();
  await t.page.getByLabel('From').selectOption({ label: 'a copy of experiment (edited)' });
  await t.sees('Here is your draft');
  await shows(t, edited);
});

test('a graph, a delay and a weight file are uploaded, and come along into a copy and a repeat', async (t) => {
  await t.visit('/new?blank');
  const files = 'topology: { kind: file, path: graphs/zürich.edges }';
  const network = '\nnetwork: { delay: { kind: file, path: pings.csv } }\nweights: w.csv';
  await t.write(MINE.replace(/topology: .*/, files) + network);
  await t.sees('Upload this one', '#findings');
  const add = (name, text) => t.page.getByLabel('Add a file').setInputFiles(written(name, text));
  await add('zürich.edges', 'a b\nb c\n');
  await t.sees('w.csv is not among the uploaded files', '#findings');
  await add('w.csv', '.75,.25,0\n.25,.5,.25\n0,.25,.75\n');
  await t.sees('pings.csv is not among the uploaded files', '#findings');
  await add('pings.csv', 'from,to,ms\na,b,7\nb,c,9\n');
  await t.sees('3 agents, 2 edges');
  await t.button('Simulate').click();
  const id = await t.arrival();
  const { graph, runs } = await t.cluster.result(id);
  const [{ links }] = runs;
  expect(graph.lambda2).toBeCloseTo(0.75, 12);
  expect(links.map(({ askedMs }) => askedMs)).toEqual([7, 7, 9, 9]);
  await t.button('Run again').click();
  expect((await t.cluster.result(await t.arrival(id))).runs[0].links).toEqual(links);
  await t.page.getByRole('link', { name: 'Edit a copy' }).click();
  await t.sees('3 agents, 2 edges');
  await t.button('Remove pings.csv').click();
  await t.sees('pings.csv is not among', '#findings');
});
