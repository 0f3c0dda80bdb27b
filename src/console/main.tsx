import { render } from 'preact';
import { App } from './app.js';
import { resumeSession } from './service/session.js';

addEventListener('hashchange', () => {
  if (location.hash.startsWith('#/sign-in/')) void resumeSession();
});
void resumeSession();
render(<App />, document.getElementById('console') as HTMLElement);
