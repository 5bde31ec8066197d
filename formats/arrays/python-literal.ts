/** Python's literals, as far as the header of a .npy file uses them. A tuple is given as a list. */
export type Literal = string | number | boolean | null | Literal[] | Map<Literal, Literal>;

const TOKEN = /#.*|[uUbB]?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|\w+|\S/g;
const WORDS = new Map([
  ['True', true],
  ['False', false],
  ['None', null],
]);
const CLOSERS = new Map([
  ['{', '}'],
  ['(', ')'],
  ['[', ']'],
]);
const DEEPEST = 32;

function scalar(token: string): Literal | undefined {
  // Python 2 wrote a long integer with an L.
  if (/^\d+L?$/.test(token)) return parseInt(token, 10);
  return /^\w?(['"])(.*)\1$/s.exec(token)?.[2] ?? WORDS.get(token);
}

/** Undefined unless all of `text` is one literal. */
export function pythonLiteral(text: string): Literal | undefined {
  const tokens = (text.match(TOKEN) ?? []).filter((token) => token[0] !== '#');
  let at = 0;
  const passes = (token: string) => tokens[at] === token && ++at > 0;

  function next(depth: number): Literal | undefined {
    const token = tokens[at++] ?? '';
    const closer = CLOSERS.get(token);
    if (!closer || depth > DEEPEST) return scalar(token);
    const whole = closer === '}' ? new Map<Literal, Literal>() : ([] as Literal[]);
    while (!passes(closer)) {
      const item = next(depth + 1);
      if (item === undefined) return undefined;
      if (whole instanceof Map) {
        const value = passes(':') ? next(depth + 1) : undefined;
        if (value === undefined) return undefined;
        whole.set(item, value);
      } else whole.push(item);
      if (!passes(',') && tokens[at] !== closer) return undefined;
    }
    return whole;
  }

  const value = next(0);
  return at === tokens.length ? value : undefined;
}
