/** What a request carries: its query, and a body of text or of a form with files. */
import type { FastifyRequest, FastifySchemaCompiler } from 'fastify';
import { z } from 'zod';
import { InputError } from '../../core/errors.js';
import { parseWith } from '../../core/schema/explain.js';
import type { SubmittedSource } from '../../core/status.js';
import { unreadable } from '../../formats/text.js';
import { Refusal } from '../refusal.js';

export type ById = { Params: { id: string } };
export type WithQuery<S extends z.ZodType> = { Querystring: z.output<S> };

const TEXT_TYPES = /^(application\/(json|yaml|x-yaml)|text\/(yaml|plain))\s*(;|$)/i;

/** It comes as text, and a generated client must take it as a boolean. */
export const flag = (usual: boolean, description: string) =>
  z.stringbool().default(usual).meta({ type: 'boolean', description });

/** Checks a route's query against its schema. A body is YAML or a form, which its route has the queue check. */
export const validatorOf: FastifySchemaCompiler<unknown> =
  ({ schema }) =>
  (query) => {
    try {
      return schema instanceof z.ZodType
        ? { value: parseWith(schema, { ...query }, 'query') }
        : true;
    } catch (error) {
      return { error: error as InputError };
    }
  };

function decoded(bytes: Uint8Array | ArrayBuffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    throw unreadable(error, 'the body');
  }
}

export function textOf({ body, headers }: FastifyRequest): string {
  if (body === undefined) return '';
  if (!TEXT_TYPES.test(headers['content-type'] ?? '')) throw new Refusal(415, '');
  return decoded(body as Buffer);
}

/** A form has the experiment in its part `experiment`, and a file in each other part. */
export async function sourceOf(request: FastifyRequest): Promise<SubmittedSource> {
  const type = request.headers['content-type'] ?? '';
  if (!/^multipart\/form-data/i.test(type)) return { text: textOf(request), files: [] };
  const form = await new Response(request.body as BodyInit, { headers: { 'content-type': type } })
    .formData()
    .catch(() => Promise.reject(new InputError('the body is not the form that its type says.')));
  const [experiment, ...more] = form.getAll('experiment');
  if (experiment === undefined || more.length > 0)
    throw new InputError('the form needs one part named "experiment", with its YAML or JSON.');
  const files = [];
  for (const [part, file] of form) {
    if (part === 'experiment') continue;
    if (typeof file === 'string')
      throw new InputError(`the part "${part}" has no file name. With curl, write -F file=@NAME.`);
    files.push({
      name: file.name,
      base64: Buffer.from(await file.arrayBuffer()).toString('base64'),
    });
  }
  // The form's parser mends a plain field's bad bytes without a word.
  if (typeof experiment === 'string' && !(request.body as Buffer).includes(experiment))
    throw new InputError('the part "experiment" is not UTF-8. Save it as UTF-8.');
  const text =
    typeof experiment === 'string' ? experiment : decoded(await experiment.arrayBuffer());
  return { text, files };
}
