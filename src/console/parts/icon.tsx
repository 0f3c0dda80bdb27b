import type { VNode } from 'preact';

const CIRCLE = 'M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0';

const PATHS = {
  inbox: 'M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5',
  tasks: 'M10 6h10M10 12h10M10 18h10M4 6h2M4 12h2M4 18h2',
  queue: 'M2 12h4M10 12h4M18 12h4M10 12a2 2 0 1 1-4 0 2 2 0 0 1 4 0M18 12a2 2 0 1 1-4 0 2 2 0 0 1 4 0',
  activity: 'M3 12h4l3-7 4 14 3-7h4',
  team: 'M13 8a3.5 3.5 0 1 1-7 0 3.5 3.5 0 0 1 7 0M3 20a6.5 6 0 0 1 13 0M16 5a3.5 3.5 0 0 1 0 6M19 15.5a6 6 0 0 1 2 4.5',
  tests: 'M9 3h6M10 3v6l-5.5 10a1.3 1.3 0 0 0 1.2 2h12.6a1.3 1.3 0 0 0 1.2-2L14 9V3M7 15h10',
  digest: 'M6 3h12v18H6zM9 8h6M9 12h6M9 16h3',
  check: 'M5 13l4.5 4.5L19 7',
  cross: 'M6 6l12 12M18 6L6 18',
  alert: 'M12 4l9.5 16h-19zM12 10v4.5M12 17.5v.01',
  question: `${CIRCLE}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.5v.01`,
  clock: `${CIRCLE}M12 7v5l3 2`,
  eye: 'M2 12s3.5-7 10-7 10 7 10 7-3.5 7-10 7S2 12 2 12M15 12a3 3 0 1 1-6 0 3 3 0 0 1 6 0',
  message: 'M4 5h16v11H10l-4 4v-4H4z',
  theme: `${CIRCLE}M12 3v18M12 8l6-2.5M12 13l8.5-3.5M12 18l8.5-3.5`,
  keyboard: 'M3 6h18v12H3zM7 10h.01M12 10h.01M17 10h.01M8 14h8',
  leave: 'M10 4H5v16h5M15 8l4 4-4 4M19 12H9',
  chevron: 'M9 6l6 6-6 6',
  up: 'M12 19V5M6 11l6-6 6 6',
  down: 'M12 5v14M6 13l6 6 6-6',
  widen: 'M8 7l4-4 4 4M8 17l4 4 4-4M5 12h14',
  narrow: 'M8 3l4 4 4-4M8 21l4-4 4 4M5 12h14',
  pause: 'M9 5v14M15 5v14',
  spinner: 'M21 12a9 9 0 1 1-9-9',
  dot: 'M14 12a2 2 0 1 1-4 0 2 2 0 0 1 4 0',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
