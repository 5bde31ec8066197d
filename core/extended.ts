/**
 * `{ ...base, ...more }`, for objects that every round reads. V8 gives each object that extends a spread a hidden
 * class of its own, so each new agent would throw the compiled code away, and later runs would be slower.
 */
export const extended = <Base extends object, More extends object>(base: Base, more: More) =>
  Object.assign({}, base, more) as NoInfer<Omit<Base, keyof More> & More>;
