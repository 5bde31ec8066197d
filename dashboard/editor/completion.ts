/** The keys and values that may stand at the cursor. */
import { startCompletion, type Completion, type CompletionSource } from '@codemirror/autocomplete';
import { isScalar } from 'yaml';
import { isJsonObject } from '../../core/json.js';
import { helpOn } from './help.js';
import { choicesOf, fieldsOf, placeAt, type YamlToken, type Schema } from './schema.js';

/** Stands for the word being typed, so that the text parses. */
const CURSOR = 'CURSOR';

/** The fields that the experiment sets, as a sweep names them. */
function sweepablePaths(value: unknown, path: string[] = []): string[] {
  if (path[0] === 'algorithms' && Array.isArray(value) && path.length === 1)
    return value.flatMap((it) => sweepablePaths(it, [...path, '*']));
  if (path[0] === 'sweep' || /^(name|label)$/.test(path.at(-1) ?? '')) return [];
  if (!isJsonObject(value)) return [path.join('.')];
  return Object.entries(value).flatMap(([key, it]) => sweepablePaths(it, [...path, key]));
}

function keysAt({ keys, map, forms, document }: YamlToken, hasColon: boolean): Completion[] {
  const swept = keys.length === 2 && keys[0] === 'sweep';
  const names = swept
    ? ['seed', ...sweepablePaths(document.toJS())]
    : forms.flatMap(({ properties = {} }) => Object.keys(properties));
  const present = map.items.map(({ key }) => isScalar(key) && key.value);
  return [...new Set(names)]
    .filter((name) => !present.includes(name))
    .map((label) => {
      const required = forms.every((form) => form.required?.includes(label));
      const insert = hasColon ? label : `${label}: `;
      return {
        ...{ label, boost: required ? 1 : 0, detail: required ? 'required' : undefined },
        info: helpOn(fieldsOf(forms, label)),
        apply(view, _, from, to) {
          const selection = { anchor: from + insert.length };
          view.dispatch({ changes: { from, to, insert }, selection, userEvent: 'input.complete' });
          if (!hasColon) startCompletion(view);
        },
      };
    });
}

function valuesAt({ values }: YamlToken): Completion[] {
  const all = values.flatMap((form) =>
    (form.type === 'boolean' ? [true, false] : choicesOf(form)).map((value) => ({
      // As YAML, a sign such as "," needs its quotes.
      label: /^[\w.-]+$/.test(String(value)) ? String(value) : JSON.stringify(value),
      info: form.description,
    })),
  );
  return [...new Map(all.map((it) => [it.label, it])).values()];
}

export const completionsFrom =
  (schema: Schema): CompletionSource =>
  ({ state, pos, explicit }) => {
    const line = state.doc.lineAt(pos);
    const [before, after] = [state.sliceDoc(line.from, pos), state.sliceDoc(pos, line.to)];
    const [[typed], [rest]] = [/(\w[\w.*-]*)?$/.exec(before)!, /^[\w.*-]*/.exec(after)!];
    if (!typed && !explicit && !/\w: $/.test(before)) return null;
    const [from, to] = [pos - typed.length, pos + rest.length];
    const hasColon = after[rest.length] === ':';
    const opensLine = /^[ -]*$/.test(state.sliceDoc(line.from, from));
    const word = opensLine && !hasColon ? `${CURSOR}: ` : CURSOR;
    const place = placeAt(schema, state.sliceDoc(0, from) + word + state.sliceDoc(to), from + 1);
    if (place?.scalar.value !== CURSOR) return null;
    const options = place.isKey ? keysAt(place, hasColon) : valuesAt(place);
    // A word that is whole would keep the list open, where Enter should start a line.
    if (!explicit && !place.isKey && options.some(({ label }) => label === typed)) return null;
    return { from, to, options };
  };
