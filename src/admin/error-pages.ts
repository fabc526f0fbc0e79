import type { Dialect } from '../dialects/dialect.js';
import type { Route } from '../edge/http-types.js';
import { CODES, codeSlug } from '../errors/codes.js';

export function errorPages(_dialect: Dialect, _baseUrl: () => string): Route {
  return (_request, url) => {
    const row = Object.entries(CODES).find(([code]) => url.pathname === `/docs/errors/${codeSlug(code)}`)?.[1];
    return row && { status: 200, headers: { 'content-type': 'text/plain' }, body: `${row.meaning}\n${row.fix}\n` };
  };
}
