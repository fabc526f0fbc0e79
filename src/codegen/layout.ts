/** Source text whose line breaks are chosen when it is printed. */
export type Layout =
  | string
  | readonly Layout[]
  | { readonly group: Layout }
  | { readonly indent: Layout }
  /** One text if the group around it fits on a line, and another if it does not. */
  | { readonly flat: string; readonly broken: string };

export const SPACE_OR_BREAK: Layout = { flat: ' ', broken: '\n' };
export const NOTHING_OR_BREAK: Layout = { flat: '', broken: '\n' };

export const join = (items: readonly Layout[], separator: Layout): Layout[] =>
  items.flatMap((item, position) => (position === 0 ? [item] : [separator, item]));

/** Joins with line breaks, leaving out what is absent. */
export const lines = (items: readonly (Layout | false | undefined)[], separator = '\n'): Layout[] =>
  join(
    items.filter((item) => item !== false && item !== undefined),
    separator,
  );

/** Items between brackets: all on one line, or one a line with a trailing comma. */
export function bracket(open: string, items: readonly Layout[], close: string, padded = false): Layout {
  if (items.length === 0) return open + close;
  const edge = padded ? SPACE_OR_BREAK : NOTHING_OR_BREAK;
  const body = [edge, join(items, [',', SPACE_OR_BREAK]), { flat: '', broken: ',' }];
  return { group: [open, { indent: body }, edge, close] };
}

/** Lines indented between an opening and a closing line. */
export const block = (open: Layout, body: Layout, close?: Layout): Layout => [
  open,
  { indent: ['\n', body] },
  close === undefined ? '' : ['\n', close],
];

interface Pending {
  readonly layout: Layout;
  readonly margin: string;
  readonly flat: boolean;
}

/** Prints with Wadler's rule: a group stays on one line if it, and what follows up to the next break, fits. */
export function print(root: Layout, indent: string, width = 120): string {
  const output: string[] = [];
  const stack: Pending[] = [{ layout: root, margin: '', flat: false }];
  let column = 0;
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { layout, margin, flat } = next;
    if (typeof layout === 'string') {
      const lastBreak = layout.lastIndexOf('\n');
      output.push(lastBreak < 0 ? layout : layout.replace(/\n(?!\n)/g, `\n${margin}`));
      column = lastBreak < 0 ? column + layout.length : margin.length + layout.length - lastBreak - 1;
    } else if ('group' in layout) {
      stack.push({ layout: layout.group, margin, flat: flat || fits(layout.group, stack, width - column) });
    } else if ('indent' in layout) stack.push({ layout: layout.indent, margin: margin + indent, flat });
    else if ('broken' in layout) stack.push({ layout: flat ? layout.flat : layout.broken, margin, flat });
    else for (const part of layout.toReversed()) stack.push({ layout: part, margin, flat });
  }
  return `${output.join('')}\n`;
}

function fits(group: Layout, following: readonly Pending[], width: number): boolean {
  let room = width;
  /** Uses up room, and says whether the line has ended or overflowed. */
  const measure = (layout: Layout, flat: boolean): boolean => {
    if (typeof layout === 'string') {
      const end = layout.indexOf('\n');
      room -= end < 0 ? layout.length : end;
      return end >= 0 || room < 0;
    }
    if ('group' in layout) return measure(layout.group, flat);
    if ('indent' in layout) return measure(layout.indent, flat);
    if ('broken' in layout) return measure(flat ? layout.flat : layout.broken, flat);
    return layout.some((part) => measure(part, flat));
  };
  if (measure(group, true)) return false;
  following.findLast(({ layout, flat }) => measure(layout, flat));
  return room >= 0;
}
