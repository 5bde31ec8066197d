import { isScalar, LineCounter, parseAllDocuments, visit } from 'yaml';
import type { Document, Node, Scalar, YAMLError, YAMLMap } from 'yaml';
import { InputError, messageOf } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';

/** The YAML parser cannot pause, and takes seconds for each MiB. */
const MOST_YAML_MIB = 1;
const MOST_DEPTH = 64;
const MOST_ALIASES = 10_000;
/** What aliases may add to a text, in values. */
const MOST_REPEATED = 1_000_000;

/** Text copied from a web page is laid out with no-break spaces, which YAML takes for letters. */
const LAYOUT_SPACES = /(?<=^|:)[ \u00a0]+|(?<=-)\u00a0/gm;
const spaces = (found: string) => ' '.repeat(found.length);

type Refuse = (offset: number, detail: string) => InputError;

const ADVICE: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'is indented with a tab. YAML needs spaces.',
  BLOCK_AS_IMPLICIT_KEY:
    'has a second "key:" inside a value. Check the indentation of this line and the next, ' +
    'and put quotes around a text that holds a colon.',
  MULTILINE_IMPLICIT_KEY: 'is not of the form "key: value". Is a colon, or its space, missing?',
  BAD_DQ_ESCAPE: 'has a backslash inside double quotes. Use single quotes, or / in a path.',
  NON_STRING_KEY: 'has a list or a mapping as a key. Put quotes around a text that starts with {.',
  RESOURCE_EXHAUSTION: 'is nested too deeply.',
};

function checkKeys(map: YAMLMap, lineOf: (offset: number) => number, refuse: Refuse): void {
  const seen = new Map<string, number>();
  for (const { key, value } of map.items) {
    if (!isScalar(key)) continue;
    const [name, at] = [key.source ?? '', key.range?.[0] ?? 0];
    if (name === '__proto__') throw refuse(at, '__proto__ cannot be a key.');
    if (seen.has(name)) {
      throw refuse(at, `"${name}" is given twice, first on line ${lineOf(seen.get(name)!)}.`);
    }
    seen.set(name, at);
    if (value !== null) continue;
    if (name.includes(':')) throw refuse(at, `"${name}" needs a space after its colon.`);
    if (/^\d/.test(name)) {
      throw refuse(at, `a comma splits the number before "${name}". Write 0.01 or 10000.`);
    }
  }
}

/** Reads 10_000 as Python does, and keeps as text the names that a number would change: 007. */
function mendNumber(scalar: Scalar): void {
  const source = scalar.type === 'PLAIN' && !scalar.tag ? (scalar.source ?? '') : '';
  if (/^[1-9]\d{0,2}(_\d{3})+$/.test(source)) scalar.value = Number(source.replaceAll('_', ''));
  else if (/^\d+$/.test(source) && String(scalar.value) !== source) scalar.value = source;
}

/** A copy with no part shared, so that setting a field never changes its alias too. */
function unshared(value: unknown, budget: { left: number }, depth = 0): unknown {
  if (depth > MOST_DEPTH) throw new Error('is nested too deeply, or an alias holds itself.');
  if (--budget.left < 0) throw new Error('its aliases repeat too much.');
  if (typeof value !== 'object' || value === null) return value;
  const copy = (inner: unknown) => unshared(inner, budget, depth + 1);
  if (Array.isArray(value)) return value.map(copy);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, copy(inner)]));
}

function toValue(document: Document, size: number, lines: LineCounter, refuse: Refuse): unknown {
  const fault = document.errors[0] ?? document.warnings[0];
  if (fault) throw refuse(fault.pos[0], ADVICE[fault.code] ?? `${fault.message}.`);
  const anchors = new Set<string | undefined>();
  const aliases: number[] = [];
  visit(document, {
    Alias(_, { source, range }) {
      const at = range![0];
      if (!anchors.has(source)) throw refuse(at, `*${source} has no &${source} above it.`);
      if (aliases.push(at) > MOST_ALIASES) throw refuse(at, 'there are too many aliases.');
    },
    Value(role, node: Node) {
      anchors.add(node.anchor);
      if (isScalar(node) && role !== 'key') mendNumber(node);
    },
  });
  visit(document, { Map: (_, map) => checkKeys(map, (at) => lines.linePos(at).line, refuse) });
  try {
    const value = document.toJS({ maxAliasCount: MOST_ALIASES });
    return unshared(value, { left: size + MOST_REPEATED });
  } catch (error) {
    const detail = error instanceof ReferenceError ? 'its aliases repeat too much.' : undefined;
    throw refuse(aliases.at(-1) ?? 0, detail ?? messageOf(error));
  }
}

/** Any YAML value. A text with nothing in it gives undefined. */
export function parseYaml(text: string, shown: string): unknown {
  if (text.length > MOST_YAML_MIB * 1024 * 1024) {
    throw new InputError(
      `${shown} is over the limit of ${MOST_YAML_MIB} MiB for YAML. Put a large graph in a file ` +
        'of its own, or write valid JSON with no repeated key.',
    );
  }
  const lines = new LineCounter();
  const refuse: Refuse = (offset, detail) =>
    new InputError(`${shown}, line ${lines.linePos(offset).line}: ${detail}`);
  const documents = parseAllDocuments(text, {
    lineCounter: lines,
    schema: 'core',
    merge: true,
    stringKeys: true,
    resolveKnownTags: false,
    prettyErrors: false,
    // The library's own check takes quadratic time.
    uniqueKeys: false,
  }).filter(
    ({ contents, errors }) => errors.length > 0 || contents?.range[0] !== contents?.range[1],
  );
  if (documents.length > 1) {
    const detail = 'a second document starts here. Keep one experiment in each file.';
    throw refuse(documents[1].range[0], detail);
  }
  try {
    return documents[0] && toValue(documents[0], text.length, lines, refuse);
  } catch (error) {
    throw error instanceof RangeError ? refuse(0, 'is nested too deeply.') : error;
  }
}

/**
 * Faultless JSON, which the built-in parser reads many times faster. Anything else is left to the
 * YAML parser, which can name the line. JSON.parse hides a repeated key, so keys are counted.
 */
function cleanJson(text: string): unknown {
  const keys = (json: string) =>
    json
      .replace(/\\./g, '')
      .replace(/"[^"]*"/g, '')
      .split(':').length;
  try {
    const value = unshared(JSON.parse(text), { left: Infinity });
    const again = JSON.stringify(value);
    return keys(again) === keys(text) && !again.includes('"__proto__":') ? value : undefined;
  } catch {
    return undefined;
  }
}

/** An experiment in YAML or JSON, not yet checked against the schema. */
export function parseExperimentText(text: string, shown: string): unknown {
  if (text.length > LIMITS.bodyBytes) {
    throw new InputError(`${shown} is over the limit of ${LIMITS.bodyBytes / 1024 / 1024} MiB.`);
  }
  const plain = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const value = cleanJson(plain) ?? parseYaml(plain.replace(LAYOUT_SPACES, spaces), shown);
  const expected = 'An experiment is a mapping, with lines such as "iterations: 1000".';
  if (value === undefined || value === null) throw new InputError(`${shown} is empty. ${expected}`);
  if (typeof value !== 'object' || Array.isArray(value)) {
    const found = Array.isArray(value) ? 'a list' : 'a single value';
    throw new InputError(`${shown} holds ${found}. ${expected}`);
  }
  return value;
}
