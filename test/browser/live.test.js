import { expect, test } from 'vitest';
import { dashboardSuite, endless } from './suite.js';

dashboardSuite(4);

async function watch(t, experiment = endless()) {
  const id = await t.cluster.submit(experiment);
  await t.visit(`/experiments/${id}`);
  await t.sees('Click a link or an agent');
  // Each is drawn only once its width has been measured.
  for (const figure of ['.overlay', '.picture']) await t.page.locator(figure).waitFor();
  return id;
}

/** Clicks an agent, or halfway between two. The place is within the picture, which a notice may move. */
async function click({ page }, ...names) {
  const picture = page.locator('.picture > svg');
  const position = await picture.evaluate((svg, wanted) => {
    const { x, y } = svg.getBoundingClientRect();
    const boxes = [...svg.querySelectorAll('.agent text')]
      .filter(({ textContent }) => wanted.includes(textContent))
      .map((it) => it.getBoundingClientRect());
    const mean = (of) => boxes.reduce((sum, box) => sum + of(box), 0) / boxes.length;
    return {
      x: mean((box) => box.x + box.width / 2) - x,
      y: mean((box) => box.y + box.height / 2) - y,
    };
  }, names);
  await picture.click({ position });
}

const inForce = ({ cluster }, id) => cluster.call('PUT', `/api/experiments/${id}/network`, {});

/** It waits for a curve: after a restart or a rollback there may be none for a moment. */
async function samplesDrawn({ page }) {
  const line = page.locator('.drawing [aria-label=line] path').first();
  return (await line.getAttribute('d')).split('L').length;
}

async function grows(t) {
  const before = await samplesDrawn(t);
  await expect.poll(() => samplesDrawn(t)).toBeGreaterThan(before);
}

test('an edited example starts, grows under its prediction, and is cancelled', async (t) => {
  await t.page.getByRole('link', { name: 'Start an experiment' }).click();
  await t.sees('Predicted, before it runs');
  const topology = 'topology: { kind: ring, agents: 4 }';
  await t.write((await t.typed()).replace(/topology: .*/, topology));
  await t.sees('4 agents, 4 edges');
  await t.button('Start').click();
  const id = await t.arrival();
  await t.sees('exact prediction', '[aria-label=Curves]');
  await grows(t);
  const colour = () => t.page.locator('.agent circle').first().getAttribute('fill');
  const before = await colour();
  await expect.poll(colour).not.toBe(before);
  await t.button('Cancel').click();
  await t.state('cancelled');
  expect((await t.cluster.get(`/api/experiments/${id}`)).status).toBe('cancelled');
  expect(await t.page.locator('.drawing [aria-label=line]').count()).toBeGreaterThan(0);
  expect(await t.button('Heal all').count()).toBe(0);
});

test('a link is slowed, cut and healed by clicks, and each moment is marked', async (t) => {
  const own = { between: ['0', '1'], delay: { kind: 'constant', ms: 2 } };
  const network = { computeMs: 20, links: [own], stallTimeoutMs: 30_000 };
  const id = await watch(t, endless({ network }));
  await click(t, '0', '1');
  await t.setMs('150');
  await t.button('Slow').click();
  await t.sees('0–1 delay 150 ms', '.marks');
  await t.sees(/^(1[5-9]\d|[2-9]\d\d) ms one way/, '.facts');
  await expect.poll(() => t.page.locator('.links path').count()).toBeGreaterThan(1);

  await t.button('Cut').click();
  await t.sees('link 0–1 cut');
  await t.sees('cut 0–1', '.marks');
  expect(await t.page.locator('.picture .cross').count()).toBe(1);
  expect((await inForce(t, id)).stallTimeoutMs).toBe(30_000);
  await click(t, '0');
  await t.sees('waiting for 1', '.facts');
  expect(await t.page.locator('.waits').getAttribute('d')).toMatch(/^M/);
  const axes = { seconds: 'Wall time', samples: 'Samples used', bytes: 'Bytes sent' };
  for (const [axis, title] of Object.entries(axes)) {
    await t.page.getByRole('radio', { name: axis }).check();
    await t.sees(title, '.drawing');
    await t.sees('cut 0–1', '.marks');
  }

  await click(t, '0', '1');
  await t.button('Heal').click();
  await t.sees('healed 0–1', '.marks');
  expect((await inForce(t, id)).links).toEqual([own]);
  await grows(t);
});

test('an agent straggles and recovers, and quick changes all hold', async (t) => {
  const id = await watch(t);
  await click(t, '2');
  await t.button('Straggle').click();
  await t.sees('agent 2 takes 200 ms', '.marks');
  await t.page.locator('.straggler').waitFor();
  await t.button('Recover').click();
  await t.sees('agent 2 recovered', '.marks');

  const ms = t.page.getByRole('spinbutton');
  await t.setMs('5');
  await t.button('Straggle').click();
  await t.sees('agent 2 takes 5 ms', '.marks');
  await t.setMs('1e12');
  expect(await ms.evaluate(({ validity }) => validity.rangeOverflow)).toBe(true);

  for (const label of ['Link 0–1', 'Link 1–2', 'Link 2–3']) {
    await t.page.getByLabel('Link or agent').selectOption({ label });
    await t.button('Cut').click();
  }
  await t.sees('3 links cut');
  await t.button('Heal all').click();
  await t.page.getByText('3 links cut').waitFor({ state: 'detached' });
  expect(await inForce(t, id)).toMatchObject({ links: [], computeMs: { default: 20, agents: {} } });
});

test('a link or an agent that was slowed to an hour goes on as soon as it is healed', async (t) => {
  await watch(t);
  await click(t, '0', '1');
  await t.setMs('3600000');
  await t.button('Slow').click();
  await t.sees('3.6e6 ms asked, no message yet', '.facts');
  await t.button('Heal').click();
  await t.sees('ms one way', '.facts');
  await grows(t);
  await click(t, '2');
  await t.button('Straggle').click();
  await click(t, '1');
  await t.sees('waiting for 2', '.facts');
  await click(t, '2');
  await t.button('Recover').click();
  await t.sees('agent 2 recovered', '[aria-label=Events]');
  await grows(t);
});

test('an idle node that stops stays in the list as lost, until it is forgotten', async (t) => {
  await t.visit('/nodes');
  t.cluster.startNode('spare');
  await t.page.getByRole('row', { name: /^spare .*idle/ }).waitFor();
  await t.cluster.nodes.get('spare').stop();
  const row = t.page.getByRole('row', { name: /^spare ws:\/\/.*lost last seen/ });
  await row.waitFor();
  await t.button('Forget lost nodes').click();
  await row.waitFor({ state: 'detached' });
});

test('a lost node is plain, and the run goes on when it is back', async (t) => {
  await watch(t);
  await t.cluster.nodes.get('3').stop();
  await t.sees('node 3 lost');
  await t.sees('Start the lost node again');
  expect(await t.page.locator('.agent.lost text').allTextContents()).toEqual(['3']);
  await t.visit('/nodes');
  await t.page.getByRole('row', { name: /^3 .*lost/ }).waitFor();
  await t.page.getByRole('row', { name: /^0 ws:\/\/127\.0\.0\.1:\d+ \d+\.\d+.*busy/ }).waitFor();
  t.cluster.startNode('3');
  await t.page.getByRole('link', { name: /^Watch endless/ }).click();
  await t.sees('node 3 came back', '.marks');
  await grows(t);
  expect(await t.page.locator('.agent.lost').count()).toBe(0);
});

test('the curves go on after the orchestrator restarts', async (t) => {
  await watch(t);
  await t.cluster.orchestrator.stop();
  await t.sees('Disconnected.');
  const before = await samplesDrawn(t);
  await t.cluster.startOrchestrator();
  await t.page.getByText('Disconnected.').waitFor({ state: 'detached' });
  await t.sees('orchestrator', '.marks');
  await expect.poll(() => samplesDrawn(t)).toBeGreaterThan(before);
  await grows(t);
});

test('the keyboard alone starts, disturbs, reads and cancels', async (t) => {
  const { keyboard } = t.page;
  const reach = async (locator, key = 'Tab') => {
    await locator.waitFor();
    for (let presses = 0; presses < 60; presses++) {
      if (await locator.evaluate((it) => it === document.activeElement)) return;
      await keyboard.press(key);
    }
    throw new Error(`Tab does not reach ${locator}`);
  };
  const press = async (locator, key = 'Enter') => (await reach(locator), keyboard.press(key));
  await press(t.page.getByRole('link', { name: 'Start an experiment' }));
  await press(t.editor, 'ControlOrMeta+A');
  await keyboard.insertText(JSON.stringify(endless()));
  await keyboard.press('Control+Enter');
  await t.sees('Click a link or an agent');
  await press(t.page.getByLabel('Link or agent'), 'ArrowDown');
  await press(t.button('Cut'));
  await t.sees('link 0–1 cut');
  await press(t.button('Heal'), 'Space');
  await t.sees('healed 0–1', '.marks');
  await press(t.page.getByRole('radio', { name: 'MSD' }), 'ArrowRight');
  await t.sees('Centroid error (dB)');
  await press(t.page.getByRole('application'), 'ArrowLeft');
  await t.sees(/iteration \d+/, '.readout');
  await keyboard.press('+');
  await t.button('Reset zoom').waitFor();
  await keyboard.press('Escape');
  await t.sees('Drag to zoom');
  await reach(t.button('Cancel'), 'Shift+Tab');
  await keyboard.press('Enter');
  await t.state('cancelled');
});

test('arcs have arrows, and a scheduled link shows how much it is in use', async (t) => {
  const topology = { kind: 'ring', agents: 4, directed: true };
  const schedule = { kind: 'random-links', p: 0.5 };
  const id = await watch(t, endless({ topology, schedule, trials: 50 }));
  expect((await t.page.locator('.arcs').getAttribute('d')).match(/M/g)).toHaveLength(4);
  // The first few iterations are too small a sample to be near p.
  await t.cluster.reached(id, 0.004);
  await click(t, '0', '1');
  await t.sees(/ms one way · in use in (4[5-9]|5[0-5])% of iterations/, '.facts');
  expect(await t.page.locator('.links [stroke-dasharray]').count()).toBeGreaterThan(0);
  await t.cluster.call('POST', `/api/experiments/${id}/cancel`);
  await t.state('cancelled');
  await t.sees(/in use in (4[5-9]|5[0-5])% of iterations/, '.facts');
});

test('an agent that is cut off is shown as absent while the others go on', async (t) => {
  const algorithms = [{ name: 'diffusion', stepSize: 0.01, neighbourTimeoutMs: 1000 }];
  const id = await watch(t, endless({ algorithms }));
  const links = ['1', '3'].map((other) => ({ between: ['2', other], cut: true }));
  await t.cluster.call('PUT', `/api/experiments/${id}/network`, { links });
  await t.sees('agent 2 absent');
  await t.sees('Going on without agent 2');
  await grows(t);
  expect(await t.page.locator('.agent.absent').textContent()).toBe('2');
  await t.button('Heal all').click();
  await t.sees(/agent 2, at iterations/);
  await t.page.locator('.agent.absent').waitFor({ state: 'detached' });
  await t.cluster.call('POST', `/api/experiments/${id}/cancel`);
});
