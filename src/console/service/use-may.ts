import type { Action } from '../../protocol/actions.js';
import { useViewer } from '../viewer.js';
import { useQuery } from './use-query.js';

/** Whether the viewer could do the action at once. With a null target, or for an administrator, nothing is asked. */
export function useMay(action: Action, target: string | null): boolean {
  const { instance, admin } = useViewer();
  const { data } = useQuery('explain_action', admin || target === null ? null : { instance, action, target });
  return target !== null && (admin || data?.classification === 'within');
}
