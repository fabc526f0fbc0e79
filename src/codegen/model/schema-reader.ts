import { isObject, type JsonObject, writeJson } from '../../protocol/json.js';
import {
  allowedTypes,
  allowedValues,
  COMBINING_KEYWORDS,
  hasStructure,
  isTyped,
  list,
  members,
  otherMembers,
  shapeOfScalar,
  shapeOfValue,
  text,
  variantLabel,
  variantsOf,
} from './keywords.js';
import { identifier, type Namespace, pascalCase } from './names.js';
import { Resolver } from './resolver.js';
import type { NamedType, Shape, Struct } from './sdk.js';
import { NEVER, UNKNOWN, union } from './shapes.js';

/** Arrays, maps and unions nested deeper than this would overwhelm Python's parser and both type checkers. */
const MAX_DEPTH = 32;
const MAX_NAME = 80;
const MAX_DEFAULT = 80;

export interface ReaderOptions {
  /** What to call the schema's own type. The names of the types inside it start with this. */
  readonly name: string;
  readonly input: boolean;
  readonly namespace: Namespace;
  /** Receives each type that gets a name. */
  readonly types: Map<string, NamedType>;
  warn(problem: string): void;
}

/** Where in a schema the reader is. */
interface Place {
  /** What to call an object found here. */
  readonly name: string;
  readonly depth: number;
  /** Whether an object or array stands between here and the type being defined, which makes recursion legal. */
  readonly enclosed: boolean;
}

/** Turns one JSON Schema into types. Where a type cannot say what the schema does, it admits more values, not fewer. */
export function readSchema(root: JsonObject, options: ReaderOptions): Shape {
  return new SchemaReader(root, options).read();
}

class SchemaReader {
  readonly #resolver: Resolver;
  readonly #shapes = new Map<JsonObject, Shape>();
  readonly #referenced = new Map<JsonObject, { type: NamedType; state: 'waiting' | 'open' | 'done' }>();
  /** Members and enclosed references are read from a queue, so that cycles end and long chains need no deep stack. */
  readonly #queue: (() => void)[] = [];

  constructor(
    readonly root: JsonObject,
    readonly options: ReaderOptions,
  ) {
    this.#resolver = new Resolver(root, options.warn);
  }

  read(): Shape {
    const shape = this.#reference(this.root, { name: this.options.name, depth: 0, enclosed: true });
    for (const work of this.#queue) work();
    return shape;
  }

  #shape(schema: unknown, place: Place): Shape {
    if (!isObject(schema)) return schema === false ? NEVER : UNKNOWN;
    // Outside an object or array, each reading must look for cycles afresh.
    const shape =
      (place.enclosed && this.#shapes.get(schema)) || this.#name(this.#define(schema, place), place, schema);
    this.#shapes.set(schema, shape);
    return shape;
  }

  #define(schema: JsonObject, place: Place): Shape | Struct {
    if (place.depth > MAX_DEPTH) return this.#giveUp(`a type nests more than ${MAX_DEPTH} deep`);
    const definition = this.#combine(schema, place);
    return schema.nullable === true ? union([this.#name(definition, place, schema), { kind: 'null' }]) : definition;
  }

  #combine(schema: JsonObject, place: Place): Shape | Struct {
    const combiners = COMBINING_KEYWORDS.filter((keyword) => keyword in schema);
    if (combiners.length === 0) return this.#merge([schema], place);
    if (combiners.length === 1 && !hasStructure(schema)) {
      // A reference with only notes or bounds beside it keeps its name.
      const all = list(schema.allOf).filter(isTyped);
      if (all.length === 1) return this.#shape(all[0], { ...place, depth: place.depth + 1 });
      if ('$ref' in schema) {
        const name = this.#join(this.options.name, text(schema.$ref).split(/[/#]/).at(-1) ?? '');
        return this.#reference(this.#resolver.target(schema), { ...place, name });
      }
    }
    const parts = this.#resolver.parts([schema]);
    if (!parts) return UNKNOWN;
    const variants = parts.map(variantsOf).find((options) => options.some(isTyped));
    return variants ? this.#union(parts, variants, place) : this.#merge(parts, place);
  }

  #union(shared: readonly JsonObject[], variants: readonly unknown[], place: Place): Shape {
    const several = variants.filter((variant) => members(variant).type !== 'null').length > 1;
    const structured = shared.some((part) => hasStructure(part) || otherMembers(part, variants).length > 0);
    const typed = shared.some(({ type }) => type);
    const shapes = variants.map((variant, position) => {
      const name = several ? this.#join(place.name, variantLabel(variant) || `option ${position + 1}`) : place.name;
      const inner = { ...place, name, depth: place.depth + 1 };
      if (!isObject(variant) || !(structured || (typed && !isTyped(variant)))) return this.#shape(variant, inner);
      const parts = this.#resolver.parts([...shared, variant]);
      return parts ? this.#name(this.#merge(parts, inner, variants), inner, variant) : UNKNOWN;
    });
    return union(shapes);
  }

  /** The type of what satisfies all of `parts`. `chosen` is the union among them that the caller has dealt with. */
  #merge(parts: readonly JsonObject[], place: Place, chosen?: readonly unknown[]): Shape | Struct {
    const values = allowedValues(parts);
    if (values) return union(values.map(shapeOfValue));
    const shapes = allowedTypes(parts)?.map((type) => {
      if (type === 'object') return this.#object(parts, place, chosen);
      return type === 'array' ? this.#array(parts, place) : shapeOfScalar(type, parts);
    }) ?? [UNKNOWN];
    return (shapes.length === 1 && shapes[0]) || union(shapes.map((shape) => this.#name(shape, place, parts.at(-1))));
  }

  #array(parts: readonly JsonObject[], place: Place): Shape {
    const { items, prefixItems, additionalItems, minItems, maxItems } =
      parts.findLast((part) => part.items !== undefined || part.prefixItems) ?? {};
    const leading = list(prefixItems ?? items);
    const rest = this.#shape(Array.isArray(items) ? additionalItems : items, this.#inside(place, 'item'));
    if (leading.length === 0) return { kind: 'array', of: rest };
    return {
      kind: 'tuple',
      items: leading.map((item, position) => this.#shape(item, this.#inside(place, `item ${position + 1}`))),
      required: typeof minItems === 'number' ? minItems : 0,
      rest: rest.kind === 'never' || maxItems === leading.length ? undefined : rest,
    };
  }

  #object(parts: readonly JsonObject[], place: Place, chosen?: readonly unknown[]): Shape | Struct {
    const required = new Set(parts.flatMap((part) => list(part.required)).filter((key) => typeof key === 'string'));
    const properties = new Map<string, unknown>();
    for (const [key, schema] of parts.flatMap((part) => Object.entries(members(part.properties)))) {
      properties.set(key, this.#resolver.both(properties.get(key), schema));
    }
    const others = parts.flatMap((part) => otherMembers(part, chosen));
    const extra = (from: Place) => union(others.map((schema) => this.#shape(schema, this.#inside(from, 'value'))));

    // `properties: {}` is how servers list a tool without arguments; anywhere else it means any object.
    const noArguments = this.options.input && parts.includes(this.root) && this.root.properties;
    if (properties.size === 0 && (others.length > 0 || !noArguments)) {
      return { kind: 'map', of: others.length > 0 ? extra(place) : UNKNOWN };
    }
    const struct: Struct = { kind: 'struct', fields: [] };
    this.#queue.push(() => {
      const top = { ...place, depth: 0 };
      for (const key of new Set([...properties.keys(), ...required])) {
        const schema = properties.get(key);
        const shape = this.#shape(schema, this.#inside(top, key));
        struct.fields.push({ key, shape, required: required.has(key), doc: this.#doc(schema) });
      }
      if (others.some(Boolean)) struct.extra = extra(top);
    });
    return struct;
  }

  #reference(schema: JsonObject | boolean, place: Place): Shape {
    if (typeof schema === 'boolean') return this.#shape(schema, place);
    const entry = this.#referenced.get(schema) ?? { type: this.#declare(UNKNOWN, place, schema), state: 'waiting' };
    this.#referenced.set(schema, entry);
    const define = (depth: number) => {
      if (entry.state !== 'waiting') return;
      entry.state = 'open';
      entry.type.definition = this.#define(schema, { name: entry.type.name, depth, enclosed: false });
      entry.state = 'done';
    };
    if (place.enclosed) this.#queue.push(() => define(0));
    else if (entry.state === 'open') return this.#giveUp('a $ref leads straight back to itself');
    else define(place.depth + 1);
    return { kind: 'named', name: entry.type.name };
  }

  /** Python cannot write an object's type in place, so each one gets a name. */
  #name(definition: Shape | Struct, place: Place, schema: unknown): Shape {
    if (definition.kind !== 'struct') return definition;
    return { kind: 'named', name: this.#declare(definition, place, schema).name };
  }

  #declare(definition: Shape | Struct, place: Place, schema: unknown): NamedType {
    const { namespace, input, types } = this.options;
    const name = namespace.claim(identifier(place.name));
    const type = { name, doc: text(members(schema).description), input, definition };
    types.set(name, type);
    return type;
  }

  #doc(schema: unknown): string {
    const { description, deprecated, default: fallback } = members(schema);
    const shown = fallback !== undefined && fallback !== null && this.#resolver.size(fallback) <= MAX_DEFAULT;
    return [text(description).trim(), shown && `Default: ${writeJson(fallback)}`, deprecated === true && 'Deprecated.']
      .filter(Boolean)
      .join('\n');
  }

  #inside(place: Place, label: string): Place {
    return { name: this.#join(place.name, label), depth: place.depth + 1, enclosed: true };
  }

  #join(outer: string, label: string): string {
    return (outer.length > MAX_NAME ? this.options.name : outer) + pascalCase(label.slice(0, MAX_NAME));
  }

  #giveUp(problem: string): Shape {
    this.options.warn(problem);
    return UNKNOWN;
  }
}
