/**
 * `{ ...base, ...more }`, for objects that every call makes or reads. Written that way in place, a member that `base` lacks makes
 * Node 20 build a new hidden class each time, at ten times the cost. Starting with any other member avoids that.
 */
export const merged = <Base extends object, More extends object>(base: Base | undefined, more: More): Base & More =>
  ({ __proto__: Object.prototype, ...base, ...more }) as unknown as Base & More;
