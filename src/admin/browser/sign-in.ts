import { credential, type Locked } from './api.js';
import { h, onSubmit } from './dom.js';
import { code, field, notice } from './parts.js';

export function signIn({ unconfigured }: Locked, retry: () => void): HTMLElement {
  if (unconfigured) {
    return h(
      'section',
      { class: 'card sign-in' },
      h('h1', {}, 'The console needs an admin credential'),
      h('p', {}, "Callers' tokens never open it, and none is configured. Make one:"),
      h('pre', {}, code('belay token create --admin')),
      h('p', {}, 'Put its hash in the config under ', code('admin.sha256'), ', keep the token, and reload this page.'),
    );
  }
  const form = h(
    'form',
    { class: 'card sign-in' },
    h('h1', {}, 'Sign in'),
    h(
      'p',
      {},
      'Enter the admin credential, or open the link that Belay printed when it started. Each start makes a new link.',
    ),
    credential.get() !== '' && notice('bad', 'That credential was not accepted.'),
    field(
      'Admin credential',
      h('input', { name: 'token', type: 'password', required: true, autocomplete: 'current-password' }),
    ),
    h('button', { class: 'primary' }, 'Sign in'),
  );
  onSubmit(form, ({ token = '' }) => {
    credential.set(token.replace(/^.*#token=/, ''));
    retry();
  });
  return form;
}
