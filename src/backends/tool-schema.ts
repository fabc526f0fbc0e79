import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import type { Validation } from '../guards/call.js';
import type { JsonObject } from '../protocol/json.js';
import { andThen, type Maybe } from '../runtime/maybe.js';
import type { Schema } from './define-tool.js';

/** A library tool's schema, as it is listed and as it is checked. */
export interface ToolSchema {
  /** Undefined when its library cannot write JSON Schema. */
  readonly listed: JsonObject | undefined;
  check(value: unknown): Maybe<Validation>;
}

export async function toolSchema(schema: Schema, side: 'input' | 'output'): Promise<ToolSchema> {
  if (!('~standard' in schema)) {
    const { compileSchema } = await import('./json-schema.js');
    return { listed: schema, check: compileSchema(schema, { checkFormats: true }) };
  }
  const standard = (schema as StandardSchemaV1)['~standard'];
  return {
    listed: await toJsonSchema(schema as StandardSchemaV1, side),
    check: (value) =>
      andThen(standard.validate(value), (checked) =>
        checked.issues ? { issues: checked.issues.map(toIssue) } : checked,
      ),
  };
}

const toIssue = ({ path = [], message }: StandardSchemaV1.Issue) => ({
  path: Array.from(path, (part) => String(typeof part === 'object' ? part.key : part)).join('.'),
  message,
});

/** Each library's way to leave out a rule that JSON Schema cannot state. The schema itself still checks it. */
const LENIENT: Record<string, JsonObject> = {
  zod: { unrepresentable: 'any' },
  arktype: { fallback: (context: { base: unknown }) => context.base },
  valibot: { errorMode: 'ignore' },
};

async function toJsonSchema(schema: StandardSchemaV1, side: 'input' | 'output'): Promise<JsonObject | undefined> {
  const { vendor } = schema['~standard'];
  // Valibot keeps its converter in a package of its own.
  const convertible =
    vendor === 'valibot' ? (await import('@valibot/to-json-schema')).toStandardJsonSchema(schema as never) : schema;
  const { jsonSchema } = convertible['~standard'] as Partial<StandardJSONSchemaV1.Props>;
  return jsonSchema?.[side]({ target: 'draft-2020-12', libraryOptions: LENIENT[vendor] });
}
