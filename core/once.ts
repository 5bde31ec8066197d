/** Computes once for each object, which must then not change. */
export function onceFor<Key extends object, Value>(compute: (key: Key) => Value) {
  const known = new WeakMap<Key, Value>();
  return (key: Key): Value => (known.has(key) ? known : known.set(key, compute(key))).get(key)!;
}
