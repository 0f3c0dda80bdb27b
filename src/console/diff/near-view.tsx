import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const watchers = new WeakMap<Element, (entry: IntersectionObserverEntry) => void>();
const observer = new IntersectionObserver(
  (entries) => {
    for (const entry of entries) watchers.get(entry.target)?.(entry);
  },
  { rootMargin: '1200px 0px' },
);

interface NearViewProps {
  /** In pixels: the room that is kept until the content has been drawn once. */
  estimate: number;
  /** Draw it wherever it is. */
  always: boolean;
  draw: () => ComponentChildren;
}

/** Draws its content only near the viewport, and keeps its room elsewhere. */
export function NearView({ estimate, always, draw }: NearViewProps): VNode {
  const element = useRef<HTMLDivElement>(null);
  const [near, setNear] = useState(false);
  const measured = useRef(0);
  useLayoutEffect(() => {
    const watched = element.current;
    if (always || !watched) return undefined;
    watchers.set(watched, (entry) => {
      if (watched.firstChild) measured.current = entry.boundingClientRect.height;
      setNear(entry.isIntersecting);
    });
    observer.observe(watched);
    return () => observer.unobserve(watched);
  }, [always]);
  const drawn = always || near;
  return (
    <div ref={element} style={{ height: drawn ? undefined : `${measured.current || estimate}px` }}>
      {drawn && draw()}
    </div>
  );
}
