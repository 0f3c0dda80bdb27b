import type { VNode } from 'preact';
import { Badge } from '../parts/badge.js';
import { FormButton } from '../parts/dialog.js';
import { setFilter } from '../parts/filters.js';
import { Ago, Prose } from '../parts/inline.js';
import { Empty, More, Pending, Select } from '../parts/layout.js';
import { call } from '../service/call.js';
import { usePaged, useQuery } from '../service/use-query.js';
import { useViewer } from '../viewer.js';
import { messageForm, replyForm } from './message-forms.js';

export function Messages({ query }: { query: URLSearchParams }): VNode {
  const viewer = useViewer().instance;
  const instance = query.get('instance') ?? undefined;
  const notices = query.has('notices');
  const names = useQuery('list_instances', {}).data?.instances.map(({ name }): [string, string] => [name, name]) ?? [];
  const messages = usePaged(`messages ${query}`, async (cursor, signal) => {
    const page = await call('list_messages', { instance, notices, cursor }, signal);
    return { items: page.messages, cursor: page.cursor };
  });
  return (
    <>
      <div class="filters">
        <Select
          label="To or from"
          value={instance ?? ''}
          options={[['', 'Anyone'], ...names]}
          onPick={(name) => setFilter('instance', name)}
        />
        <label class="select last">
          <input type="checkbox" checked={notices} onChange={() => setFilter('notices', notices ? '' : '1')} />
          With the service's notices
        </label>
        <FormButton form={messageForm()}>New message</FormButton>
      </div>
      {!messages.data && <Pending query={messages} />}
      {messages.data?.length === 0 && (
        <Empty icon="message" title="No messages">
          <p>Write to an agent with New message. It reads the message the next time it asks for its mail.</p>
        </Empty>
      )}
      <ul class="rows">
        {messages.data?.map((message) => (
          <li key={message.id}>
            <div class="grow">
              <div class="meta">
                <span>
                  <strong>{message.from}</strong> to <strong>{message.to}</strong>
                </span>
                <Badge tone={message.class === 'BLOCK' ? 'warn' : 'plain'}>{message.class}</Badge>
                <span>
                  {message.id}
                  {message.replyTo && `, answering ${message.replyTo}`}
                </span>
                <Ago at={message.at} />
                {!message.acknowledged && <span>not yet acknowledged</span>}
              </div>
              <Prose text={message.body} />
            </div>
            {message.to === viewer && message.from !== 'landgate' && (
              <FormButton form={replyForm(message)}>Reply</FormButton>
            )}
          </li>
        ))}
      </ul>
      <More onClick={messages.more} />
    </>
  );
}
