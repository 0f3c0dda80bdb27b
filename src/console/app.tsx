import type { VNode } from 'preact';
import { useEffect, useErrorBoundary, useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { ActivityPage } from './activity/activity-page.js';
import { DigestPage } from './digest/digest-page.js';
import { DecisionPage } from './inbox/decision-page.js';
import { InboxPage } from './inbox/inbox-page.js';
import { JoinPage } from './join-page.js';
import { FailureNotice } from './parts/act.js';
import { Dialogs } from './parts/dialog.js';
import { Empty, Pending, Problem } from './parts/layout.js';
import { returnTo } from './place.js';
import { GateRunPage } from './queue/gate-run-page.js';
import { QueuePage } from './queue/queue-page.js';
import { href, type Route, route } from './route.js';
import { sessionKey } from './service/call.js';
import { stayLive } from './service/live.js';
import { linkState } from './service/session.js';
import { useQuery } from './service/use-query.js';
import { SignInPage } from './sign-in-page.js';
import { TaskListPage } from './task/task-list-page.js';
import { TaskPage } from './task/task-page.js';
import { AgentRunPage } from './team/runs.js';
import { TeamPage } from './team/team-page.js';
import { TestListPage } from './tests/test-list-page.js';
import { TestPage } from './tests/test-page.js';
import { useTheme } from './theme.js';
import { TopBar } from './top-bar.js';
import { ViewerContext } from './viewer.js';

function pageFor({ page, rest, query }: Route): VNode {
  switch (page) {
    case 'inbox':
      return <InboxPage />;
    case 'decisions':
      return <DecisionPage id={rest} />;
    case 'tasks':
      return rest ? <TaskPage id={rest.toUpperCase()} /> : <TaskListPage query={query} />;
    case 'queue':
      return <QueuePage query={query} />;
    case 'gate-runs':
      return <GateRunPage id={rest} />;
    case 'activity':
      return <ActivityPage tab={rest} query={query} />;
    case 'team':
      return <TeamPage tab={rest} query={query} />;
    case 'digest':
      return <DigestPage query={query} />;
    case 'tests':
      return rest ? <TestPage query={query} /> : <TestListPage query={query} />;
    case 'runs':
      return <AgentRunPage id={rest} />;
    default:
      return (
        <Empty icon="question" title="There is no such page">
          <a href={href('')}>Go to the inbox</a>
        </Empty>
      );
  }
}

function Page({ at }: { at: Route }): VNode {
  const [error] = useErrorBoundary();
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, []);
  useLayoutEffect(() => returnTo(at.place, main.current as HTMLElement), [at.place]);
  return (
    <main ref={main} class="page" tabIndex={-1}>
      {error ? <Problem error={error} /> : pageFor(at)}
    </main>
  );
}

function SignedIn(): VNode {
  useEffect(stayLive, []);
  const at = route.use();
  const me = useQuery('whoami', {});
  const inbox = useQuery('show_inbox', {});
  const viewer = useMemo(
    () => me.data && inbox.data && { instance: me.data.instance, admin: me.data.admin, inbox: inbox.data.items },
    [me.data, inbox.data],
  );
  if (!viewer) {
    return (
      <main class="page">
        <Pending query={me.error ? me : inbox} />
      </main>
    );
  }
  return (
    <ViewerContext.Provider value={viewer}>
      <TopBar />
      <Page key={`${at.page}/${at.rest}`} at={at} />
      <FailureNotice />
      <Dialogs />
    </ViewerContext.Provider>
  );
}

export function App(): VNode | null {
  const key = sessionKey.use();
  const link = linkState.use();
  const { page, rest } = route.use();
  // Set during the render, because the plots read their colours from the page in their own effects.
  document.documentElement.dataset.theme = useTheme();
  if (link === 'pending') return null;
  if (page === 'join') return <JoinPage key={rest} invitation={rest} />;
  return key ? <SignedIn key={key} /> : <SignInPage />;
}
