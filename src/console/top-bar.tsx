import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { useKeys } from './keys.js';
import { ActButton } from './parts/act.js';
import { openForm } from './parts/dialog.js';
import { Icon } from './parts/icon.js';
import { go, href, route } from './route.js';
import { connected } from './service/live.js';
import { signOut } from './service/session.js';
import { shortcutsForm } from './shortcuts-form.js';
import { toggleTheme } from './theme.js';
import { useViewer } from './viewer.js';

const SECTIONS = [
  { page: 'inbox', name: 'Inbox', also: 'decisions' },
  { page: 'tasks', name: 'Tasks', also: '' },
  { page: 'queue', name: 'Queue', also: 'gate-runs' },
  { page: 'activity', name: 'Activity', also: '' },
  { page: 'team', name: 'Team', also: 'runs' },
  { page: 'tests', name: 'Tests', also: '' },
  { page: 'digest', name: 'Digest', also: '' },
] as const;

export function TopBar(): VNode {
  const { instance, inbox } = useViewer();
  const { page, rest } = route.use();
  const live = connected.use();
  const current = SECTIONS.find((section) => section.page === page || section.also === page);
  const place = /^[A-Z]-\d/.test(rest) ? rest : current?.name;
  useEffect(() => {
    document.title = `${inbox.length > 0 ? `(${inbox.length}) ` : ''}${place ? `${place} · ` : ''}Landgate`;
  }, [place, inbox.length]);
  useKeys({
    '?': () => openForm(shortcutsForm()),
    ...Object.fromEntries(SECTIONS.map((section, index) => [index + 1, () => go(href(section.page))])),
  });
  return (
    <header class="top-bar">
      <a class="brand" href={href('')}>
        <img src="console/icon.svg" alt="" width={24} height={24} />
        Landgate
      </a>
      <nav aria-label="Pages">
        {SECTIONS.map((section) => (
          <a href={href(section.page)} aria-current={section === current ? 'page' : undefined}>
            <Icon name={section.page} />
            {section.name}
            {section.page === 'inbox' && inbox.length > 0 && <span class="count">{inbox.length}</span>}
          </a>
        ))}
      </nav>
      <span class={live ? 'connection' : 'connection lost'} role="status">
        {live ? 'Live' : 'Reconnecting…'}
      </span>
      <span class="viewer">{instance}</span>
      <button
        type="button"
        class="quiet wide-only"
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts"
        onClick={() => openForm(shortcutsForm())}
      >
        <Icon name="keyboard" />
      </button>
      <button type="button" class="quiet" aria-label="Light or dark" title="Light or dark" onClick={toggleTheme}>
        <Icon name="theme" />
      </button>
      <ActButton class="quiet" label="Sign out" act={signOut}>
        <Icon name="leave" />
      </ActButton>
    </header>
  );
}
