import { createHash } from 'node:crypto';

/** A short hash of the numbers' bits, in which all NaNs are alike and the two zeros are not. */
export function digestOf(numbers) {
  const texts = Array.from(numbers, (x) => (Object.is(x, -0) ? '-0' : String(x)));
  return createHash('sha256').update(texts.join()).digest('hex').slice(0, 16);
}
