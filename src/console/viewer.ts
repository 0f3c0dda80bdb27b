import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { InboxItem } from '../protocol/operations/messages.js';

/** The person who is signed in, and what waits on them. */
interface Viewer {
  instance: string;
  /** A member is not shown what only administrators may do. */
  admin: boolean;
  inbox: InboxItem[];
}

export const ViewerContext = createContext<Viewer>({ instance: '', admin: false, inbox: [] });

export function useViewer(): Viewer {
  return useContext(ViewerContext);
}

/** One item for each project that is out of service. */
export function useOutages(): InboxItem[] {
  return useViewer().inbox.filter(({ kind }) => kind === 'out-of-service');
}
