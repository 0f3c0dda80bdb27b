import type { VNode } from 'preact';
import { oneLine, printable } from '../../protocol/plain-text.js';
import { FormButton } from '../parts/dialog.js';
import { Pending } from '../parts/layout.js';
import { useQuery } from '../service/use-query.js';

interface OfBranch {
  project: string;
  branch: string;
}

function BranchSettings({ project, branch }: OfBranch): VNode {
  const query = useQuery('show_branch', { project, branch });
  if (!query.data) return <Pending query={query} />;
  return (
    <dl class="facts">
      {query.data.settings.map(({ setting, pattern, lines }) => (
        <>
          <dt>{setting}</dt>
          <dd>
            {(lines.length > 0 ? lines : ['none']).map((line) => (
              <div>{oneLine(line)}</div>
            ))}
            {pattern && <div class="soft">set for {printable(pattern)}</div>}
          </dd>
        </>
      ))}
    </dl>
  );
}

export function BranchSettingsButton(props: OfBranch): VNode {
  const form = { title: `What holds for ${printable(props.branch)}`, fields: <BranchSettings {...props} /> };
  return (
    <FormButton class="quiet" form={form}>
      What holds here…
    </FormButton>
  );
}
