/** What networkx writes into its lists as Python would print it. */
import { weightOf } from './listing.js';

const ATTRIBUTES = /[ \t,;]\{('.{0,2000})?\}[ \t]*$/;
/** NumPy 2 prints its numbers as np.float64(0.5). */
const WEIGHT = /'weight': (?:np\.\w+\()?([^,)}]*)/;

/** The text without the attributes that end each edge, and their weights by line. */
export function withoutAttributes(text: string): { bare: string; weights: Map<number, number> } {
  const weights = new Map<number, number>();
  if (!text.includes('{')) return { bare: text, weights };
  const lines = text.split('\n').map((line, i) =>
    line.replace(ATTRIBUTES, (attributes) => {
      const weight = weightOf(WEIGHT.exec(attributes)?.[1]);
      if (weight !== undefined) weights.set(i + 1, weight);
      return '';
    }),
  );
  return { bare: lines.join('\n'), weights };
}

/** A tuple that names a node has nothing around it, though it holds commas and spaces. */
function quotedIn(line: string): string {
  const parts = line.split(/([()])/);
  let depth = 0;
  const depths = parts.map((part) =>
    part === '(' ? ++depth : part === ')' && depth > 0 ? depth-- : depth,
  );
  const spaced = !parts.some((part, i) => depths[i] === 0 && /[\t,;|]/.test(part));
  let isTuple = false;
  return parts
    .map((part, i) => {
      const outermost = depths[i] === 1 && /^[()]$/.test(part);
      // A tuple is a whole cell, unlike the brackets in "Cambridge (MA, US)".
      if (outermost && part === '(') {
        const before = parts[i - 1].slice(-80);
        isTuple = (i === 1 && before.trim() === '') || (spaced ? / $/ : /[\t,;|] *$/).test(before);
      }
      if (depths[i] === 0 || !isTuple) return part;
      return outermost ? '"' : part.replace(/['()]/g, '').replaceAll(', ', ',');
    })
    .join('');
}

/** Quotes each tuple, such as (0, 1), as the one name 0,1 that node-link JSON gives too. */
export const withTuplesQuoted = (text: string) =>
  text.replace(/^(?=[^\n(]{0,200}\([^()\n]{0,200}[(,])[^"\n]*$/gm, quotedIn);
