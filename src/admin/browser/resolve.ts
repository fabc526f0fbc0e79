import type { UnknownWrite } from '../../stores/store.js';
import { resolve } from './api.js';
import { h } from './dom.js';
import { caller, code, notice, when } from './parts.js';
import type { Page } from './view.js';

const CHOICES = {
  applied: {
    label: 'It happened',
    verb: 'applied',
    keyed: 'A retry with the same key will be told that the write is done, and the tool will not run again.',
  },
  none: {
    label: 'It did not happen',
    verb: 'not applied',
    keyed: 'A retry with the same key will run the tool. If the change was in fact made, that makes it twice.',
  },
} as const;

/** The two ways to resolve a write. Each asks first, since neither can be undone. */
export function resolveButtons(page: Page, write: UnknownWrite): HTMLElement {
  const buttons = (['applied', 'none'] as const).map((effect) => {
    const button = h('button', { type: 'button', value: write.id }, CHOICES[effect].label);
    button.addEventListener('click', () => confirm(page, write, effect));
    return button;
  });
  return h('div', { class: 'actions' }, ...buttons);
}

function confirm(page: Page, { id, keyed, audit }: UnknownWrite, effect: keyof typeof CHOICES): void {
  const choice = CHOICES[effect];
  const cancel = h('button', { type: 'button', autofocus: true }, 'Cancel');
  const accept = h('button', { type: 'button', class: 'primary' }, `Resolve as ${choice.verb}`);
  const problem = h('div', { role: 'alert' });
  const dialog = h(
    'dialog',
    { 'aria-labelledby': 'question' },
    h('h2', { id: 'question' }, `Resolve this write as ${choice.verb}?`),
    h('p', {}, code(audit.tool), ', called by ', ...caller(audit), ' on ', when(audit.at)),
    h('p', {}, keyed ? choice.keyed : 'It had no idempotency key, so at most one identical call is being held back.'),
    h('p', { class: 'muted' }, 'This goes in the audit trail and cannot be undone.'),
    problem,
    h('div', { class: 'actions' }, cancel, accept),
  );
  cancel.addEventListener('click', () => dialog.close());
  dialog.addEventListener('close', () => dialog.remove());
  accept.addEventListener('click', async () => {
    accept.disabled = true;
    try {
      await resolve(id, effect);
      dialog.close();
      page.reload(`Request ${audit.requestId} is resolved as ${choice.verb}.`);
    } catch (error) {
      problem.replaceChildren(notice('bad', (error as Error).message));
      accept.disabled = false;
    }
  });
  document.querySelector('main')?.append(dialog);
  dialog.showModal();
}
