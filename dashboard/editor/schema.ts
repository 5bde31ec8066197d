/** Finds what the experiment's JSON Schema says of a place in its text. */
import { isMap, isPair, isScalar, isSeq, parseDocument, visit } from 'yaml';
import type { Document, Scalar, YAMLMap } from 'yaml';

export interface Schema {
  type?: string;
  description?: string;
  /** The description of the field that it is one form of. */
  about?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema | Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | false;
}

/** A key or a plain value in the text. */
export interface YamlToken {
  scalar: Scalar;
  document: Document;
  isKey: boolean;
  /** The keys down to it, with its own. */
  keys: string[];
  /** The mapping around it, and the forms that this may have. */
  map: YAMLMap;
  forms: Schema[];
  /** What its value may be. */
  values: Schema[];
}

export const choicesOf = (form: Schema): unknown[] =>
  form.enum ?? (form.const === undefined ? [] : [form.const]);

/** Whether a field chooses the form of its mapping. */
const isTag = (key: string, field: Schema) =>
  /^(kind|name)$/.test(key) && choicesOf(field).length > 0;

/** A union's members, which inherit its description and default. */
function formsOf(schema: Schema): Schema[] {
  const members = schema.anyOf ?? schema.oneOf;
  if (!members) return [schema];
  const { description, about = description, default: usual } = schema;
  return members.flatMap((it) => formsOf({ about, default: usual, ...it }));
}

/** Those that agree with the mapping's `kind` or `name`, unless that is the key in question. */
function fitting(forms: Schema[], map: YAMLMap, except: string): Schema[] {
  const agrees = ([key, field]: [string, Schema]) =>
    key === except ||
    !isTag(key, field) ||
    !map.has(key) ||
    choicesOf(field).includes(map.get(key));
  const objects = forms.filter(({ type }) => type === 'object');
  const agreeing = objects.filter(({ properties = {} }) =>
    Object.entries(properties).every(agrees),
  );
  return agreeing.length > 0 ? agreeing : objects;
}

export function fieldsOf(forms: Schema[], key: string): Schema[] {
  return forms.flatMap(({ properties = {}, additionalProperties, description }) => {
    const field = Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
    if (!field) return [];
    // A kind is described by the form that it chooses.
    return formsOf(isTag(key, field) ? { description, ...field } : field);
  });
}

export function placeAt(schema: Schema, text: string, offset: number): YamlToken | undefined {
  const document = parseDocument(text, { uniqueKeys: false });
  let place: YamlToken | undefined;
  visit(document, {
    Scalar(role, scalar, ancestors) {
      const [from, to] = scalar.range!;
      if (offset < from || offset > to || from === to) return undefined;
      const keys: string[] = [];
      let [values, forms, map]: [Schema[], Schema[], YAMLMap?] = [[schema], []];
      for (const node of ancestors) {
        if (isMap(node)) map = node;
        else if (isSeq(node)) values = values.flatMap(({ items = [] }) => items).flatMap(formsOf);
        else if (isPair(node) && map) {
          const key = isScalar(node.key) ? String(node.key.value) : '';
          keys.push(key);
          forms = fitting(values, map, key);
          values = fieldsOf(forms, key);
        }
      }
      place = map && { scalar, document, isKey: role === 'key', keys, map, forms, values };
      return visit.BREAK;
    },
  });
  return place;
}
