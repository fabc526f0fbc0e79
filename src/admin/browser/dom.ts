export type Child = Node | string | false | undefined;
type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

/** Strings become text nodes, so nothing that a caller or a tool wrote is ever parsed as markup. */
function fill<Made extends Element>(element: Made, attributes: Attributes, children: readonly Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

export const h = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) => fill(document.createElement(tag), attributes, children);

export const svg = <Tag extends keyof SVGElementTagNameMap>(tag: Tag, attributes: Attributes, ...children: Child[]) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** Refreshes a live region without taking away the focus, or text that is being selected. */
export function update(region: HTMLElement, ...children: Child[]): void {
  const next = fill(region.cloneNode() as HTMLElement, {}, children);
  const selection = getSelection();
  if (next.isEqualNode(region) || (selection?.type === 'Range' && region.contains(selection.anchorNode))) return;
  const controls = () => [...region.querySelectorAll<HTMLElement>('a, button')];
  const focused = controls().find((control) => control === document.activeElement);
  region.replaceChildren(...next.childNodes);
  if (focused)
    controls()
      .find((control) => control.isEqualNode(focused))
      ?.focus({ preventScroll: true });
}

export function onSubmit(form: HTMLFormElement, action: (fields: Record<string, string>) => void): void {
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    action(Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()])));
  });
}
