import { hash } from 'node:crypto';
import type { HttpReply } from '../edge/http-types.js';
import { reply } from './replies.js';

/** Markup that is already safe. */
export class Html {
  constructor(readonly text: string) {}
}

type Part = Html | string | number | undefined | false | readonly Part[];

function markup(part: Part): string {
  if (part instanceof Html) return part.text;
  if (Array.isArray(part)) return part.map(markup).join('');
  return part === undefined || part === false
    ? ''
    : String(part).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** Escapes everything that is put into it. */
export const html = (strings: TemplateStringsArray, ...parts: Part[]): Html =>
  new Html(strings.map((text, index) => text + markup(parts[index])).join(''));

/** The code table's sentences mark code with backticks. */
export const prose = (text: string): Html =>
  html`${text.split('`').map((part, index) => (index % 2 ? html`<code>${part}</code>` : part))}`;

const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#e3e6ea, #2a3037); --muted: light-dark(#5d6874, #98a3ae); }
body { max-width: 58rem; margin: 0 auto; padding: 2rem 1.25rem 4rem; font: 15px/1.55 system-ui, sans-serif;
  background: light-dark(#f6f7f8, #101316); color: light-dark(#1b2229, #e4e8ec); }
a { color: light-dark(#0f766e, #5ccfc0); text-underline-offset: 3px; }
td a:not(:hover) { text-decoration: none; }
h1 { margin: 0.5rem 0; font-size: 1.6rem; overflow-wrap: anywhere; }
h2 { margin: 2.2rem 0 0.6rem; font-size: 1.1rem; }
h3 { margin: 1.4rem 0 0.2rem; font-size: 1rem; }
p { margin: 0.5rem 0; }
code, pre { font: 0.9em/1.5 ui-monospace, Menlo, Consolas, monospace; }
pre, .card { margin: 1rem 0; border: 1px solid var(--line); border-radius: 10px; background: light-dark(#fff, #181c20); }
pre { padding: 1rem; white-space: pre-wrap; overflow-wrap: anywhere; }
.card { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 0.55rem 1rem; text-align: left; vertical-align: baseline; }
tr + tr, tbody:not(:first-child) tr { border-top: 1px solid var(--line); }
th, .note { color: var(--muted); font-weight: 400; }
th[scope=row] { width: 7.5rem; }
`;

const POLICY = `default-src 'none'; style-src 'sha256-${hash('sha256', STYLE, 'base64')}'; base-uri 'none'; frame-ancestors 'none'`;

export function page(status: number, title: string, content: Html): HttpReply {
  const { text } = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Html(STYLE)}</style>
<main>${content}</main>
</html>
`;
  return reply(status, 'text/html; charset=utf-8', text, { 'content-security-policy': POLICY });
}
