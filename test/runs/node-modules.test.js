import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

test('a node loads no schema, which would cost each a fifth of its start', () => {
  const script =
    "await import('./dist/node/index.js'); await import('./dist/formats/shares/index.js')";
  const { stderr, status } = spawnSync(process.execPath, ['--input-type=module', '-e', script], {
    env: { ...process.env, NODE_DEBUG: 'esm' },
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  expect(status).toBe(0);
  expect(stderr.includes('node_modules/ws/')).toBe(true);
  for (const name of ['zod', 'selfsigned'])
    expect(stderr.includes(`node_modules/${name}/`)).toBe(false);
});
