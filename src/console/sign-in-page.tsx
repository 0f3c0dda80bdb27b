import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Banner, Problem } from './parts/layout.js';
import { endedBecause } from './service/call.js';
import { linkState, signIn } from './service/session.js';

export function SignInPage(): VNode {
  const link = linkState.use();
  const ended = endedBecause.use();
  const [refused, setRefused] = useState<Error>();
  const error = refused ?? (link instanceof Error ? link : undefined);
  return (
    <main class="sign-in">
      <img src="console/icon.svg" alt="" width={44} height={44} />
      <h1>Sign in to Landgate</h1>
      {error && <Problem error={error} />}
      {ended && !error && (
        <Banner tone="warn" title={ended}>
          <p>Your drafts are kept, and so is a note that you were typing: open its form again.</p>
        </Banner>
      )}
      <p>Run this in your terminal. It opens the console signed in, by a link that works once.</p>
      <pre class="command">landgate console</pre>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          signIn({ token: (new FormData(event.currentTarget).get('token') as string).trim() }).catch(setRefused);
        }}
      >
        <label class="field">
          Or paste a person's token
          <input name="token" type="password" required placeholder="lgp_…" autocomplete="off" />
        </label>
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
