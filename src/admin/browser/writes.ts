import type { UnknownWrite } from '../../stores/store.js';
import { get } from './api.js';
import { h, update } from './dom.js';
import { type Column, caller, code, empty, heading, muted, requestLink, table, when } from './parts.js';
import { resolveButtons } from './resolve.js';
import type { View } from './view.js';

export const writes: View = (page) => {
  const list = h('section', { class: 'card' });
  const columns: Column<UnknownWrite>[] = [
    { title: 'Request', style: 'tight', cell: ({ audit }) => requestLink(audit.requestId) },
    { title: 'Started', style: 'tight', cell: ({ audit }) => when(audit.at) },
    { title: 'Caller', cell: ({ audit }) => caller(audit) },
    { title: 'Tool', cell: ({ audit }) => code(audit.tool) },
    {
      title: 'Key held until',
      style: 'tight',
      cell: ({ keyed, expiresAt }) => (keyed ? when(expiresAt) : muted('no key')),
    },
    { title: 'Resolve', style: 'tight', cell: (write) => resolveButtons(page, write) },
  ];

  page.poll(async () => {
    const { writes, more } = await get('writes');
    update(
      list,
      writes.length > 0
        ? table(columns, writes)
        : empty(
            'No write is waiting for you',
            'A write appears here when it reached its tool and no answer came back.',
          ),
      more &&
        h(
          'p',
          { class: 'footnote' },
          `These are the newest ${writes.length}. `,
          code('belay writes list'),
          ' shows all.',
        ),
    );
  });

  return [
    heading(
      'Unknown writes',
      'These reached their tool and no answer came back. Check the system behind the tool, then say what you found.',
    ),
    list,
  ];
};
