import { KEY_ARGUMENT } from '../../protocol/messages.js';
import { block, bracket, type Layout, lines } from '../layout.js';
import { memberName, Namespace } from '../model/names.js';
import type { Field, Member, Sdk, Tool } from '../model/sdk.js';
import { NOTICE } from '../text.js';
import { naming } from './names.js';
import { Annotations, docstring, either, importFrom, proseWithSection, string } from './syntax.js';

const SELF = new Set(['self']);

/** The module of the synchronous client or of its asynchronous twin. */
export function clientModule(sdk: Sdk, async: boolean): Layout {
  const writer = new ClientWriter(async);
  const classes = [...sdk.members.map((member) => writer.groupClass(member)), writer.clientClass(sdk)];
  const { annotations, fromBase } = writer;
  const imports = [
    lines([
      `# ${NOTICE}`,
      annotations.usesBuiltins && 'import builtins as _builtins',
      importFrom('typing', annotations.typing),
      // A parameter may be called `cast`, but none starts with an underscore and a letter.
      writer.casts && 'from typing import cast as _cast',
    ]),
    lines([
      importFrom('._base', fromBase),
      importFrom('._runtime', ['CallOptions', 'ClientOptions', 'Command']),
      importFrom('.types', annotations.named),
    ]),
  ];
  return lines([lines(imports, '\n\n'), ...classes], '\n\n\n');
}

class ClientWriter {
  readonly annotations = new Annotations();
  readonly fromBase = new Set<string>();
  casts = false;

  constructor(readonly async: boolean) {}

  groupClass({ tool, group }: Member): Layout | undefined {
    if (!group) return undefined;
    this.annotations.hidden = new Set(group.tools.map(({ path }) => path[1] ?? ''));
    const methods = group.tools.map((each) => this.#method(each.path[1] ?? '', each));
    const body = lines([tool && this.#method('__call__', tool), ...methods], '\n\n');
    return block(`class ${group.typeName}(${this.#base('Methods')}):`, body);
  }

  clientClass({ name, members }: Sdk): Layout {
    const { annotations } = this;
    annotations.hidden = new Set(members.map((member) => member.name));
    const parameters = [
      'self',
      `url: ${annotations.builtin('str')} | None = None`,
      '*',
      'command: Command | None = None',
      `**options: ${annotations.fromTyping('Unpack')}[ClientOptions]`,
    ];
    const initialiser = block(
      ['def __init__', bracket('(', parameters, ')'), ' -> None:'],
      lines([
        'super().__init__(url, command, options)',
        ...members.map(({ name, group }) => group && `self.${name} = ${group.typeName}(self._client)`),
      ]),
    );
    const doc = '"""Calls the server at `url`, or the one that `command` starts. It connects at its first call."""';
    const methods = members.map(({ name, tool, group }) => (group ? undefined : tool && this.#method(name, tool)));
    const head = `class ${this.async ? 'Async' : ''}${name}Client(${this.#base('BaseClient')}):`;
    return block(head, lines([doc, initialiser, ...methods], '\n\n'));
  }

  #base(name: string): string {
    const base = this.async ? `Async${name}` : name;
    this.fromBase.add(base);
    return base;
  }

  #method(name: string, tool: Tool): Layout {
    const { annotations } = this;
    const { fields, extra } = tool.parameters;
    // The tool's arguments are named first, so that they keep their names and the SDK's own give way.
    const namespace = new Namespace();
    const wish = ({ key }: Field) => memberName(key, naming, SELF);
    const named = [...namespace.claimAll(fields, ({ key }) => key, wish)];
    const takesKey = tool.kind === 'write' && !fields.some(({ key }) => key === KEY_ARGUMENT);
    const key = takesKey && namespace.claim(KEY_ARGUMENT);
    const options = namespace.claim('call_options');
    const rest = extra && `**${namespace.claim('extra')}`;

    const parameters = [
      'self',
      '*',
      ...named.map(([field, parameter]) => this.#parameter(parameter, field, tool)),
      ...(key ? [`${key}: ${annotations.builtin('str')} | None = None`] : []),
      `${options}: CallOptions | None = None`,
      ...(extra ? [[`${rest}: `, either(annotations.options(extra, tool.types))]] : []),
    ];
    const entries = named.map(([field, parameter]) => `${string(field.key)}: ${parameter}`);
    const sent = [string(tool.name), bracket('{', rest ? [...entries, rest] : entries, '}'), options];
    const call = [this.async ? 'await self._call' : 'self._call', bracket('(', key ? [...sent, key] : sent, ')')];
    const result = either(annotations.options(tool.output, tool.types));
    const typed = tool.output.kind !== 'unknown';
    this.casts ||= typed;

    const described = named.map(([{ doc }, parameter]) => ({ key: parameter, doc }));
    return block(
      [this.async ? 'async def ' : 'def ', name, bracket('(', parameters, ')'), ' -> ', result, ':'],
      lines([
        docstring(proseWithSection(tool.doc, 'Args:', described)),
        ['return ', typed ? ['_cast', bracket('(', [['"', result, '"'], call], ')')] : call],
      ]),
    );
  }

  #parameter(name: string, { shape, required }: Field, { types }: Tool): Layout {
    const options = this.annotations.options(shape, types);
    if (required) return [`${name}: `, either(options)];
    this.fromBase.add('OMIT').add('Omit');
    return [`${name}: `, either([...options, 'Omit']), ' = OMIT'];
  }
}
