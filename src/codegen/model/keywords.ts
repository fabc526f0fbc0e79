import { isObject, type JsonObject } from '../../protocol/json.js';
import type { Shape } from './sdk.js';
import { UNKNOWN } from './shapes.js';

// Servers send schemas that no validator has seen, so a keyword of the wrong type is read as absent.
export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const members = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const text = (value: unknown): string => (typeof value === 'string' ? value : '');

const OBJECT_KEYWORDS = ['properties', 'additionalProperties', 'patternProperties'];
const ARRAY_KEYWORDS = ['items', 'prefixItems'];
const STRUCTURE_KEYWORDS = [...OBJECT_KEYWORDS, ...ARRAY_KEYWORDS, 'enum', 'const'];
export const COMBINING_KEYWORDS = ['$ref', 'allOf', 'anyOf', 'oneOf'];

const hasAny = (schema: unknown, keywords: readonly string[]): boolean =>
  isObject(schema) && keywords.some((keyword) => keyword in schema);

/** Whether a schema itself describes members, items or particular values. */
export const hasStructure = (schema: unknown): boolean => hasAny(schema, STRUCTURE_KEYWORDS);

/** Whether a schema says anything that a type can express. */
export const isTyped = (schema: unknown): boolean =>
  schema === false || hasStructure(schema) || hasAny(schema, ['type', ...COMBINING_KEYWORDS]);

export const variantsOf = (schema: JsonObject): unknown[] => list(schema.oneOf ?? schema.anyOf);

/** The schemas of members beyond `properties`. Conditions, and unions other than `chosen`, may bring any member. */
export function otherMembers(schema: JsonObject, chosen?: readonly unknown[]): unknown[] {
  const unions = [schema.oneOf, schema.anyOf].filter((variants) => variants !== chosen).flatMap(list);
  const dependents = Object.values(members(schema.dependentSchemas ?? schema.dependencies));
  return [
    schema.additionalProperties,
    schema.unevaluatedProperties,
    ...Object.values(members(schema.patternProperties)),
    [...unions, ...dependents, schema.then, schema.else].some(isTyped) || undefined,
  ].filter((other) => other !== undefined);
}

/** The JSON types that all of `parts` allow, or that their keywords imply. Undefined if they do not say. */
export function allowedTypes(parts: readonly JsonObject[]): unknown[] | undefined {
  const stated = parts.filter(({ type }) => type).map(({ type }) => new Set([type].flat()));
  const allows = (types: Set<unknown>, type: unknown) => types.has(type) || (type === 'integer' && types.has('number'));
  if (stated.length > 0) {
    const candidates = new Set(stated.flatMap((types) => [...types]));
    return [...candidates].filter((type) => stated.every((types) => allows(types, type)));
  }
  if (parts.some((part) => hasAny(part, OBJECT_KEYWORDS))) return ['object'];
  return parts.some((part) => hasAny(part, ARRAY_KEYWORDS)) ? ['array'] : undefined;
}

/** The only values that `parts` allow, if they list them. */
export function allowedValues(parts: readonly JsonObject[]): unknown[] | undefined {
  const constant = parts.findLast((part) => 'const' in part);
  return constant ? [constant.const] : (parts.findLast((part) => Array.isArray(part.enum))?.enum as unknown[]);
}

/** The narrowest type of a value that both languages can write. */
export function shapeOfValue(value: unknown): Shape {
  if (value === null) return { kind: 'null' };
  if (Array.isArray(value)) return { kind: 'array', of: UNKNOWN };
  if (isObject(value)) return { kind: 'map', of: UNKNOWN };
  if (typeof value === 'string' || typeof value === 'boolean') return { kind: 'literal', value };
  if (typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return { kind: 'literal', value };
  return { kind: 'int64' };
}

export function shapeOfScalar(type: unknown, parts: readonly JsonObject[]): Shape {
  if (type === 'integer') return { kind: parts.some(({ format }) => /^u?int64$/.test(text(format))) ? 'int64' : type };
  return type === 'string' || type === 'number' || type === 'boolean' || type === 'null' ? { kind: type } : UNKNOWN;
}

/** What tells one member of a union from the others: its title, or the value of its constant member. */
export function variantLabel(variant: unknown): string {
  const { title, properties } = members(variant);
  const tags = Object.values(members(properties)).map((property) => allowedValues([members(property)]));
  return text(title) || text(tags.find((values) => values?.length === 1)?.[0]);
}
