import { expect, test } from 'vitest';
import { dashboardSuite, endless } from './suite.js';

dashboardSuite(4);

const select = ({ page }, label) => page.getByLabel('Link or agent').selectOption({ label });

async function countOf(t, agent) {
  await select(t, `Agent ${agent}`);
  const facts = t.page.locator('.facts > span').filter({ hasText: 'iteration' });
  return Number(/iteration ([\d,]+)/.exec(await facts.textContent())[1].replaceAll(',', ''));
}

async function goesOn(t, agent, iterations = 100) {
  const before = await countOf(t, agent);
  await expect.poll(() => countOf(t, agent)).toBeGreaterThan(before + iterations);
}

test('an asynchronous run goes on at its own paces through every disturbance', async (t) => {
  const { iterations, ...experiment } = endless({
    seconds: 600,
    network: { computeMs: { kind: 'uniform', minMs: 5, maxMs: 15 } },
    algorithms: [
      { name: 'diffusion', stepSize: 0.001, asynchronous: true },
      { name: 'ad-psgd', stepSize: 0.001 },
    ],
  });
  await t.page.getByRole('link', { name: 'Start an experiment' }).click();
  await t.write(experiment);
  await t.sees('4 agents, 4 edges');
  await t.button('Start').click();
  await t.arrival();
  await t.sees('Wall time', '.drawing');
  expect(await t.page.getByRole('radio', { name: 'seconds' }).isChecked()).toBe(true);
  expect(await t.page.getByText('waits for').count()).toBe(0);

  await select(t, 'Agent 2');
  await t.setMs('500');
  await t.button('Straggle').click();
  await t.sees('agent 2 takes 500 ms', '.marks');
  await t.page.locator('.straggler').waitFor();
  await expect.poll(async () => (await countOf(t, 1)) - (await countOf(t, 2))).toBeGreaterThan(150);
  await t.button('Recover').click();
  await t.sees('agent 2 recovered', '.marks');
  await goesOn(t, 2);

  await select(t, 'Link 0–1');
  await t.setMs('150');
  await t.button('Slow').click();
  await t.sees(/^(1[5-9]\d|[2-9]\d\d) ms one way/, '.facts');
  await t.button('Cut').click();
  await t.sees('link 0–1 cut');
  await goesOn(t, 0);
  expect(await t.page.getByText(/Held up|waiting for/).count()).toBe(0);
  await select(t, 'Link 0–1');
  await t.button('Heal').click();
  await t.sees('healed 0–1', '.marks');
  await t.sees(/^[\d.]{1,5} ms one way/, '.facts');

  await t.cluster.nodes.get('3').stop();
  await t.sees('node 3 lost');
  await t.sees('Going on without agent 3');
  await goesOn(t, 0);
  t.cluster.startNode('3');
  await t.sees('agent 3 began a new life', '[aria-label=Events]');

  await t.button('Cancel').click();
  await t.state('cancelled');
  await t.sees("Each agent's iterations");
  expect((await countOf(t, 1)) - (await countOf(t, 2))).toBeGreaterThan(100);
});

test('the editor completes the fields of a timed experiment, and predicts one in lock-step', async (t) => {
  const take = async (typed, word) => {
    await t.page.keyboard.type(typed);
    await t.page.locator('li[aria-selected]', { hasText: word }).click();
  };
  await t.visit('/new');
  await t.write('name: timed\n');
  await take('secon', 'seconds');
  await t.write('algorithms:\n  - name: ');
  await take('ad-p', 'ad-psgd');
  await t.write('algorithms:\n  - name: dgd\n    ');
  await take('asyn', 'asynchronous');
  await t.write('network:\n  computeMs:\n    kind: ');
  await take('expon', 'exponential');
  await t.write(
    'network:\n  computeMs:\n    agents:\n      a:\n        kind: exponential\n        ',
  );
  await take('mea', 'meanMs');
  const { iterations, ...experiment } = endless({ seconds: 5 });
  await t.write(experiment);
  await t.sees('Iteration', '[aria-label=Prediction] .drawing');
});
