import { render } from 'preact';
import { App } from './app.js';
import { guardClicks } from './clicks.js';
import { listenToKeys } from './keys.js';
import { resumeSession } from './service/session.js';

addEventListener('hashchange', () => {
  if (location.hash.startsWith('#/sign-in/')) void resumeSession();
});
guardClicks();
listenToKeys();
void resumeSession();
render(<App />, document.getElementById('console') as HTMLElement);
