import { block, bracket, type Layout, lines, SPACE_OR_BREAK } from '../layout.js';
import { ERROR_CLASSES, type Member, type Sdk, type Tool } from '../model/sdk.js';
import { inDependencyOrder, objectsOf } from '../model/shapes.js';
import { NOTICE } from '../text.js';
import { assigned, declaration, docComment, propertyName, single, string } from './types.js';

/** The SDK is one module, since no spelling of a relative import suits every compiler setting and runtime. */
export const indexModule = (sdk: Sdk): Layout =>
  lines(
    [
      `// ${NOTICE}\nimport * as belay from 'mcp-belay/client';`,
      errorExports(sdk),
      "export type { CallOptions } from 'mcp-belay/client';",
      metadata(sdk),
      clientClass(sdk),
      sdk.members.some(({ tool, group }) => tool && group) && CALLABLE,
      ...sdk.tools.flatMap((tool) => inDependencyOrder([tool.input, tool.output], tool.types)).map(declaration),
    ],
    '\n\n',
  );

function errorExports({ name }: Sdk): Layout {
  const classes = [`BelayError as ${name}Error`, ...ERROR_CLASSES.map((error) => `${error} as ${name}${error}`)];
  return ['export ', bracket('{', [...classes, 'ToolError'], '}', true), " from 'mcp-belay/client';"];
}

function metadata({ tools }: Sdk): Layout {
  const entries = tools.map(({ name, path, kind, scopes, feature, idempotency }) => {
    const fields = [
      `method: ${string(path.join('.'))}`,
      `kind: ${string(kind)}`,
      ['scopes: ', bracket('[', scopes.map(string), ']')],
      ...(feature ? [`requiresFeature: ${string(feature)}`] : []),
      ...(idempotency ? [`idempotency: ${string(idempotency)}`] : []),
    ];
    // Written plainly, this key would set the object's prototype.
    return [name === '__proto__' ? "['__proto__']" : propertyName(name), ': ', bracket('{', fields, '}', true), ','];
  });
  return [
    ['export type ToolName =', assigned(tools.map(({ name }) => string(name))), ';'],
    `

export interface ToolMeta {
  /** Where the tool is on the client. */
  readonly method: string;
  readonly kind: 'read' | 'write';
  readonly scopes: readonly string[];
  /** The feature that the caller's plan must include. */
  readonly requiresFeature?: string;
  /** How the server treats idempotency keys, if it says. */
  readonly idempotency?: 'optional' | 'required' | 'derive' | 'off';
}

`,
    block('export const TOOL_META: Readonly<Record<ToolName, ToolMeta>> = {', lines(entries), '};'),
  ];
}

function clientClass({ name, members }: Sdk): Layout {
  const head = `const knownTools = Object.entries(TOOL_META).map(([name, { kind }]) => ({
  name,
  annotations: { readOnlyHint: kind === 'read' },
}));

type _Target = { url: string | URL } | Exclude<belay.Target, string | URL>;

/** The server's URL, or the command that starts it, and how to call it. */
export type ${name}ClientOptions = _Target & belay.ClientOptions;

export class ${name}Client {`;
  return block(head, lines([constructorOf(name), ...members.map(member), OWN_METHODS], '\n\n'), '}');
}

const constructorOf = (name: string) => `readonly #client: belay.BelayClient;

/** The client connects at its first call. */
constructor(options: ${name}ClientOptions) {
  this.#client = new belay.BelayClient('command' in options ? options : options.url, { knownTools, ...options });
}`;

const OWN_METHODS = `/** Calls any tool by its name on the wire, and returns the whole MCP result. */
callTool(name: string, args?: object, options?: belay.CallOptions): Promise<belay.CallToolResult> {
  return this.#client.call(name, args, options);
}

/** The tools that the server lists now. */
listTools(): Promise<belay.ToolDescription[]> {
  return this.#client.listTools();
}

close(): Promise<void> {
  return this.#client.close();
}

async #call<Result>(name: ToolName, args: unknown, options?: belay.CallOptions): Promise<Result> {
  return belay.resultValue(await this.#client.call(name, args as object | undefined, options)) as Result;
}`;

// `Object.assign` would fail on a method called `name` or `length`.
const CALLABLE = `/** Joins a tool and the group of tools that shares its name. */
function callable<Method, Group>(method: Method, group: Group): Method & Group {
  return Object.defineProperties(method, Object.getOwnPropertyDescriptors(group)) as Method & Group;
}`;

function member({ name, tool, group }: Member): Layout {
  const head = [docComment(tool?.doc ?? ''), `readonly ${name} = `];
  const methods = group?.tools.map((each) => [docComment(each.doc), `${each.path[1]}: `, method(each), ',']);
  const values = [...(tool ? [method(tool)] : []), ...(methods ? [block('{', lines(methods), '}')] : [])];
  return [head, values.length > 1 ? ['callable', bracket('(', values, ')')] : values, ';'];
}

/** Whether a call with no arguments is valid. */
export const needsNoArguments = (tool: Tool): boolean =>
  objectsOf(tool.input, tool.types).some(({ fields }) => fields.every(({ required }) => !required));

function method(tool: Tool): Layout {
  const args = [needsNoArguments(tool) ? 'args?: ' : 'args: ', single(tool.input)];
  const signature = [bracket('(', [args, 'options?: belay.CallOptions'], ')'), ': Promise<', single(tool.output), '>'];
  const body = ['this.#call', bracket('(', [string(tool.name), 'args', 'options'], ')')];
  return [signature, ' =>', { group: { indent: [SPACE_OR_BREAK, body] } }];
}
