/** "a, b, c and 7 more": keeps a message about many things short. */
export function listed(items: readonly (string | number)[], most = 8): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** A swap of two neighbouring letters is one edit. */
function editDistance(a: string, b: string): number {
  let before: number[] = [];
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const next = [i];
    for (let j = 1; j <= b.length; j++) {
      next[j] = Math.min(row[j] + 1, next[j - 1] + 1, row[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1])
        next[j] = Math.min(next[j], before[j - 2] + 1);
    }
    before = row;
    row = next;
  }
  return row[b.length];
}

/** ` Did you mean "x"?` for the choice nearest to a mistyped word, or '' if none is near. */
export function suggestion(word: string, choices: readonly string[]): string {
  const typed = word.slice(0, 64).toLowerCase();
  let best = '';
  let least = Math.max(2, typed.length / 3) + 0.5;
  for (const choice of choices) {
    const known = choice.toLowerCase();
    const prefixed = typed.length > 2 && known.startsWith(typed);
    const distance = Math.min(editDistance(typed, known), prefixed ? 2 : Infinity);
    // Any two short words are few edits apart, so at least half of the letters must stay.
    const isNear = 2 * distance <= Math.max(typed.length, known.length);
    if (isNear && distance < least) [best, least] = [choice, distance];
  }
  return best && ` Did you mean "${best}"?`;
}

/** Integers by value if every name is one; otherwise by code unit, the same in every locale. */
export function sortNames(names: Iterable<string>): string[] {
  const all = [...names].sort();
  return all.every((name) => /^-?\d+$/.test(name))
    ? all.sort((a, b) => Number(a) - Number(b))
    : all;
}

/** One line with nothing that a terminal obeys, that reorders text, or that XML forbids. */
export function plain(text: string): string {
  return text
    .replace(/[\t\n\r\u2028\u2029]+/g, ' ')
    .replace(/[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu, '\ufffd');
}

/** JSON that is as safe to print: it escapes only the first 32 control characters by itself. */
export const plainJson = (json: string) =>
  json.replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
