import { printable } from '../../runtime/printable.js';
import { block, bracket, join, type Layout, lines, NOTHING_OR_BREAK, SPACE_OR_BREAK } from '../layout.js';
import type { Field, NamedType, Shape } from '../model/sdk.js';
import { alternatives } from '../model/shapes.js';
import { proseLines, quote } from '../text.js';

export const string = (text: string): string => quote(text, "'");

export const propertyName = (key: string): string => (/^[A-Za-z_$][\w$]*$/.test(key) ? key : string(key));

/** A doc comment and its line break. The text can neither end the comment nor act as a tag, such as `@internal`. */
export function docComment(text: string): string {
  const prose = proseLines(text).map((line) =>
    printable(line)
      .replaceAll('*/', '*\\/')
      .replaceAll('@internal', '&#64;internal')
      .replace(/(?<!\w)@/g, '\\@'),
  );
  if (prose.length < 2) return prose.map((line) => `/** ${line} */\n`).join('');
  return `/**\n${prose.map((line) => ` * ${line}`.trimEnd()).join('\n')}\n */\n`;
}

const members = (shape: Shape): Layout[] =>
  alternatives(shape).flatMap((member) => (member.kind === 'int64' ? ['number', 'bigint'] : [single(member)]));

const choices = (options: readonly Layout[]): Layout => [
  { flat: '', broken: '| ' },
  join(options, [SPACE_OR_BREAK, '| ']),
];

/** What follows a `:` or `=`. A long union moves to lines of its own. */
export function assigned(options: readonly Layout[]): Layout {
  return options.length === 1 ? [' ', options] : { group: { indent: [SPACE_OR_BREAK, choices(options)] } };
}

/** A type that `[]` or `?` can follow. */
function operand(shape: Shape): Layout {
  const options = members(shape);
  if (options.length === 1) return options;
  return { group: ['(', { indent: [NOTHING_OR_BREAK, choices(options)] }, NOTHING_OR_BREAK, ')'] };
}

export function single(shape: Shape): Layout {
  switch (shape.kind) {
    case 'integer':
      return 'number';
    case 'literal':
      return typeof shape.value === 'string' ? string(shape.value) : String(shape.value);
    case 'named':
      return shape.name;
    case 'array':
      return [operand(shape.of), '[]'];
    // Unlike `Record`, an index signature may mention the type that it is part of.
    case 'map':
      return ['{ [key: string]:', assigned(members(shape.of)), ' }'];
    case 'tuple': {
      const items = shape.items.map((item, at) =>
        at < shape.required ? join(members(item), ' | ') : [operand(item), '?'],
      );
      return bracket('[', shape.rest ? [...items, ['...', operand(shape.rest), '[]']] : items, ']');
    }
    default:
      return shape.kind;
  }
}

function property({ key, shape, required, doc }: Field, input: boolean): Layout {
  // Every object inherits `constructor` and the like, so leaving one out would not type-check without this.
  const inherited =
    input && !required && key !== '__proto__' && key in {} ? [`(typeof Object.prototype)[${string(key)}]`] : [];
  const options = [...members(shape), ...inherited];
  return [docComment(doc), propertyName(key), required ? ':' : '?:', assigned(options), ';'];
}

export function declaration({ name, doc, input, definition }: NamedType): Layout {
  const head = [docComment(doc), `export type ${name} =`];
  if (definition.kind !== 'struct') return [head, assigned(members(definition)), ';'];
  if (definition.fields.length === 0) return [head, ' { [key: string]: never };'];
  const properties = definition.fields.map((field) => property(field, input));
  return block([head, ' {'], lines([...properties, definition.extra && '[key: string]: unknown;']), '};');
}
