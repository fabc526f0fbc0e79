import { type IdempotencyMode, KEY_ARGUMENT, META, type ToolDescription } from '../../protocol/messages.js';
import { list, members, text } from './keywords.js';
import { identifier, memberName, Namespace, type Naming, pascalCase, words } from './names.js';
import { readSchema } from './schema-reader.js';
import { ERROR_CLASSES, type Member, type NamedType, type Sdk, type Tool } from './sdk.js';
import { flatten, objectsOf, UNKNOWN } from './shapes.js';

const MAX_STEM = 80;
const MODES: readonly IdempotencyMode[] = ['optional', 'required', 'derive', 'off'];

interface Context {
  readonly naming: Naming;
  readonly typeNames: Namespace;
  readonly warnings: Set<string>;
}

/** A tool, and the part of its name that names its method. */
interface Entry {
  readonly listed: ToolDescription;
  readonly method: string;
}

const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

/** The one model that both emitters write out. It does not depend on the order of `listed`. */
export function buildSdk(
  listed: readonly ToolDescription[],
  { name, packageName }: Pick<Sdk, 'name' | 'packageName'>,
  naming: Naming,
): { sdk: Sdk; warnings: string[] } {
  const classes = ['Client', 'ClientOptions', 'Error', ...ERROR_CLASSES].map((suffix) => name + suffix);
  const typeNames = new Namespace([...classes, `Async${name}Client`]);
  const context = { naming, typeNames, warnings: new Set<string>() };

  const ungrouped: Entry[] = [];
  const groups = new Map<string, Entry[]>();
  for (const tool of distinct(listed, context)) {
    const [group, method] = split(tool.name);
    const member = group && memberName(group, naming, naming.clientMembers);
    const entry = { listed: tool, method };
    if (!member) ungrouped.push(entry);
    else if (!groups.get(member)?.push(entry)) groups.set(member, [entry]);
  }

  const byName = new Map<string, Member>();
  for (const tool of nameTools(ungrouped, undefined, context)) byName.set(tool.path[0], { name: tool.path[0], tool });
  for (const [member, entries] of groups) {
    const typeName = typeNames.claim(identifier(`${pascalCase(member)}Group`));
    const group = { typeName, tools: nameTools(entries, member, context) };
    byName.set(member, { ...byName.get(member), name: member, group });
  }
  const clientMembers = [...byName.values()].sort((a, b) => compare(a.name, b.name));
  const tools = clientMembers.flatMap(({ tool, group }) => [...(tool ? [tool] : []), ...(group?.tools ?? [])]);
  return { sdk: { name, packageName, members: clientMembers, tools }, warnings: [...context.warnings] };
}

function distinct(listed: readonly ToolDescription[], { warnings }: Context): ToolDescription[] {
  return listed
    .toSorted((a, b) => compare(a.name, b.name) || compare(JSON.stringify(a), JSON.stringify(b)))
    .filter(({ name }, position, sorted) => {
      const repeated = name === sorted[position - 1]?.name;
      if (repeated) warnings.add(`${JSON.stringify(name)} is listed more than once; one description was used.`);
      return !repeated;
    });
}

/** Splits a name at its first dot, slash or colon or, failing that, its first underscore, dash or space. */
function split(name: string): [group: string | undefined, method: string] {
  const start = Math.max(0, name.search(/[\p{L}\p{N}]/u));
  for (const separator of [/[./:]/, /[-_\s]/]) {
    const at = name.slice(start).search(separator) + start;
    if (at > start && words(name.slice(at)).length > 0) return [name.slice(start, at), name.slice(at + 1)];
  }
  return [undefined, name];
}

function nameTools(entries: readonly Entry[], group: string | undefined, context: Context): Tool[] {
  const { naming, warnings } = context;
  const wish = ({ method }: Entry) => memberName(method, naming, group ? undefined : naming.clientMembers);
  return [...new Namespace().claimAll(entries, ({ listed }) => listed.name, wish)].map(([entry, method]) => {
    const path = group ? ([group, method] as const) : ([method] as const);
    if (method !== wish(entry)) {
      warnings.add(
        `${JSON.stringify(entry.listed.name)} is client.${path.join('.')}: another tool has its usual name.`,
      );
    }
    return describe(entry.listed, path, context);
  });
}

function describe(listed: ToolDescription, path: Tool['path'], { typeNames, warnings }: Context): Tool {
  const types = new Map<string, NamedType>();
  const stem = pascalCase(path.join(' ')).slice(0, MAX_STEM);
  const read = (schema: unknown, input: boolean) =>
    readSchema(members(schema), {
      name: `${stem}${input ? 'Args' : 'Result'}`,
      input,
      namespace: typeNames,
      types,
      warn: (problem) => warnings.add(`${JSON.stringify(listed.name)}: ${problem}, so that part is untyped.`),
    });

  const input = read(listed.inputSchema, true);
  const objects = objectsOf(input, types);
  // The client makes a key wherever it finds this member.
  if (KEY_ARGUMENT in members(listed.inputSchema?.properties)) {
    for (const field of objects.flatMap(({ fields }) => fields)) if (field.key === KEY_ARGUMENT) field.required = false;
  }
  const policy = members(listed._meta?.[META.policy]);
  const reads = policy.kind === undefined ? listed.annotations?.readOnlyHint === true : policy.kind === 'read';
  return {
    name: listed.name,
    path,
    doc: text(listed.description) || text(listed.title),
    kind: reads ? 'read' : 'write',
    scopes: list(policy.scopes).map(text),
    feature: text(policy.feature) || undefined,
    idempotency: MODES.find((mode) => mode === policy.idempotency),
    input,
    parameters: flatten(objects),
    output: listed.outputSchema ? read(listed.outputSchema, false) : UNKNOWN,
    types,
  };
}
