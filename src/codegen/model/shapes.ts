import type { Field, NamedType, Shape, Struct, Types } from './sdk.js';

export const UNKNOWN: Shape = { kind: 'unknown' };
export const NEVER: Shape = { kind: 'never' };

export const alternatives = (shape: Shape): readonly Shape[] => (shape.kind === 'union' ? shape.members : [shape]);

/** The flat union of some shapes, without repeats and with `null` last. */
export function union(shapes: readonly Shape[]): Shape {
  const all = shapes.flatMap(alternatives).filter(({ kind }) => kind !== 'never');
  if (all.some(({ kind }) => kind === 'unknown')) return UNKNOWN;
  const members = [...new Map(all.map((shape) => [JSON.stringify(shape), shape])).values()];
  members.sort((a, b) => Number(a.kind === 'null') - Number(b.kind === 'null'));
  return members.length > 1 ? { kind: 'union', members } : (members[0] ?? NEVER);
}

export function children(shape: Shape | Struct): readonly Shape[] {
  switch (shape.kind) {
    case 'array':
    case 'map':
      return [shape.of];
    case 'tuple':
      return shape.rest ? [...shape.items, shape.rest] : shape.items;
    case 'union':
      return shape.members;
    case 'struct':
      return [...shape.fields.map((field) => field.shape), ...(shape.extra ? [shape.extra] : [])];
    default:
      return [];
  }
}

/** The names of the types that a shape mentions directly. */
export const mentions = (shape: Shape | Struct): string[] =>
  shape.kind === 'named' ? [shape.name] : children(shape).flatMap(mentions);

/** The types that `roots` need, each after those that it mentions unless they form a cycle. */
export function inDependencyOrder(roots: readonly (Shape | Struct)[], types: Types): NamedType[] {
  const ordered: NamedType[] = [];
  const seen = new Set<string>();
  // A chain of references can be longer than the call stack is deep.
  const stack: (string | NamedType)[] = roots.flatMap(mentions).reverse();
  for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
    if (typeof next !== 'string') ordered.push(next);
    else if (!seen.has(next)) {
      seen.add(next);
      const type = types.get(next) as NamedType;
      stack.push(type);
      for (const name of mentions(type.definition).reverse()) stack.push(name);
    }
  }
  return ordered;
}

/** The kinds of object that a shape can be, looking through names and unions. */
export function objectsOf(shape: Shape, types: Types): Struct[] {
  const objects: Struct[] = [];
  const reached = new Set<Shape | Struct>([shape]);
  for (const next of reached) {
    if (next.kind === 'struct') objects.push(next);
    else if (next.kind === 'map') objects.push({ kind: 'struct', fields: [], extra: next.of });
    else if (next.kind === 'unknown') objects.push({ kind: 'struct', fields: [], extra: UNKNOWN });
    else if (next.kind === 'named') reached.add((types.get(next.name) as NamedType).definition);
    else if (next.kind === 'union') for (const member of next.members) reached.add(member);
  }
  return objects;
}

/** One object that admits whatever any of `objects` does. */
export function flatten(objects: readonly Struct[]): Struct {
  const byKey = new Map<string, Field[]>();
  for (const field of objects.flatMap(({ fields }) => fields)) {
    if (!byKey.get(field.key)?.push(field)) byKey.set(field.key, [field]);
  }
  const fields = [...byKey].map(([key, versions]) => ({
    key,
    shape: union(versions.map(({ shape }) => shape)),
    required: versions.length === objects.length && versions.every(({ required }) => required),
    doc: versions.find(({ doc }) => doc)?.doc ?? '',
  }));
  const extra = union(objects.map((object) => object.extra ?? NEVER));
  return { kind: 'struct', fields, extra: extra.kind === 'never' ? undefined : extra };
}
