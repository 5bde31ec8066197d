import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { filepath, page } from '../../scripts/combinations.js';

test('docs/combinations.md is what `npm run combinations` writes', async () => {
  expect(readFileSync(filepath, 'utf8')).toBe(await page());
});
