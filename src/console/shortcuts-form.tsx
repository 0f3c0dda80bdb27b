import { shortcutsOn } from './keys.js';
import type { Form } from './parts/dialog.js';

const SHORTCUTS = [
  ['1 – 7', 'Go to Inbox, Tasks, Queue, Activity, Team, Tests, Digest'],
  ['j  k', 'Next or previous item; in a diff, file'],
  ['a  Enter', 'Approve'],
  ['c', 'Ask for changes'],
  ['r', 'Refuse'],
  ['n', 'Open the next thing that waits on you'],
  ['s', 'Unified or side by side'],
  ['/', 'Search the tasks, on their page'],
  ['Ctrl Enter', 'Send a form'],
  ['?', 'Show this list'],
];

export function shortcutsForm(): Form {
  const fields = (
    <>
      <dl class="facts">
        {SHORTCUTS.map(([keys, does]) => (
          <>
            <dt>
              <kbd>{keys}</kbd>
            </dt>
            <dd>{does}</dd>
          </>
        ))}
      </dl>
      <label>
        <input
          type="checkbox"
          defaultChecked={shortcutsOn.value}
          onChange={(event) => shortcutsOn.set(event.currentTarget.checked)}
        />{' '}
        Use single-key shortcuts
      </label>
    </>
  );
  return { title: 'Keyboard', fields };
}
