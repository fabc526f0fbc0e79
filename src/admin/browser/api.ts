import type { AuditPage, AuditRecord } from '../../stores/store.js';
import type { About, Overview, Refusal, RequestView, ToolView, UnknownWrites } from '../views.js';

export type Query = Readonly<Record<string, string | undefined>>;

interface Endpoints {
  about: About;
  overview: Overview;
  tools: ToolView[];
  audit: AuditPage;
  request: RequestView;
  writes: UnknownWrites;
}

/** The credential is missing or wrong. */
export class Locked extends Error {
  constructor(readonly unconfigured: boolean) {
    super('The console is locked.');
  }
}

/** Kept for this tab only, and sent only by this code, so no other site can make the browser use it. */
export const credential = {
  get: () => sessionStorage.getItem('belay-admin') ?? '',
  set: (token: string) => sessionStorage.setItem('belay-admin', token),
};

export const queryText = (query: Query): string =>
  String(new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]))));

async function send<Answer>(path: string, init: RequestInit): Promise<Answer> {
  // A header cannot carry every character that can be pasted.
  const token = credential.get().replace(/[^!-~]/g, '');
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const response = await fetch(`console/api/${path}`, { ...init, headers }).catch(() => {
    throw new Error('Belay is not answering.');
  });
  if (response.ok) return response.json();
  const refusal: Partial<Refusal> = await response.json().catch(() => ({}));
  if (response.status === 401) throw new Locked(refusal.unconfigured === true);
  throw new Error(refusal.message ?? `Belay answered with HTTP ${response.status}.`);
}

export const get = <Name extends keyof Endpoints>(name: Name, query: Query = {}) =>
  send<Endpoints[Name]>(`${name}?${queryText(query)}`, {});

export const resolve = (id: string, effect: 'applied' | 'none') =>
  send<AuditRecord>('resolve', { method: 'POST', body: JSON.stringify({ id, effect }) });
