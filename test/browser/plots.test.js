import { parseHTML } from 'linkedom';
import { expect, test } from 'vitest';
import { named, online, small } from '../support/experiments.js';
import { dashboardSuite } from './suite.js';

dashboardSuite(4);

async function shown(t, experiment) {
  const id = await t.cluster.submit(experiment);
  await t.visit(`/experiments/${id}`);
  await t.state('completed');
  // Each is drawn only once its width has been measured, and may then move the other.
  for (const figure of ['.drawing > svg', '.picture']) await t.page.locator(figure).waitFor();
}

const choose = ({ page }, name) => page.getByRole('radio', { name, exact: true }).check();
const textsOf = ({ page }, selector) => page.locator(selector).allTextContents();
const legendOf = (t) => textsOf(t, '.drawing [aria-label=legend] text');
const boxOf = ({ page }, selector) => page.locator(selector).first().boundingBox();
const FRAME = '.drawing [aria-label=frame]';

const disturbed = small({
  network: { computeMs: 5, partitions: [{ atMs: 100, forMs: 100, links: [[0, 1]] }] },
});

test('a comparison names what differs, in ten colours, and says what it left out', async (t) => {
  const steps = Array.from({ length: 10 }, (_, i) => (i + 1) / 100);
  const ids = [];
  for (const step of steps)
    ids.push(await t.cluster.submit(small({ algorithms: named(['dgd'], step) })));
  await t.cluster.until(ids.at(-1));
  await t.visit(`/compare/${ids},gone`);
  const names = steps.map((step) => `DGD, stepSize=${step}`);
  await expect.poll(() => legendOf(t)).toEqual([...names, 'exact prediction']);
  const colours = await t.page
    .locator('.drawing [aria-label=legend] [aria-label=dot]')
    .evaluateAll((all) => all.map((it) => getComputedStyle(it).fill));
  expect(new Set(colours).size).toBe(10);
  expect(await textsOf(t, '.figures :is(th, td):nth-child(2)')).toEqual([
    'stepSize ',
    ...steps.map(String),
  ]);
  await t.sees('gone is left out: it was deleted');
  expect(await t.page.locator('main').textContent()).not.toContain('/api/');
});

test("a saved figure has the screen's events and labels, on every axis", async (t) => {
  await shown(t, disturbed);
  const saved = async () => parseHTML((await t.download('Save SVG')).text).document;
  const labelsIn = (file) => [...file.querySelectorAll('.marks text')];
  const axes = {
    iterations: 'Iteration',
    seconds: 'Wall time',
    bytes: 'Bytes sent',
    samples: 'Samples used',
  };
  for (const [axis, title] of Object.entries(axes)) {
    await choose(t, axis);
    await t.sees(title, '.drawing');
    await t.sees('cut 0–1', '.marks');
    const labels = labelsIn(await saved());
    expect(labels.map((it) => it.textContent)).toEqual(await textsOf(t, '.marks text'));
    for (const label of labels) expect(label.getAttribute('fill')).toMatch(/^#/);
  }
  await t.page.getByLabel('labels').uncheck();
  await t.page.locator('.marks').waitFor({ state: 'detached' });
  const bare = await saved();
  expect(labelsIn(bare)).toHaveLength(0);
  expect(bare.querySelectorAll('[aria-label=rule] line').length).toBeGreaterThan(0);
});

test('on a phone, neither the labels nor the readout lie over the curves', async (t) => {
  await t.page.setViewportSize({ width: 390, height: 800 });
  await shown(t, disturbed);
  await t.page.getByRole('application').press('ArrowLeft');
  await t.sees(/iteration \d+/, '.readout');
  const [frame, readout] = [await boxOf(t, FRAME), await boxOf(t, '.readout')];
  const lowest = await boxOf(t, '.marks rect');
  expect(lowest.y + lowest.height).toBeLessThan(frame.y);
  expect(readout.y).toBeGreaterThan(frame.y + frame.height);
  expect(readout.y + readout.height).toBeLessThanOrEqual((await boxOf(t, '.tools')).y);
  expect(readout.x + readout.width).toBeLessThanOrEqual(390);
});

test('zooming out stops at the data, and Reset zoom leaves the focus on the plot', async (t) => {
  await shown(t, small());
  const plot = t.page.getByRole('application');
  const whole = await t.ticks('x');
  const press = async (key) => {
    const before = await t.ticks('x');
    await plot.press(key);
    await expect.poll(() => t.ticks('x')).not.toEqual(before);
    expect((await t.ticks('x')).at(-1)).toBeLessThanOrEqual(100);
  };
  for (let i = 0; i < 15; i++) await plot.press('ArrowRight');
  await press('+');
  await press('-');
  await plot.press('-');
  await t.sees('Drag to zoom');
  expect(await t.ticks('x')).toEqual(whole);

  await press('+');
  await t.button('Reset zoom').press('Enter');
  await t.sees('Drag to zoom');
  expect(await plot.evaluate((it) => it === document.activeElement)).toBe(true);
});

test('a sweep is shown a panel at a time, and as final values over its seeds', async (t) => {
  const steps = [0.01, 0.03, 0.05];
  const sweep = { 'algorithms.*.stepSize': steps, seed: [1, 2] };
  await shown(t, small({ algorithms: named(['dgd', 'extra', 'diging'], 1), sweep }));
  const runsIn = async () => (await legendOf(t)).filter((it) => it.includes('='));
  const of = (name) => steps.map((step) => `${name}, stepSize=${step}`);
  await expect.poll(runsIn).toEqual(of('DGD'));
  await t.page.getByLabel('Run', { exact: true }).selectOption({ index: 1 });
  await expect.poll(runsIn).toEqual(of('EXTRA'));
  await t.page.getByLabel('Runs shown').selectOption('DIGing');
  await expect.poll(runsIn).toEqual(of('DIGing'));
  await t.page.getByLabel('Runs shown').selectOption({ label: 'All runs' });
  await expect.poll(runsIn).toHaveLength(9);

  await choose(t, 'final, by stepSize');
  await t.sees('Step size', '.drawing');
  await t.sees('bars: 95% confidence', '.drawing');
  expect(await t.ticks('x')).toEqual(steps);
  expect((await t.download('Save SVG')).name).toBe('sweep-msd.svg');
});

test('a large sweep is drawn to its last run, and its table unfolds', async (t) => {
  const steps = Array.from({ length: 101 }, (_, i) => (i + 1) / 1000);
  await shown(t, small({ iterations: 2, sweep: { 'algorithms.*.stepSize': steps } }));
  await t.sees('stepSize=0.101', '.drawing');
  const rows = () => t.page.getByRole('region', { name: 'Runs' }).locator('tbody tr').count();
  expect(await rows()).toBe(100);
  await t.button('Show all 101 rows').click();
  await expect.poll(rows).toBe(101);
});

test('discrepancy starts on an axis that shows every run', async (t) => {
  const data = { kind: 'linear-model', dimension: 2, modelVariance: 4 };
  const algorithms = [{ name: 'saddle-point' }, { name: 'online-gradient' }];
  await shown(t, online({ iterations: 2000, data, algorithms }));
  await choose(t, 'Discrepancy');
  await t.sees('ND(t)', '.drawing');
  expect(await t.page.getByLabel('log y').isChecked()).toBe(true);
});

test('an agent that was cut off is shown as absent', async (t) => {
  const algorithms = [{ name: 'diffusion', stepSize: 0.05, neighbourTimeoutMs: 100 }];
  const network = { computeMs: 10, partitions: [{ atMs: 200, forMs: 1500, agents: [2] }] };
  await shown(t, small({ iterations: 300, algorithms, network }));
  await choose(t, 'Absent');
  await t.sees('Absent agent', '.drawing');
  expect(await t.ticks('y')).toContain(2);
});
