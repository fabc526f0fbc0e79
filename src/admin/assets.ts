import { readFile } from 'node:fs/promises';
import type { HttpReply } from '../edge/http-types.js';
import { refusal, reply } from './replies.js';

const TYPES: Readonly<Record<string, string>> = {
  html: 'text/html; charset=utf-8',
  css: 'text/css; charset=utf-8',
  js: 'text/javascript; charset=utf-8',
  svg: 'image/svg+xml',
};

/** One of the console's own files. They hold no data, so they need no credential. */
export async function asset(name: string): Promise<HttpReply> {
  const type = TYPES[/^[a-z-]+\.(html|css|js|svg)$/.exec(name)?.[1] ?? ''];
  const body = type && (await readFile(new URL(`browser/${name}`, import.meta.url), 'utf8').catch(() => undefined));
  return type && body ? reply(200, type, body) : refusal(404, { message: 'The console has no such file.' });
}
