/** Most steps of a call answer at once, and a promise for each would cost more than the steps do. */
export type Maybe<Value> = Value | Promise<Value>;

export const andThen = <Value, Next>(value: Maybe<Value>, next: (value: Value) => Maybe<Next>): Maybe<Next> =>
  value instanceof Promise ? value.then(next) : next(value);
