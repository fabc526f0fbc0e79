import { printable } from '../../runtime/printable.js';
import { bracket, join, type Layout, NOTHING_OR_BREAK, SPACE_OR_BREAK } from '../layout.js';
import type { Field, Shape, Types } from '../model/sdk.js';
import { alternatives, children, UNKNOWN, union } from '../model/shapes.js';
import { proseLines, quote } from '../text.js';

export const string = (text: string): string => quote(text, '"');

const SCALARS = { boolean: 'bool', string: 'str', number: 'float', integer: 'int', int64: 'int' };

/** A docstring whose value is `prose`. mypy obeys a line that starts `# mypy:` even inside a string. */
export function docstring(prose: readonly string[]): string | undefined {
  if (prose.length === 0) return undefined;
  const body = prose
    // Python cannot load a docstring that holds half of a surrogate pair.
    .map((line) => line.replace(/\p{Cs}/gu, '\ufffd'))
    .map((line) => printable(line.replaceAll('\\', '\\\\').replace(/"(?="|$)|^"/g, '\\"')))
    .map((line) => line.replace(/^# mypy:/, '\\x23 mypy:'))
    .join('\n');
  return prose.length === 1 ? `"""${body}"""` : `"""${body}\n"""`;
}

/** A description followed by a section, such as `Args:`, about those of `fields` that have something to say. */
export function proseWithSection(
  doc: string,
  heading: string,
  fields: readonly Pick<Field, 'key' | 'doc'>[],
): string[] {
  const entries = fields.flatMap(({ key, doc }) =>
    proseLines(doc).map((line, at) => (at === 0 ? `    ${key}: ${line}` : line && `        ${line}`)),
  );
  const summary = proseLines(doc);
  return entries.length === 0 ? summary : [...summary, '', heading, ...entries].slice(summary.length > 0 ? 0 : 1);
}

/** `A | B`, which gains brackets of its own if it is too long for a line and has none around it. */
export function either(options: readonly Layout[], bare = false): Layout {
  if (options.length === 1) return options;
  const choices = { group: join(options, [SPACE_OR_BREAK, '| ']) };
  if (!bare) return choices;
  const [open, close] = [
    { flat: '', broken: '(' },
    { flat: '', broken: ')' },
  ];
  return { group: [open, { indent: [NOTHING_OR_BREAK, choices] }, NOTHING_OR_BREAK, close] };
}

export const subscript = (name: string, argument: Layout): Layout => ({
  group: [name, '[', { indent: [NOTHING_OR_BREAK, argument] }, NOTHING_OR_BREAK, ']'],
});

/** Writes one module's annotations, and notes what it must import for them. */
export class Annotations {
  readonly typing = new Set<string>();
  readonly named = new Set<string>();
  usesBuiltins = false;
  /** The members of the class being written. */
  hidden: ReadonlySet<string> = new Set();

  fromTyping(name: string): string {
    this.typing.add(name);
    return name;
  }

  builtin(name: string): string {
    if (!this.hidden.has(name)) return name;
    this.usesBuiltins = true;
    return `_builtins.${name}`;
  }

  /** The alternatives that make up a shape. */
  options(shape: Shape, types: Types): Layout[] {
    const literals: string[] = [];
    const others: Shape[] = [];
    for (const member of alternatives(shape)) {
      if (member.kind !== 'literal') others.push(member);
      else if (typeof member.value === 'string') literals.push(string(member.value));
      else if (typeof member.value === 'boolean') literals.push(member.value ? 'True' : 'False');
      else if (Number.isInteger(member.value)) literals.push(String(member.value));
      else others.push({ kind: 'number' });
    }
    const rest = others.length > 0 ? this.#together(alternatives(union(others)), types) : [];
    return literals.length > 0 ? [[this.fromTyping('Literal'), bracket('[', literals, ']')], ...rest] : rest;
  }

  /** mypy cannot choose between two `dict` types for a literal, so a union's maps become one. */
  #together(members: readonly Shape[], types: Types): Layout[] {
    const values = members.flatMap((member) => mapValues(member, types));
    const options = members.filter(({ kind }) => kind !== 'map').map((member) => this.#single(member, types));
    if (values.length === 0) return options;
    // Unlike a `dict` of the union, a `Mapping` still admits a variable of any one of the maps.
    const merged = union(values);
    const map = values.length > 1 && merged.kind === 'union' ? this.fromTyping('Mapping') : this.builtin('dict');
    const beforeNone = members.at(-1)?.kind === 'null' ? -1 : options.length;
    return options.toSpliced(
      beforeNone,
      0,
      subscript(map, [this.builtin('str'), ', ', either(this.options(merged, types))]),
    );
  }

  #single(shape: Shape, types: Types): Layout {
    switch (shape.kind) {
      case 'unknown':
        return this.fromTyping('Any');
      case 'never':
        return this.fromTyping('Never');
      case 'null':
        return 'None';
      // JSON arrays arrive as lists, whatever the schema says of their positions.
      case 'array':
      case 'tuple':
        return subscript(this.builtin('list'), either(this.options(union(children(shape)), types)));
      case 'named':
        this.named.add(shape.name);
        return shape.name;
      default:
        return this.builtin(SCALARS[shape.kind as keyof typeof SCALARS]);
    }
  }
}

/** The values of a map. A TypedDict admits no other keys, so an argument that does is a map as well. */
function mapValues(shape: Shape, types: Types): Shape[] {
  if (shape.kind === 'map') return [shape.of];
  const type = shape.kind === 'named' ? types.get(shape.name) : undefined;
  return type?.input && type.definition.kind === 'struct' && type.definition.extra ? [UNKNOWN] : [];
}

export function importFrom(module: string, names: Iterable<string>): Layout | undefined {
  const sorted = [...names].sort();
  if (sorted.length === 0) return undefined;
  const body = [{ flat: '', broken: '(\n' }, join(sorted, [',', SPACE_OR_BREAK]), { flat: '', broken: ',' }];
  return { group: [`from ${module} import `, { indent: body }, { flat: '', broken: '\n)' }] };
}
