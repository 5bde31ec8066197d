import { expect, test } from 'vitest';
import { bitsOf, decibels, named, online, small } from '../support/experiments.js';
import { blobs } from '../support/models.js';
import { eventually, scratch, written } from '../support/processes.js';
import { csvOf } from '../support/tables.js';
import { dashboardSuite, endless } from './suite.js';

const hostile = (word) => `<img src=x onerror=alert(1)>${word}`;
const folder = scratch();
dashboardSuite(['0', '1', '2', hostile('n')], { nodeArgs: ['--data-dir', folder] });

async function finished(t, experiment) {
  const id = await t.cluster.submit(experiment);
  await t.visit(`/experiments/${id}`);
  await t.state('completed');
  // Each is drawn only once its width has been measured, and may then move the other.
  for (const figure of ['.drawing > svg', '.picture']) await t.page.locator(figure).waitFor();
  return { id, result: await t.cluster.result(id) };
}

const choose = ({ page }, name) => page.getByRole('radio', { name, exact: true }).check();

test('the plot gives values under the pointer, zooms, and takes log axes', async (t) => {
  const { result } = await finished(t, small());
  const frame = await t.page.locator('.drawing [aria-label=frame]').boundingBox();
  const at = (across) => [frame.x + across * frame.width, frame.y + frame.height / 2];
  await t.page.mouse.move(...at(0.5));
  await t.sees('predicted', '.readout');
  const text = await t.page.locator('.readout').textContent();
  const [, msd, iteration, predicted] = /(\S+) dBiteration (\d+), predicted (\S+)/.exec(text);
  const [run] = result.runs;
  const sample = run.iterations.indexOf(Number(iteration));
  expect(Math.abs(iteration - 50)).toBeLessThan(3);
  expect(msd).toBe(decibels(run.msd[sample]).toFixed(2));
  expect(predicted).toBe(decibels(run.predictedMsd[sample]).toFixed(2));

  await t.page.mouse.down();
  await t.page.mouse.move(...at(0.7), { steps: 3 });
  await t.page.mouse.up();
  await t.button('Reset zoom').waitFor();
  await expect.poll(async () => (await t.ticks('x'))[0]).toBeGreaterThanOrEqual(48);
  expect((await t.ticks('x')).at(-1)).toBeLessThanOrEqual(71);
  await t.button('Reset zoom').click();
  await expect.poll(async () => (await t.ticks('x'))[0]).toBe(0);
  await t.page.getByLabel('log x').check();
  await expect.poll(() => t.ticks('x')).toEqual(expect.arrayContaining([1, 10, 100]));
});

test('localization is seen from above, with its regret and discrepancy', async (t) => {
  const scene = { cost: { kind: 'bearing' }, data: { kind: 'uav' } };
  await finished(t, online({ ...scene, algorithms: [{ name: 'saddle-point' }] }));
  await t.sees('camera path', '.drawing');
  const width = async () => (await t.ticks('x')).at(-1) - (await t.ticks('x'))[0];
  const whole = await width();
  await t.page.getByLabel('close up').check();
  await expect.poll(width).toBeLessThan(whole);
  await choose(t, 'Regret');
  await t.sees('Reg(t)', '.drawing');
  await choose(t, 'Discrepancy');
  await t.sees('ND(t)', '.drawing');
  expect((await t.ticks('y'))[0]).toBe(0);
  await t.page.getByLabel('log y').check();
  await expect.poll(async () => (await t.ticks('y'))[0]).toBeGreaterThan(0);
  expect((await t.download('regret.csv')).text).toMatch(/^run,.*regret.*discrepancy/);
});

test('each run of a sweep is drawn on its own graph', async (t) => {
  await finished(t, small({ sweep: { 'topology.agents': [4, 3] } }));
  await t.sees('agents=3', '.drawing');
  await t.page.getByLabel('Link or agent').selectOption({ label: 'Agent 3' });
  expect(await t.page.locator('.agent').count()).toBe(4);
  await t.page.getByLabel('Run', { exact: true }).selectOption({ index: 1 });
  await expect.poll(() => t.page.locator('.agent').count()).toBe(3);
  expect(await t.page.getByLabel('Link or agent').inputValue()).toBe('');
});

test("downloads hold the API's own files", async (t) => {
  const { id } = await finished(t, small({ name: 'a/b: c' }));
  const files = {
    'result.json': 'result',
    'msd.csv': 'reports/msd?format=csv',
    'msd.svg': 'files/msd.svg',
    'report.html': 'report.html',
    'replay.json': 'replay',
    ...Object.fromEntries(
      ['graph.pdf', 'centroid.tex', 'runs.csv'].map((it) => [it, `files/${it}`]),
    ),
  };
  for (const [name, part] of Object.entries(files)) {
    const text = await (await t.cluster.fetch(`/api/experiments/${id}/${part}`)).text();
    expect(await t.download(name)).toEqual({ name: `a-b-c-${id}-${name}`, text });
  }
  expect(await t.button('regret.csv').count()).toBe(0);
});

test('running again, as it was or through the editor, gives the same bits', async (t) => {
  const first = await finished(t, small({ algorithms: named(['dgd', 'extra'], 0.05) }));
  await t.button('Run again').click();
  const second = await t.arrival(first.id);
  expect(bitsOf(await t.cluster.result(second))).toEqual(bitsOf(first.result));
  await t.page.getByRole('link', { name: 'Edit a copy' }).click();
  await t.button('Start').click();
  const third = await t.cluster.result(await t.arrival(second));
  expect(third.experiment).toEqual(first.result.experiment);
  expect(bitsOf(third)).toEqual(bitsOf(first.result));
});

test('ticked experiments are compared on one plot, and deleted after a question', async (t) => {
  for (const name of ['one', 'two', 'three']) await t.cluster.run(small({ name }));
  const tickTwo = async () => {
    for (const name of ['one', 'three']) await t.page.getByLabel(`Select ${name}`).check();
  };
  await tickTwo();
  await t.button('Compare').click();
  await t.page.reload();
  await t.sees('one: Diffusion', '.drawing');
  await t.sees('three: Diffusion', '.drawing');
  expect(await t.page.getByText('two: Diffusion').count()).toBe(0);
  expect((await t.download('Save SVG')).text).toMatch(/^<svg .*xmlns=.*three: Diffusion/s);

  const names = async () => (await t.cluster.get('/api/experiments')).map(({ name }) => name);
  const answer = async (name) => {
    await t.button('Delete').click();
    await t.page.getByRole('dialog').getByRole('button', { name }).click();
  };
  await t.page.goBack();
  await tickTwo();
  await answer('Keep');
  expect(await names()).toHaveLength(3);
  await answer('Delete');
  await t.page.getByLabel('Select three').waitFor({ state: 'detached' });
  await eventually(async () => String(await names()) === 'two');
  await t.page.getByRole('link', { name: 'two' }).click();
  await t.state('completed');
  await answer('Delete');
  await t.sees('No experiment has run here yet');
});

test('Delete names all that will go, also those still ticked from a comparison', async (t) => {
  const ids = {};
  for (const name of ['one', 'two', 'three', hostile('four')])
    ids[name] = await t.cluster.submit(small({ name }));
  for (const name of ['one', 'two']) await t.page.getByLabel(`Select ${name}`).check();
  await t.button('Compare').click();
  await t.sees('two: Diffusion', '.drawing');
  await t.page.goBack();
  await t.page.getByLabel(`Select ${hostile('four')}`).check();
  const doomed = ['one', 'two', hostile('four')];
  await t.button('Delete').click();
  const dialog = t.page.getByRole('dialog');
  expect(await dialog.getByRole('listitem').allTextContents()).toEqual(
    doomed.map((name) => expect.stringContaining(`${name} ${ids[name]}`)),
  );
  await dialog.getByRole('button', { name: 'Delete' }).click();
  const names = async () => (await t.cluster.get('/api/experiments')).map(({ name }) => name);
  await expect.poll(async () => (await names()).sort()).toEqual(['three']);
});

test('a failed experiment gives its cause, and leads to the editor', async (t) => {
  const id = await t.cluster.submit(small({ data: { kind: 'file', path: 'absent.csv' } }));
  await t.visit(`/experiments/${id}`);
  await t.state('failed');
  await t.sees('--data-dir', '[role=alert]');
  expect(await t.page.getByRole('alert').textContent()).not.toContain('data.path');
  await t.page.getByRole('link', { name: 'change the experiment' }).click();
  await t.sees('absent.csv', '.editor');
});

test("users' text stays text, and no page is wider than a phone", async (t) => {
  await t.page.setViewportSize({ width: 340, height: 700 });
  const agents = [hostile('a'), '__proto__', '"><script>alert(2)</script>', 'W'.repeat(60)];
  const experiment = endless({
    name: hostile('W'.repeat(30)),
    topology: { kind: 'ring', agents },
    algorithms: [{ name: 'diffusion', stepSize: 0.05, label: hostile('l') }],
  });
  const check = async (text, within) => {
    await t.sees(text, within);
    expect(await t.page.locator('main img, main script').count()).toBe(0);
    const overflow = ({ scrollWidth, clientWidth }) => scrollWidth - clientWidth;
    expect(await t.page.locator('html').evaluate(overflow)).toBe(0);
  };
  const id = await t.cluster.submit(experiment);
  await t.visit(`/experiments/${id}`);
  await t.sees('Click a link or an agent');
  await t.page.getByLabel('Link or agent').selectOption({ index: 1 });
  await t.button('Cut').click();
  await check(`cut ${hostile('a')}`, '[aria-label=Events]');
  await check(hostile('l'), '.drawing');
  await t.button('Cancel').click();
  await t.state('cancelled');
  await check(experiment.name, '.heading');
  const pages = { '/': '.listing', '/nodes': '.listing', [`/compare/${id}`]: '.figures' };
  for (const [route, within] of Object.entries({ ...pages, [`/new?from=${id}`]: '.figures' })) {
    await t.visit(route);
    // The page before has the same parts, and must not answer for this one.
    await t.page.reload();
    await check('<img src=x', within);
  }
});

test('the loss is plotted against bytes, beside the way to the target', async (t) => {
  const target = { curve: 'suboptimality', below: 0.1 };
  const { result } = await finished(t, small({ target }));
  await t.sees('with suboptimality ≤ 0.1');
  await choose(t, 'Loss');
  await choose(t, 'bytes');
  await t.sees('Bytes sent', '.drawing');
  const frame = await t.page.locator('.drawing [aria-label=frame]').boundingBox();
  await t.page.mouse.move(frame.x + frame.width - 1, frame.y + frame.height / 2);
  await t.sees(String(Number(result.runs[0].curves.loss.mean.at(-1).toPrecision(4))), '.readout');
  expect((await t.download('curves.csv')).text).toMatch(/^run,.*,curve,iteration,/);
});

test("softmax on a file shows its approximate steady state, its accuracy and each agent's classes", async (t) => {
  written('trees.csv', csvOf(blobs(80, 3, ['ash', 'elm', hostile('oak')]), 'a,b,c,kind'), folder);
  const data = {
    kind: 'file',
    path: 'trees.csv',
    split: { dirichlet: 0.5 },
    holdout: 0.2,
    validation: 0.2,
  };
  const { result } = await finished(t, small({ cost: { kind: 'softmax', l2: 0.1 }, data }));
  await t.sees('approximate steady state', '.drawing');
  await choose(t, 'Test accuracy');
  await t.sees('Test accuracy', '.drawing');
  await choose(t, 'Validation accuracy');
  await t.sees('Validation accuracy', '.drawing');
  await choose(t, 'Classes');
  const held = result.runs[0].agents.flatMap(({ classRows }) => classRows).filter(Boolean);
  await expect.poll(() => t.page.locator('.drawing circle > title').count()).toBe(held.length);
  expect(await t.page.locator('.drawing img').count()).toBe(0);
});

test('a baseline stands beside the final values of a sweep', async (t) => {
  const sweep = { 'algorithms.dgd.stepSize': [0.01, 0.05] };
  await finished(t, small({ algorithms: named(['dgd', 'centralized'], 0.05), sweep }));
  await choose(t, 'final, by stepSize');
  await t.sees('Step size', '.drawing');
  await t.sees('Centralized', '.drawing');
});

test('a swept seed is shown as a mean with its interval', async (t) => {
  await finished(t, small({ sweep: { seed: [1, 2, 3] } }));
  await t.sees('95% confidence', '.drawing');
  await t.sees('means over 3 seeds');
  expect(await t.page.getByRole('row', { name: /^Diffusion 3 completed/ }).count()).toBe(1);
});
