import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** Suites that need more than Node.js, each run by its own npm script. */
const suites = ['real', 'browser', 'paper', 'compose', 'kubernetes', 'hosts', 'package', 'faults'];
/** The rest of `npm test`, beside the quick tests: these start processes, or simulate for long. */
const slow = ['cli', 'docs', 'lecture', 'recovery', 'rest', 'runs'];
/** Only a module that Vite loads can be mocked. */
const mocking = ['test/runs/file-settings.test.js'];
/** These simulate in an orchestrator, at a priority so low that other tests would starve them. */
const alone = ['test/rest/simulate.test.js', 'test/rest/clients.test.js'];
const shared = {
  testTimeout: 180_000,
  hookTimeout: 180_000,
  // Node.js loads the build itself. Through Vite, every use of an import would be a call of a getter.
  server: { deps: { external: [/\/dist\//] } },
};
const filesIn = (folders) => folders.map((name) => `test/${name}/*.test.js`);
const suite = (name, more) => ({
  test: {
    name,
    include: filesIn([name]),
    fileParallelism: false,
    expect: { poll: { timeout: 30_000 } },
    sequence: { groupOrder: 2 },
    ...shared,
    ...more,
  },
});

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'quick',
          include: filesIn(['*']),
          exclude: filesIn([...suites, ...slow]),
          // No clock is real here, so every core can work.
          maxWorkers: '100%',
          isolate: false,
          sequence: { groupOrder: 0 },
          ...shared,
        },
      },
      {
        test: {
          name: 'slow',
          include: filesIn(slow),
          exclude: [...mocking, ...alone],
          // These wait for other processes about half of the time.
          maxWorkers: 2 * availableParallelism(),
          maxConcurrency: availableParallelism(),
          sequence: { groupOrder: 1 },
          ...shared,
        },
      },
      suite('mocking', { include: mocking, server: {} }),
      suite('alone', { include: alone }),
      ...suites.map((name) => suite(name)),
      suite('firefox', { include: filesIn(['browser']), env: { TEST_BROWSER: 'firefox' } }),
    ],
  },
});
