import type { About } from '../views.js';
import { credential, get, Locked } from './api.js';
import { audit } from './audit.js';
import { onSubmit, update } from './dom.js';
import { overview } from './overview.js';
import { notice } from './parts.js';
import { request } from './request.js';
import { signIn } from './sign-in.js';
import { tools } from './tools.js';
import { href, type Page, type View } from './view.js';
import { writes } from './writes.js';

const VIEWS = new Map<string, View>(Object.entries({ overview, tools, audit, writes, request }));
const POLL_MS = 2000;

const byId = (id: string) => document.getElementById(id) as HTMLElement;
const main = byId('view');
const lookUp = byId('look-up') as HTMLFormElement;
let about: About | undefined;
/** Counts the views shown, so that one that was left can tell. */
let visits = 0;

function open(query: Page['query']): Omit<Page, 'codes'> {
  const visit = ++visits;
  const current = () => visit === visits;
  const problems = new Map<unknown, string>();

  async function attempt(action: () => Promise<void>) {
    try {
      await action();
      problems.delete(action);
    } catch (error) {
      if (error instanceof Locked) return current() ? lock(error) : undefined;
      problems.set(action, (error as Error).message);
    }
    if (current()) update(byId('problems'), ...[...new Set(problems.values())].map((text) => notice('bad', text)));
  }

  async function poll(action: () => Promise<void>, done?: () => boolean) {
    do {
      await attempt(action);
      if (done?.()) return;
      do await new Promise((resume) => setTimeout(resume, POLL_MS));
      while (current() && document.hidden);
    } while (current());
  }

  return { query, attempt, poll, reload: show };
}

function lock(reason: Locked): void {
  visits++;
  document.body.classList.add('locked');
  update(byId('problems'));
  main.replaceChildren(signIn(reason, show));
  main.querySelector('input')?.focus();
  credential.set('');
}

async function show(message = ''): Promise<void> {
  const token = /^#token=(.*)/.exec(location.hash)?.[1];
  if (token !== undefined) {
    credential.set(token);
    history.replaceState(null, '', href('overview'));
  }
  const [, name = '', search] = /^#\/(\w+)\??(.*)/.exec(location.hash) ?? [];
  const page = open(Object.fromEntries(new URLSearchParams(search)));
  const visit = visits;
  await page.attempt(async () => {
    about ??= await get('about');
  });
  if (!about || visit !== visits) return;

  document.body.classList.remove('locked');
  byId('version').textContent = `Belay ${about.version}`;
  update(byId('message'), message !== '' && notice('good', message));
  const navigated = main.hasChildNodes();
  main.replaceChildren(...(VIEWS.get(name) ?? overview)({ ...page, codes: about.codes }));
  for (const tab of byId('tabs').querySelectorAll('a')) {
    tab.ariaCurrent = tab.hash === href(VIEWS.has(name) ? name : 'overview') ? 'page' : null;
  }
  const title = main.querySelector('h1');
  document.title = `${title?.textContent} · Belay`;
  if (navigated) title?.focus();

  page.poll(async () => {
    const { writes, more } = await get('writes');
    byId('unknown-count').textContent = writes.length > 0 ? `${writes.length}${more ? '+' : ''}` : '';
  });
}

onSubmit(lookUp, ({ requestId = '' }) => {
  // People paste ids with the quotes, or the whole sentence, around them.
  const target = href('request', {
    requestId: /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i.exec(requestId)?.[0] ?? requestId,
  });
  if (location.hash === target) void show();
  else location.hash = target;
  lookUp.reset();
});
byId('sign-out').addEventListener('click', () => {
  credential.set('');
  location.reload();
});
addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  lookUp.querySelector('input')?.focus();
});
addEventListener('hashchange', () => show());
await show();
