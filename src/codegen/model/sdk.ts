import type { IdempotencyMode, Kind } from '../../protocol/messages.js';

/** A JSON value's type, in terms that both languages can write. Objects with members are always `named`. */
export type Shape =
  | { readonly kind: 'unknown' | 'never' | 'null' | 'boolean' | 'string' | 'number' | 'integer' | 'int64' }
  | { readonly kind: 'literal'; readonly value: string | number | boolean }
  | { readonly kind: 'array' | 'map'; readonly of: Shape }
  | { readonly kind: 'tuple'; readonly items: readonly Shape[]; readonly required: number; readonly rest?: Shape }
  | { readonly kind: 'union'; readonly members: readonly Shape[] }
  | { readonly kind: 'named'; readonly name: string };

export interface Field {
  /** The member's name on the wire. */
  readonly key: string;
  readonly shape: Shape;
  required: boolean;
  readonly doc: string;
}

export interface Struct {
  readonly kind: 'struct';
  readonly fields: Field[];
  /** The type of other members, where the schema invites them. */
  extra?: Shape;
}

export interface NamedType {
  readonly name: string;
  readonly doc: string;
  /** Whether callers write values of this type, rather than read them. */
  readonly input: boolean;
  definition: Shape | Struct;
}

export type Types = ReadonlyMap<string, NamedType>;

export interface Tool {
  /** The tool's name on the wire. */
  readonly name: string;
  /** The members that lead from the client to its method. */
  readonly path: readonly [string] | readonly [string, string];
  readonly doc: string;
  readonly kind: Kind;
  readonly scopes: readonly string[];
  readonly feature?: string;
  readonly idempotency?: IdempotencyMode;
  readonly input: Shape;
  /** `input` as one flat list, even where it is a union. */
  readonly parameters: Struct;
  readonly output: Shape;
  readonly types: Types;
}

/** A member of the client: a method, a group of methods, or a group that can also be called. */
export interface Member {
  readonly name: string;
  readonly tool?: Tool;
  readonly group?: { readonly typeName: string; readonly tools: readonly Tool[] };
}

export interface Sdk {
  /** The prefix of the client's and the errors' class names. */
  readonly name: string;
  readonly packageName: string;
  readonly members: readonly Member[];
  readonly tools: readonly Tool[];
}

/** The runtime's error classes, which an SDK exports with its name in front. */
export const ERROR_CLASSES = [
  'AuthError',
  'PermissionError',
  'RateLimitError',
  'ScopeError',
  'ToolError',
  'TransportError',
] as const;
