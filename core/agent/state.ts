/** An agent's state is a tree of named vectors, so each part saves its own and none knows the others'. */
import { bytesOf, numbersOf } from '../vector.js';

type Vector = Float64Array | Int32Array | Uint16Array;

/** A Map is for vectors that are made only once the run needs them. */
export type StateTree =
  | Vector
  | Map<string, Float64Array>
  | readonly StateTree[]
  | { readonly [name: string]: StateTree }
  | undefined;

/** The vectors' bytes, by paths such as `algorithm/y`. */
export type Saved = Record<string, Uint8Array>;

type Leaf = [path: string, leaf: Vector | Map<string, Float64Array>];

export function leavesOf(tree: StateTree, path = ''): Leaf[] {
  if (!tree) return [];
  if (ArrayBuffer.isView(tree) || tree instanceof Map) return [[path, tree as Leaf[1]]];
  return Object.entries(tree).flatMap(([name, part]) =>
    leavesOf(part, path ? `${path}/${name}` : name),
  );
}

export function save(tree: StateTree): Saved {
  const saved: Saved = {};
  for (const [path, leaf] of leavesOf(tree)) {
    if (leaf instanceof Map)
      for (const [name, vector] of leaf) saved[`${path}/${name}`] = bytesOf(vector).slice();
    else saved[path] = bytesOf(leaf).slice();
  }
  return saved;
}

/** Gives the vectors that were saved under a path, each named by the rest of its own. */
export const savedUnder = (saved: Saved, path: string) =>
  Object.entries(saved).flatMap(([name, bytes]): [string, Uint8Array][] =>
    name.startsWith(`${path}/`) ? [[name.slice(path.length + 1), bytes]] : [],
  );

export const otherState = () =>
  new Error('its state has other vectors than when it was saved: make them all in init');

export function restore(tree: StateTree, saved: Saved): void {
  for (const [path, leaf] of leavesOf(tree)) {
    if (leaf instanceof Map)
      for (const [name, bytes] of savedUnder(saved, path)) {
        const numbers = numbersOf(bytes).slice();
        // A vector that `init` has already made may be in use.
        if (leaf.has(name)) leaf.get(name)!.set(numbers);
        else leaf.set(name, numbers);
      }
    else if (saved[path]?.length === leaf.byteLength) bytesOf(leaf).set(saved[path]);
    else throw otherState();
  }
}
