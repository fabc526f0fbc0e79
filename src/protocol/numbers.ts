import { ExactNumber, isObject } from './json.js';

/** For schema validators, which know only doubles. */
export const withDoubles = <Value>(value: Value): Value => convert(value, Number) as Value;

/** For code in this process, which must never be handed a rounded id. */
export const withBigints = <Value>(value: Value): Value =>
  convert(value, (text) => (/^-?\d{1,400}$/.test(text) ? BigInt(text) : Number(text))) as Value;

/** Copies only the parts that hold an exact number. */
function convert(value: unknown, to: (text: string) => unknown): unknown {
  if (typeof value === 'bigint') return to(`${value}`);
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof ExactNumber) return to(value.text);
  if (isObject(value)) {
    let copy = value;
    for (const key in value) {
      const converted = convert(value[key], to);
      if (converted === value[key]) continue;
      if (copy === value) copy = { ...value };
      copy[key] = converted;
    }
    return copy;
  }
  const items = value as unknown[];
  let copy = items;
  for (let index = 0; index < items.length; index++) {
    const converted = convert(items[index], to);
    if (converted === items[index]) continue;
    if (copy === items) copy = [...items];
    copy[index] = converted;
  }
  return copy;
}
