// A cost calls `exp` and `dot` for each row, and a proxy would make that several times as slow.
import { afterAll, expect, test } from 'vitest';
import { exp } from '../../dist/core/plugin.js';
import { loadCatalogue } from '../../dist/system/plugins.js';
import { cleanUp, written } from '../support/processes.js';

afterAll(cleanUp);

// jiti keeps the names that come from peergrad/plugin in a variable `_plugin`.
const named = ["import { exp } from 'peergrad/plugin';", "eval('_plugin')", 'exp'];
const whole = ["import * as api from 'peergrad';", 'api', 'api.exp'];

test.each([
  [...named, ''],
  [...named, 'await null;'],
  [...whole, ''],
  [...whole, 'await null;'],
])('%s gives peergrad with no proxy between (%#)', async (line, module, call, more) => {
  const source = `import util from 'node:util'; ${line} ${more}
    const description = [util.types.isProxy(${module}), ${call}(2)].join();
    export default { algorithms: [{ name: 'mine', description, exchanges: 0, init: () => ({}), *iterate() {} }] };`;
  const catalogue = await loadCatalogue([written('plugin.js', source)]);
  expect(catalogue.algorithm('mine').description).toBe(`false,${exp(2)}`);
});
