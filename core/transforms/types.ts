/** A transform changes what any algorithm's gradients or messages are, and the algorithm knows nothing of it. */
import type { z } from 'zod';
import type { BatchSampler, Estimator } from '../agent/batch-sampler.js';
import type { Neighbourhood, RunSettings, Trials } from '../agent/settings.js';
import type { Catalogue } from '../catalogue.js';
import type { Codec } from '../delivery/codec.js';
import type { Declared, Parameters } from '../parameters.js';
import type { RunInput } from '../run-options.js';
import type { Hooks, TransformNeed } from '../plugin.js';
import type { declared } from '../schema/fields.js';

/** A node never loads zod, so a record is handed what it needs to describe its field. */
interface SchemaTools {
  z: typeof z;
  declared: typeof declared;
  catalogue: Catalogue;
}

/** What the parameters come to once M is known, and what the run's summary should say of them. */
interface Resolved<V> {
  parameters: V;
  notes: string[];
}

/** A plugin's transform, or a built-in one. Only the latter use the keys that are added here. */
export interface TransformRecord<V = Declared> extends Hooks<V> {
  name: string;
  description: string;
  parameters?: Parameters;
  needs?: TransformNeed[];
  /** The field of an algorithm that turns it on. A plugin's transform is listed under `transforms`. */
  option?: {
    key: string;
    schema(tools: SchemaTools): z.ZodType;
    /** Gives undefined for a value that turns it off. */
    parameters(value: never): V | undefined;
  };
  /** It is left out of a run in which it would change nothing. */
  isIdle?(run: RunInput): boolean;
  /** What the theory needs in its place, as the end of a sentence. */
  theoryNeeds?: string;
  /** Throws an InputError if its parameters do not fit the run. */
  resolve?(parameters: V, run: RunInput & { place: number }, dimension: number): Resolved<V>;
  /** The plugins' parts that it uses, named as in the catalogue's digests. */
  parts?(parameters: V): string[];
  /** Takes the place of an agent's own gradient. */
  estimator?(sampler: BatchSampler, parameters: V): Estimator;
  /** The iterations in a round, of which only the last has links. */
  roundLength?(parameters: V): number;
  /** Takes the place of plain doubles on the links. */
  codec?(parameters: V, context: CodecContext): Codec;
}

export interface CodecContext {
  settings: RunSettings;
  neighbourhood: Neighbourhood;
  trials: Trials;
  catalogue: Catalogue;
}

type BuiltIn<V = Declared> = TransformRecord<V> & Required<Pick<TransformRecord<V>, 'option'>>;

/** Infers the type of the parameters inside a built-in record, and then forgets it. */
export const builtIn = <V>(it: BuiltIn<V>) => it as unknown as BuiltIn;
