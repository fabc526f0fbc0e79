import type { HttpReply } from '../edge/http-types.js';
import type { Refusal } from './views.js';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

export const reply = (status: number, type: string, body: string, headers?: Record<string, string>): HttpReply => ({
  status,
  headers: {
    'content-type': type,
    'content-security-policy': POLICY,
    'cache-control': 'no-store',
    'cross-origin-resource-policy': 'same-origin',
    'referrer-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
    ...headers,
  },
  body,
});

export const json = (value: unknown, status = 200): HttpReply =>
  reply(status, 'application/json', JSON.stringify(value));

export const refusal = (status: number, body: Refusal, headers?: Record<string, string>): HttpReply =>
  reply(status, 'application/json', JSON.stringify(body), headers);

export const wrongMethod = (allow: string): HttpReply => refusal(405, { message: `Use ${allow}.` }, { allow });
