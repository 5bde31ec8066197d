/** Turns zod's findings into one sentence about one field. */
import type { z } from 'zod';
import { InputError } from '../errors.js';
import { listed, suggestion } from '../text.js';

type Issue = z.core.$ZodIssue;

const TYPES: Record<string, string> = {
  number: 'a number',
  int: 'a whole number',
  string: 'text',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'a set of fields',
  record: 'a set of fields',
};

function shown(value: unknown): string {
  const text = typeof value === 'number' ? String(value) : JSON.stringify(value);
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}

export function notAmong(value: unknown, choices: unknown[]): string {
  const names = choices.map(String);
  const all = listed(
    names.map((name) => (/\w/.test(name) ? name : JSON.stringify(name))),
    20,
  );
  if (value === undefined) return `is missing: give one of ${all}.`;
  const near = typeof value === 'string' ? suggestion(value, names) : '';
  return `${shown(value)} is not one of ${all}.${near}`;
}

function bound(origin: string, word: string, limit: number | bigint, value: unknown): string {
  const size = limit.toLocaleString('en-US', { maximumFractionDigits: 6 });
  if (origin === 'array') return `must list ${word} ${size}.`;
  if (origin === 'string') return `must have ${word} ${size} characters.`;
  return `must be ${word} ${size}, not ${shown(value)}.`;
}

const sentence: z.core.$ZodErrorMap = (issue) => {
  const { input } = issue;
  switch (issue.code) {
    case 'unrecognized_keys': {
      const known = Object.keys((issue.inst as z.ZodObject).shape);
      return `unknown key.${suggestion(issue.keys[0], known) || ` Known here: ${listed(known, 20)}.`}`;
    }
    case 'invalid_type': {
      const type = TYPES[issue.expected] ?? issue.expected;
      if (input === undefined) return `is missing: give ${type}.`;
      const comma = typeof input === 'string' && /^-?\d+(,\d+)+$/.test(input);
      const advice = comma ? ' Write it with a decimal point and no separators.' : '';
      return `must be ${type}, not ${shown(input)}.${advice}`;
    }
    case 'invalid_value':
      return notAmong(input, issue.values);
    case 'too_big':
      return bound(issue.origin, issue.inclusive ? 'at most' : 'under', issue.maximum, input);
    case 'too_small':
      return bound(issue.origin, issue.inclusive ? 'at least' : 'above', issue.minimum, input);
    case 'invalid_union': {
      if (!issue.discriminator) return input === undefined ? 'is missing.' : undefined;
      const { discriminator } = issue;
      const fields = input as Record<string, unknown>;
      const { options, _zod } = issue.inst as z.ZodDiscriminatedUnion<z.ZodObject[]>;
      const mistyped = Object.keys(fields).find(
        (key) => suggestion(key, [discriminator]) && !options.some(({ shape }) => key in shape),
      );
      if (discriminator in fields || !mistyped)
        return notAmong(fields[discriminator], [..._zod.propValues[discriminator]]);
      // The fault is at that key, and not at the one which it leaves missing.
      issue.path!.splice(-1, 1, mistyped);
      return `unknown key.${suggestion(mistyped, [discriminator])}`;
    }
    default:
      return undefined;
  }
};

/** A mistyped key also leaves its field missing: the key is the cause. */
const foremost = (issues: readonly Issue[]) =>
  issues.find((issue) => issue.code === 'unrecognized_keys') ?? issues[0];

function cause(issue: Issue, above: PropertyKey[]): { path: PropertyKey[]; message: string } {
  const path = [...above, ...issue.path];
  if (issue.code === 'unrecognized_keys') return { ...issue, path: [...path, issue.keys[0]] };
  if (
    issue.code !== 'invalid_union' ||
    issue.errors.length === 0 ||
    issue.message === 'is missing.'
  ) {
    return { ...issue, path };
  }
  // Of a field's several forms, explain the one that the user was nearest to.
  const forms = issue.errors.map(foremost);
  const unknown = forms.filter((form) => form.code === 'unrecognized_keys');
  const inner = forms.filter((form) => form.path.length > 0);
  const nearest =
    // A form that only lacks its `kind` may not have been meant at all.
    inner.find((form) => !form.message.startsWith('is missing: give one of')) ??
    unknown.find((form) => form.message.includes('Did you mean')) ??
    inner[0] ??
    unknown[0] ??
    forms.find((form) => form.code !== 'invalid_type' && form.code !== 'invalid_value') ??
    forms.find((form) => form.message.includes('Did you mean')) ??
    forms[0];
  return cause(nearest, path);
}

/** The fields whose choices a plugin adds to. */
const PLUGGABLE = /^(algorithms\.\d+\.(name|compress\.kind)|cost\.kind|data\.kind)$/;

/** Parses, or throws an InputError. `field` is where the input stands in the experiment. */
export function parseWith<S extends z.ZodType>(schema: S, input: unknown, field?: string) {
  const parsed = schema.safeParse(input, { error: sentence });
  if (parsed.success) return parsed.data as z.output<S>;
  const { path, message } = cause(foremost(parsed.error.issues), field ? [field] : []);
  if (path.length === 0) throw new InputError(`the experiment ${message}`);
  const at = path.join('.');
  const unknown = PLUGGABLE.test(at) && / is not one of .*\.$/.test(message);
  const files = at === 'data.kind' ? ' A file of any format is kind: file.' : '';
  throw new InputError(unknown ? `${message}${files} Your own needs its --plugin.` : message, at);
}
