import { block, type Layout, lines, print } from '../layout.js';
import type { Field, NamedType, Sdk, Shape, Struct, Types } from '../model/sdk.js';
import { inDependencyOrder, mentions } from '../model/shapes.js';
import { NOTICE, proseLines } from '../text.js';
import { BUILTIN_TYPES, KEYWORDS } from './names.js';
import { Annotations, docstring, either, importFrom, proseWithSection, string, subscript } from './syntax.js';

const TYPING_NAMES = new Set(['Any', 'Literal', 'Mapping', 'Never', 'NotRequired']);

/** The module of TypedDicts and aliases. Their keys are the wire's, so values pass through unchanged. */
export function typesModule({ tools }: Sdk): Layout {
  const writer = new TypesWriter();
  const declarations = tools.flatMap(({ parameters, output, types }) =>
    inDependencyOrder([parameters, output], types).map((type) => writer.declaration(type, types)),
  );
  const head = lines(
    [
      `# ${NOTICE}\n"""The types of the tools' arguments and results."""`,
      importFrom('typing', writer.annotations.typing),
    ],
    '\n\n',
  );
  return lines([head, ...declarations], '\n\n\n');
}

class TypesWriter {
  readonly annotations = new Annotations();
  /** The names that exist by this point of the module. A `TypedDict(...)` call is evaluated at once, so it quotes any other. */
  readonly #defined = new Set<string>();

  declaration({ name, doc, definition }: NamedType, types: Types): Layout {
    const declaration =
      definition.kind === 'struct'
        ? this.#typedDict(name, doc, definition, types)
        : this.#alias(name, doc, definition, types);
    this.#defined.add(name);
    return declaration;
  }

  #alias(name: string, doc: string, shape: Shape, types: Types): Layout {
    return lines([
      [`type ${name} = `, either(this.annotations.options(shape, types), true)],
      docstring(proseLines(doc)),
    ]);
  }

  #typedDict(name: string, doc: string, { fields }: Struct, types: Types): Layout {
    const base = this.annotations.fromTyping('TypedDict');
    const annotation = ({ shape, required }: Field, inClass: boolean) => {
      const options = this.annotations.options(shape, types);
      const quoted = !inClass && mentions(shape).some((each) => !this.#defined.has(each));
      const type = quoted
        ? string(print(either(options), '', Infinity).trimEnd())
        : either(options, inClass && required);
      return required ? type : subscript(this.annotations.fromTyping('NotRequired'), type);
    };

    if (fields.every(({ key }) => isAttribute(key) && !types.has(key))) {
      const attributes = fields.flatMap((field) => [
        [`${field.key}: `, annotation(field, true)],
        docstring(proseLines(field.doc)),
      ]);
      const body = lines([docstring(proseLines(doc)), fields.length > 0 && lines(attributes)], '\n\n');
      return block(`class ${name}(${base}):`, body.length > 0 ? body : 'pass');
    }
    const entries = fields.map((field) => [`${string(field.key)}: `, annotation(field, false), ',']);
    const call = block(`${name} = ${base}(`, [`${string(name)},\n`, block('{', lines(entries), '},')], ')');
    return lines([call, docstring(proseWithSection(doc, 'Keys:', fields))]);
  }
}

/** Whether a key can be written in a class body, where `__x` would be renamed and `list` would hide the type. */
const isAttribute = (key: string): boolean =>
  /^(?!__)[A-Za-z_]\w*$/.test(key) && ![KEYWORDS, BUILTIN_TYPES, TYPING_NAMES].some((names) => names.has(key));
