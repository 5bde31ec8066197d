import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { Cluster } from '../support/cluster.js';
import { small } from '../support/experiments.js';
import { cleanUp } from '../support/processes.js';
import { launchBrowser, openTab } from './browser.js';

/** Outlasts any test, and is slow enough to watch. */
export const endless = (fields) =>
  small({ name: 'endless', iterations: 10_000, network: { computeMs: 20 }, ...fields });

/**
 * A cluster for the file, and for each test a tab that followed the logged link. Every test also
 * checks that the page raised no error and asked no other origin for anything.
 */
export function dashboardSuite(nodes, options) {
  const suite = {};
  beforeAll(async () => {
    suite.browser = await launchBrowser();
    suite.cluster = await Cluster.start(nodes, options);
  });
  beforeEach(async (context) => {
    Object.assign(context, await openTab(suite.browser, suite.cluster), { cluster: suite.cluster });
    const { url, link, token } = suite.cluster;
    // A token that was given is in no logged link.
    await context.page.goto(options?.token ? `${url}/#token=${encodeURIComponent(token)}` : link);
    await context.page.getByRole('navigation').waitFor();
  });
  afterEach(async ({ page, faults, cluster }) => {
    await page.context().close();
    for (const { id } of await cluster.get('/api/experiments'))
      await cluster.fetch(`/api/experiments/${id}`, 'DELETE');
    expect(faults).toEqual([]);
  });
  afterAll(async () => {
    await suite.browser?.close();
    await cleanUp();
  });
}
