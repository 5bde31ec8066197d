/** One refusal for all the columns that need a setting, with the lines to paste. */
import { InputError } from '../../core/errors.js';
import { counted } from '../../core/text.js';
import { distinctNames, locator, type TableHeader } from '../tables/columns.js';
import { quoted } from '../tables/names.js';
import type { ReadSettings } from '../tables/settings.js';
import { lineFor } from './sniffed.js';

export interface Doubt {
  place: number;
  /** What is said of the column, or for the target a whole sentence. */
  why: string;
  /** The setting under which it is learnt from, if there is one. */
  use?: 'numeric' | 'categories';
  field: 'target' | 'features' | 'categories';
}

export type Verdict = Omit<Doubt, 'place'>;

/** Of further columns the lines say enough. */
const MOST_EXPLAINED = 8;

export function question(
  doubts: Doubt[],
  table: TableHeader,
  given: ReadSettings,
  shown: string,
  live = false,
): InputError {
  const names = distinctNames(table.columns);
  const { columnAt, placesOf } = locator(table, shown);
  const sentences = doubts
    .filter(({ field }) => field === 'target')
    .map(
      ({ why, place }) => `${why}. Name the target, as in ${lineFor('target', columnAt(place))}`,
    );

  const others = doubts.filter(({ field }) => field !== 'target');
  const line = (setting: 'numeric' | 'categories' | 'ignore', some: Doubt[]) =>
    lineFor(setting, [...(given[setting] ?? []), ...some.map(({ place }) => columnAt(place))]);
  const leavingOut = (some: Doubt[]) => {
    if (!given.features) return line('ignore', some);
    const doubted = new Set(some.map(({ place }) => place));
    const rest = placesOf(given.features, 'features').filter((place) => !doubted.has(place));
    return lineFor('features', rest.map(columnAt));
  };
  // A file's own list would overrule one in `data`.
  const { ignore, numeric, categories } = given.files?.[shown] ?? {};
  const where = (ignore ?? numeric ?? categories) ? `its entry in data.files` : 'data';
  if (others.length > 0) {
    const said = others
      .slice(0, MOST_EXPLAINED)
      .map(({ place, why }) => `the column ${quoted(names[place])} ${why}`);
    const more = others.length - said.length;
    if (more > 0) said.push(`and so do ${counted(more, 'more column')}`);
    const all = said.join('; ');
    sentences.push(`${sentences.length > 0 ? 'Also, ' : ''}${all} (in ${shown})`);

    // A stream has no categories.
    const uses = (live ? (['numeric'] as const) : (['numeric', 'categories'] as const)).flatMap(
      (use) => {
        const some = others.filter((it) => it.use === use);
        return some.length > 0 ? line(use, some) : [];
      },
    );
    const it = others.length > 1 ? 'them' : 'it';
    const useless = others.filter(({ use }) => !use);
    if (uses.length > 0) {
      const lines = useless.length > 0 ? [...uses, leavingOut(useless)] : uses;
      const which = useless.length > 0 ? 'those that can be used' : it;
      sentences.push(`To learn from ${which}, add to ${where} ${lines.join(' and ')}`);
    }
    sentences.push(
      given.features
        ? `To leave ${it} out, set ${leavingOut(others)}`
        : `To leave ${it} out, add to ${where} ${leavingOut(others)}, or list the features`,
    );
  }
  return new InputError(sentences.join('. '), `data.${doubts[0].field}`);
}
