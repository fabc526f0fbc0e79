import { STATUS_CODES } from 'node:http';
import { FROM_AERIS } from '../dialects/aeris.js';
import { FROM_AUTOCISO } from '../dialects/autociso.js';
import type { Dialect } from '../dialects/dialect.js';
import { FROM_REVSPIRE } from '../dialects/revspire.js';
import type { Route } from '../edge/http-types.js';
import { CODES, type Code, codeSlug, type Effect } from '../errors/codes.js';
import { type Html, html, page, prose } from './error-pages-html.js';
import { retryRule, type Sample, samples } from './error-pages-samples.js';
import { wrongMethod } from './replies.js';

const ALL_CODES = Object.keys(CODES) as Code[];

/** Our codes, and each vendor's own spelling of them. */
const BY_SLUG = new Map<string, Code>([
  ...Object.entries({ ...FROM_AERIS, ...FROM_AUTOCISO, ...FROM_REVSPIRE }).map(
    ([spelling, code]) => [codeSlug(spelling), code] as const,
  ),
  ...ALL_CODES.map((code) => [codeSlug(code), code] as const),
]);

const EFFECTS: Record<Effect, string> = {
  none: '`none`: nothing was changed.',
  applied: '`applied` for a write that completed. A read is `none`.',
  unknown: '`unknown` for a write that reached its tool. A read is `none`.',
};

/** `/docs/errors` and a page for each code, in the dialect being served. They hold no data, so they need no token. */
export function errorPages(dialect: Dialect, baseUrl: () => string): Route {
  return (request, url) => {
    const match = /^\/docs\/errors(?:\/([^/]*)\/?)?$/.exec(url.pathname);
    if (!match) return undefined;
    if (request.method !== 'GET' && request.method !== 'HEAD') return wrongMethod('GET, HEAD');
    const base = baseUrl();
    if (!match[1]) return page(200, 'Error codes', index(dialect, base));
    const code = BY_SLUG.get(codeSlug(match[1]));
    if (code) return page(200, code, codePage(code, dialect, base));
    return page(404, 'No such code', html`<p>No code has that name.</p>${index(dialect, base)}`);
  };
}

const distinct = (values: (string | number)[]): string => [...new Set(values)].join(', ');

function index(dialect: Dialect, base: string): Html {
  const vendor = dialect.name !== 'belay';
  const rows = ALL_CODES.map((code) => {
    const shown = samples(code, dialect, base);
    return html`<tr>
<td><a href="${base}/docs/errors/${codeSlug(code)}"><code>${code}</code></a></td>
${vendor && html`<td><code>${distinct(shown.map((sample) => sample.wireCode))}</code></td>`}
<td>${distinct(shown.map((sample) => sample.status))}</td>
<td>${prose(CODES[code].meaning)}</td></tr>`;
  });
  return html`<h1>Error codes</h1>
<p class="note">This server writes failures in the <code>${dialect.name}</code> dialect. Each page has the response, the retry rule and the fix.</p>
<div class="card"><table>
<thead><tr><th>Code</th>${vendor && html`<th>Sent as</th>`}<th>HTTP</th><th>Cause</th></tr></thead>
<tbody>${rows}</tbody></table></div>`;
}

const facts = (rows: (readonly [Html | string, string])[]): Html =>
  html`<div class="card"><table>${rows.map(([name, text]) => html`<tr><th scope="row">${name}</th><td>${prose(text)}</td></tr>`)}</table></div>`;

function codePage(code: Code, dialect: Dialect, base: string): Html {
  const { meaning, fix, effect, details } = CODES[code];
  const fields = Object.entries(details).map(([name, text]) => [html`<code>${name}</code>`, text] as const);
  const inBand = dialect.name === 'autociso' && code === 'RATE_LIMITED';
  return html`<a href="${base}/docs/errors">All error codes</a>
<h1>${code}</h1>
${facts([
  ['Cause', meaning],
  ['Fix', fix],
  ['Retry', retryRule(code) + (inBand ? ' Clients retry an HTTP 429 by themselves, but never the in-band form.' : '')],
  ['Effect', EFFECTS[effect]],
])}
<h2>Details</h2>
${fields.length ? facts(fields) : html`<p class="note">This code has no fields of its own.</p>`}
<h2>Response</h2>
${samples(code, dialect, base).map(response)}`;
}

function response({ when, status, retryAfterSeconds, body, wireCode, errorClass }: Sample): Html {
  const wait = retryAfterSeconds === undefined ? '' : `Retry-After: ${retryAfterSeconds}\n`;
  return html`${when && html`<h3>${when}</h3>`}
<p class="note">Sent as <code>${wireCode}</code>. Belay's client throws <code>${errorClass}</code>.</p>
<pre>HTTP/1.1 ${status} ${STATUS_CODES[status]}\n${wait}\n${body}</pre>`;
}
