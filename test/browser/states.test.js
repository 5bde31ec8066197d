import { expect, test } from 'vitest';
import { small } from '../support/experiments.js';
import { dashboardSuite } from './suite.js';

const token = 'a+b/c=d&e#f%41';
dashboardSuite(0, { token });

test('a link with the token signs in, and the token is in no address', async (t) => {
  await t.sees('No experiment has run here yet');
  expect(t.page.url()).toBe(`${t.cluster.url}/#/`);
  await t.visit(`/experiments/${await t.cluster.submit(small())}`);
  await t.page.reload();
  await t.state('queued');
  await t.page.goBack();
  expect(t.page.url()).toBe(`${t.cluster.url}/#/`);
  const calls = t.requests.filter((url) => url.includes('/api/'));
  expect(calls.some((url) => url.endsWith('/events'))).toBe(true);
  expect(calls.filter((url) => decodeURIComponent(url).includes('a+b'))).toEqual([]);
});

test('without the token it asks for one, and then opens the address asked for', async (t) => {
  await t.visit('/nodes');
  await t.button('Sign out').click();
  for (const wrong of ['wrong', 'žeton ☃']) {
    await t.page.getByLabel('Token').fill(wrong);
    await t.button('Sign in').click();
    await t.sees('refused that token');
  }
  await t.page.getByLabel('Token').fill(` ${token} `);
  await t.page.keyboard.press('Enter');
  await t.sees('No node is connected');
});

test('empty and missing things say what to do next', async (t) => {
  await t.sees(`peergrad node --orchestrator ${t.cluster.url}`);
  await t.visit('/new');
  await t.sees('It needs 8 nodes and has 0');
  await t.button('Start').click();
  await t.sees('docker compose up -d --scale node=8');
  await t.button('Cancel').click();
  await t.sees('cancelled before anything was measured');
  const missing = {
    '/experiments/0123': 'There is no such experiment',
    '/compare/0123,4567': 'There is nothing to compare',
    '/new?from=0123': 'There is nothing to start from',
    '/elsewhere': 'There is no such page',
  };
  for (const [route, text] of Object.entries(missing)) {
    await t.visit(route);
    await t.sees(text);
    await t.sees('See all experiments');
  }
});

test('an error is shown at its field, and bars the start until it is mended', async (t) => {
  await t.visit('/new?example=live');
  const editor = t.page.getByLabel('Experiment in YAML');
  const good = await editor.inputValue();
  const lineOf = (text, part) => text.slice(0, text.indexOf(part)).split('\n').length;
  const faults = [
    [good.replace('maxStaleness', 'maxStalenes'), /^maxStalenes: \d+$/, 'Did you mean'],
    [good.replace(/trials: \d+/, 'trials: -1'), /^trials: -1$/, 'must be'],
    [good.replace(/cost: .*/, 'cost: {}'), /^cost$/, 'is missing'],
    [good.replace('  computeMs', '\tcomputeMs'), /^\tcomputeMs: \d+$/, 'with a tab'],
  ];
  for (const [text, marked, message] of faults) {
    await editor.fill(text);
    await t.sees(message, '#fault');
    const mark = await t.page.locator('.lines mark').textContent();
    expect(mark).toMatch(marked);
    expect(await t.button('Start').isDisabled()).toBe(true);
    await t.button(`Line ${lineOf(text, mark)}`).click();
    const selected = (it) => it.value.slice(it.selectionStart, it.selectionEnd);
    expect(await editor.evaluate(selected)).toBe(mark);
  }
  await t.page.reload();
  expect(await editor.inputValue()).toBe(faults.at(-1)[0]);
  await t.button('Undo edits').click();
  await t.sees('Predicted, before it runs');
  expect(await t.button('Start').isEnabled()).toBe(true);
});

test('the prediction follows the text, and nothing runs', async (t) => {
  await t.visit('/new');
  const editor = t.page.getByLabel('Experiment in YAML');
  for (const stepSize of [0.05, 0.005]) {
    const experiment = small({ algorithms: [{ name: 'diffusion', stepSize }] });
    const [{ steadyStateMsd }] = (await t.cluster.call('POST', '/api/predict', experiment)).runs;
    await editor.fill(JSON.stringify(experiment));
    await t.sees((10 * Math.log10(steadyStateMsd)).toFixed(1), '[aria-label=Prediction] table');
    await expect.poll(async () => (await t.ticks('x')).at(-1)).toBe(100);
  }
  await editor.fill(JSON.stringify(small({ algorithms: [{ name: 'diffusion', stepSize: 3 }] })));
  await t.sees('past the largest mean-square stable step');
  await t.sees('unstable', 'table');
  expect(await t.cluster.get('/api/experiments')).toEqual([]);
});

test('it says when it is disconnected, keeps the text, and comes back by itself', async (t) => {
  await t.visit('/new');
  const editor = t.page.getByLabel('Experiment in YAML');
  await editor.fill(JSON.stringify(small({ name: 'kept' })));
  await t.cluster.orchestrator.stop();
  await t.sees('Disconnected.');
  expect(await t.button('Start').isDisabled()).toBe(true);
  await t.cluster.startOrchestrator();
  await t.button('Start').click();
  await t.sees('kept', '.heading');
  expect(await t.page.getByText('Disconnected.').count()).toBe(0);
});

test("the theme is the system's until it is switched, and is then remembered", async (t) => {
  const isDark = () =>
    t.page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
  expect(await isDark()).toBe(false);
  await t.page.emulateMedia({ colorScheme: 'dark' });
  expect(await isDark()).toBe(true);
  await t.button('Switch between light and dark').click();
  await expect.poll(isDark).toBe(false);
  await t.page.reload();
  await t.page.getByRole('navigation').waitFor();
  expect(await isDark()).toBe(false);
});
