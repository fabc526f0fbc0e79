import { size } from './units.js';
import { either, flag, integer, name, scalar, section } from './values.js';

export type StoreLocation = { type: 'memory' } | { type: 'sqlite'; path: string } | { type: 'redis'; url: string };

const LOCATION = 'memory, sqlite:FILE, or a redis:// or rediss:// URL';

export function readLocation(text: string): StoreLocation | undefined {
  const url = text.trim();
  if (url.toLowerCase() === 'memory') return { type: 'memory' };
  if (/^rediss?:\/\//.test(url)) return URL.parse(url)?.host ? { type: 'redis', url } : undefined;
  // Tools disagree on whether sqlite:///x is relative; here what follows `sqlite://` is the path.
  const path = /^sqlite:(?:\/\/)?(.*)$/.exec(url)?.[1]?.trim();
  return path && path !== ':memory:' ? { type: 'sqlite', path } : undefined;
}

const location = scalar('location', LOCATION, readLocation);

const settings = section({
  url: location.optional().describe('`memory`, `sqlite:FILE`, `redis://...` or `rediss://...`.'),
  maxStored: size.prefault('256MiB').describe('Past this total, the oldest stored results are dropped. Keys are kept.'),
  prefix: name.prefault('belay').describe("Redis: starts every key's name."),
  ca: name.optional().describe("Redis: a PEM file with the authority that signed the server's certificate."),
  acceptVolatile: flag.prefault(false).describe('Redis: accepts a server that may evict or forget keys.'),
  replicas: integer(0).prefault(0).describe('Redis: how many replicas must hold a claim before its tool starts.'),
});

export const storeSchema = either(
  LOCATION,
  location.transform((url) => ({ ...settings.parse({}), url })),
  settings,
);
