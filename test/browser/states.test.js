import { expect, test } from 'vitest';
import { small } from '../support/experiments.js';
import { launchBrowser, openTab } from './browser.js';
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
  expect(calls.some((url) => url.includes('/events'))).toBe(true);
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
    '/new?example=lvie': 'Did you mean "live"?',
    '/elsewhere': 'There is no such page',
  };
  for (const [route, text] of Object.entries(missing)) {
    await t.visit(route);
    await t.sees(text);
    await t.sees('See all experiments');
    expect(await t.page.locator('main').textContent()).not.toContain('/api');
  }
});

test('a link with an old token leaves every tab signed in, and says so', async (t) => {
  const other = await t.page.context().newPage();
  await other.goto(`${t.cluster.url}/#token=an-old-one`);
  await other.getByText('That link has an old token').waitFor();
  await t.page.reload();
  await t.sees('No experiment has run here yet');
});

test.for(['open', 'away'])('signing out ends the drafts of a tab that is %s', async (where, t) => {
  await t.visit('/new');
  await t.write('name: private');
  if (where === 'away') await t.page.goto(`${t.cluster.url}/docs/`);
  const other = await t.page.context().newPage();
  await other.goto(t.cluster.url);
  await other.getByRole('button', { name: 'Sign out' }).click();
  await t.page.bringToFront();
  if (where === 'away') await t.visit('/new');
  await t.page.getByLabel('Token').fill(token);
  await t.button('Sign in').click();
  await t.sees('Predicted, before it runs');
  expect(await t.typed()).not.toContain('private');
});

test('an example is simulated with no node, and so is one that waits for nodes', async (t) => {
  await t.visit('/new');
  await t.write(small({ topology: { kind: 'ring', agents: 600 } }));
  await t.sees('can only be simulated');
  expect(await t.button('Start').isDisabled()).toBe(true);
  await t.button('Simulate').click();
  const first = await t.arrival();
  await t.state('completed');
  await t.state('simulated');
  await t.page.getByRole('radio', { name: 'seconds' }).check();
  await t.sees('Virtual time', '.drawing');

  const queued = await t.cluster.submit(small());
  await t.visit(`/experiments/${queued}`);
  await t.button('Simulate instead').click();
  expect(await t.arrival(queued)).not.toBe(first);
  await t.state('completed');
  expect((await t.cluster.until(queued)).status).toBe('cancelled');
});

test('a simulated sweep grows on the page, and Cancel keeps the focus', async (t) => {
  const sweep = { seed: Array.from({ length: 200 }, (_, i) => i) };
  await t.visit(`/experiments/${await t.cluster.simulate(small({ iterations: 1e5, sweep }))}`);
  const runs = () => t.page.getByLabel('Run', { exact: true }).locator('option').count();
  await expect.poll(runs).toBeGreaterThan(1);
  await expect.poll(runs).toBeGreaterThan(await runs());
  await t.button('Cancel').press('Enter');
  await t.state('cancelled');
  expect(await t.page.evaluate(() => document.activeElement.textContent)).toBe('Run again');
});

test('a run that blew up is "diverged" in the history, and not "completed"', async (t) => {
  const algorithms = [{ name: 'push-pull', stepSize: 5 }];
  await t.cluster.until(await t.cluster.simulate(small({ name: 'wild', algorithms })));
  await t.page.getByRole('row', { name: /wild.* diverged/ }).waitFor();
  expect(await t.page.locator('.badge.completed').count()).toBe(0);
});

test('a double click on Run again makes one experiment, and cancels none', async (t) => {
  const id = await t.cluster.submit(small());
  await t.cluster.call('POST', `/api/experiments/${id}/cancel`);
  await t.visit(`/experiments/${id}`);
  // Timed by the page, so that a slow driver cannot draw the clicks apart.
  await t.button('Run again').evaluate(async (button) => {
    const { x, y, width, height } = button.getBoundingClientRect();
    const clicks = [0, 1].map(() => new MouseEvent('click', { bubbles: true, detail: 1 }));
    button.dispatchEvent(clicks[0]);
    await new Promise((resolve) => setTimeout(resolve, 100));
    document.elementFromPoint(x + width / 2, y + height / 2).dispatchEvent(clicks[1]);
  });
  await t.arrival(id);
  await t.state('queued');
  const all = await t.cluster.get('/api/experiments');
  expect(all.map(({ status }) => status)).toEqual(['queued', 'cancelled']);
});

test('in a long history the buttons stay in reach, and Back keeps the ticks', async (t) => {
  for (let i = 0; i < 30; i++) {
    const id = await t.cluster.submit(small({ name: `n${i}` }));
    await t.cluster.call('POST', `/api/experiments/${id}/cancel`);
  }
  const ticks = ['n0', 'n1'].map((name) => t.page.getByLabel(`Select ${name},`));
  for (const tick of ticks) await tick.check();
  expect(await t.page.evaluate(() => scrollY)).toBeGreaterThan(300);
  for (const name of ['Compare', 'Delete'])
    expect((await t.button(name).boundingBox()).y).toBeGreaterThanOrEqual(0);
  await t.button('Compare').click();
  await t.sees('nothing to compare');
  await t.page.goBack();
  for (const tick of ticks) expect(await tick.isChecked()).toBe(true);
});

test('a page whose experiment is deleted elsewhere says so', async (t) => {
  const id = await t.cluster.simulate(small());
  await t.visit(`/experiments/${id}`);
  await t.state('completed');
  await t.cluster.fetch(`/api/experiments/${id}`, 'DELETE');
  await t.sees('It was deleted');
});

test('the prediction follows the text, and nothing runs', async (t) => {
  await t.visit('/new');
  for (const stepSize of [0.05, 0.005]) {
    const experiment = small({ algorithms: [{ name: 'diffusion', stepSize }] });
    const [{ steadyStateMsd }] = (await t.cluster.call('POST', '/api/predict', experiment)).runs;
    await t.write(experiment);
    await t.sees((10 * Math.log10(steadyStateMsd)).toFixed(1), '[aria-label=Prediction] table');
    await expect.poll(async () => (await t.ticks('x')).at(-1)).toBe(100);
  }
  await t.write(small({ algorithms: [{ name: 'diffusion', stepSize: 3 }] }));
  await t.sees('past the largest mean-square stable step');
  await t.sees('unstable', 'table');
  expect(await t.cluster.get('/api/experiments')).toEqual([]);
});

test('it says when it is disconnected, keeps the text, and comes back by itself', async (t) => {
  await t.visit('/new');
  await t.write(small({ name: 'kept' }));
  await t.cluster.orchestrator.stop();
  await t.sees('Disconnected.');
  expect(await t.button('Start').isDisabled()).toBe(true);
  await t.cluster.startOrchestrator();
  await t.button('Start').click();
  await t.sees('kept', '.heading');
  expect(await t.page.getByText('Disconnected.').count()).toBe(0);
});

test("the theme is the system's until it is switched, and is then remembered", async (t) => {
  const isDark = ({ page }) =>
    page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
  expect(await isDark(t)).toBe(false);
  // Firefox takes the system's theme from a preference, and Chromium from the context.
  const browser = await launchBrowser({ 'layout.css.prefers-color-scheme.content-override': 0 });
  t.onTestFinished(() => browser.close());
  const dark = await openTab(browser, t.cluster, { colorScheme: 'dark' });
  await dark.page.goto(`${t.cluster.url}/#token=${encodeURIComponent(token)}`);
  await dark.page.getByRole('navigation').waitFor();
  expect(await isDark(dark)).toBe(true);
  await dark.button('Switch between light and dark').click();
  await expect.poll(() => isDark(dark)).toBe(false);
  await dark.page.reload();
  await dark.page.getByRole('navigation').waitFor();
  expect(await isDark(dark)).toBe(false);
});
