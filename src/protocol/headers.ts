import { asObject, ExactNumber, isObject, type JsonObject } from './json.js';

export type Headers = Readonly<Record<string, string | string[] | undefined>>;

export const header = (headers: Headers, name: string): string | undefined => {
  const value = headers[name];
  return Array.isArray(value) ? value.join(', ') : value;
};

const ENCODED = /^=\?base64\?(.*)\?=$/;
const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;
const PRINTABLE = /^[\t\x20-\x7e]*$/;

export const encodeHeader = (value: string): string =>
  value !== '' && value === value.trim() && PRINTABLE.test(value) && !ENCODED.test(value)
    ? value
    : `=?base64?${Buffer.from(value).toString('base64')}?=`;

/** Undefined when the value is malformed. */
export function decodeHeader(value: string): string | undefined {
  const base64 = ENCODED.exec(value)?.[1];
  if (base64 === undefined) return PRINTABLE.test(value) ? value : undefined;
  return BASE64.test(base64) ? Buffer.from(base64, 'base64').toString() : undefined;
}

/** The body's value that `Mcp-Name` repeats, for the methods that have one. */
export function mirroredName(method: string, params: JsonObject | undefined): string | undefined {
  const name =
    method === 'tools/call' || method === 'prompts/get'
      ? params?.name
      : method === 'resources/read'
        ? params?.uri
        : undefined;
  return typeof name === 'string' ? name : undefined;
}

/** An argument that its schema marks with `x-mcp-header`. */
export interface MirroredArgument {
  readonly header: string;
  readonly path: readonly string[];
}

export function mirroredArguments(schema: JsonObject, path: readonly string[] = []): MirroredArgument[] {
  return Object.entries(asObject(schema.properties) ?? {}).flatMap(([name, property]) => {
    if (!isObject(property)) return [];
    const mark = property['x-mcp-header'];
    if (typeof mark !== 'string' || !/^[\w!#$%&'*+.^`|~-]+$/.test(mark))
      return mirroredArguments(property, [...path, name]);
    return { header: `mcp-param-${mark.toLowerCase()}`, path: [...path, name] };
  });
}

function primitiveAt(args: JsonObject, path: readonly string[]): unknown {
  const value = path.reduce<unknown>(
    (parent, name) => (isObject(parent) && Object.hasOwn(parent, name) ? parent[name] : undefined),
    args,
  );
  return typeof value === 'object' && !(value instanceof ExactNumber) ? undefined : value;
}

export function argumentHeaders(mirrored: readonly MirroredArgument[], args: JsonObject): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const { header, path } of mirrored) {
    const value = primitiveAt(args, path);
    if (value !== undefined) headers[header] = encodeHeader(`${value}`);
  }
  return headers;
}

/** The first header that is missing or does not say what the body says. */
export function mismatchedArgument(
  mirrored: readonly MirroredArgument[],
  args: JsonObject,
  headers: Headers,
): string | undefined {
  return mirrored.find(({ header: name, path }) => {
    const value = primitiveAt(args, path);
    const sent = header(headers, name);
    if (value === undefined || sent === undefined) return value !== sent;
    const decoded = decodeHeader(sent);
    return typeof value === 'number' ? !decoded || Number(decoded) !== value : decoded !== `${value}`;
  })?.header;
}
