import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Problem } from './parts/layout.js';
import { href, replaceRoute } from './route.js';
import { signIn } from './service/session.js';

/** It waits for a click, because some mail scanners open a link in a real browser. */
export function JoinPage({ invitation }: { invitation: string }): VNode {
  const [state, setState] = useState<'idle' | 'busy' | Error>('idle');
  const join = (): void => {
    if (state === 'busy') return;
    setState('busy');
    signIn({ invitation }).then(() => replaceRoute(href('')), setState);
  };
  return (
    <main class="sign-in">
      <img src="console/icon.svg" alt="" width={44} height={44} />
      <h1>Join Landgate</h1>
      {state instanceof Error && <Problem error={state} />}
      <p>This link works once: in this browser, or at a terminal.</p>
      <button type="button" class="primary" aria-disabled={state === 'busy'} onClick={join}>
        Join in this browser
      </button>
      <p>For a terminal, run this and paste the link. From there, the console opens whenever you ask.</p>
      <pre class="command">landgate login</pre>
    </main>
  );
}
