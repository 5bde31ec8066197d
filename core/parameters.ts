/** A setting in the experiment file. One without a default is required, unless it is `optional`. */
export type Parameter = { description: string; optional?: true } & (
  | { type: 'number' | 'integer'; default?: number; min?: number; above?: number; max?: number }
  | { type: 'numbers'; default?: number[] }
  | { type: 'integers'; default?: number[]; min?: number; above?: number; max?: number }
  | { type: 'boolean'; default?: boolean }
  | { type: 'string'; default?: string; oneOf?: string[] }
);
export type Parameters = Record<string, Parameter>;

interface ValueTypes {
  number: number;
  integer: number;
  numbers: number[];
  integers: number[];
  boolean: boolean;
  string: string;
}
export type Values<P extends Parameters> = {
  [Name in keyof P]:
    ValueTypes[P[Name]['type']] | (P[Name] extends { optional: true } ? undefined : never);
};

/** The parameters that a catalogue entry declares, which a spec holds beside its fixed fields. */
export type Declared = Record<string, unknown>;

/** The schema has checked a spec's declared parameters, so it can stand for their values. */
export const valuesOf = (spec: Declared) => spec as Values<Parameters>;
