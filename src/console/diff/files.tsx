import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { useKeys } from '../keys.js';
import { useDrafts } from '../threads/drafts.js';
import { isOpen, type Placed } from '../threads/place-comments.js';
import type { PatchedFile } from './attach-patches.js';
import type { FileContext } from './block-view.js';
import type { Context } from './blocks.js';
import { EAGER_LINES, expectedHeight, FRAME_PIXELS, LINE_PIXELS } from './file-lines.js';
import { FileList } from './file-list.js';
import { FileView } from './file-view.js';
import { type DiffSource, loadAsText } from './load-diff.js';
import { loadLines } from './load-file.js';
import { NearView } from './near-view.js';
import type { ReadMarks } from './read-marks.js';
import type { Highlight } from './tokens.js';

/** What the reader has done with a file. It is kept here, since a file far from the screen is not drawn. */
interface Opened {
  folded?: boolean;
  asText?: PatchedFile;
  around?: Context;
}

const NO_CONTEXT: Context = { shown: [] };

interface FilesProps {
  source: DiffSource;
  files: PatchedFile[];
  comments: Placed['inFile'];
  marks: ReadMarks;
  split: boolean;
}

/** How far a file's top is below the place to which a jump brings it. */
function offsetOf(section: Element): number {
  return section.getBoundingClientRect().top - Number.parseFloat(getComputedStyle(section).scrollMarginTop);
}

export function Files({ source, files, comments, marks, split }: FilesProps): VNode {
  const { candidate } = source;
  const drafts = useDrafts();
  const [opened, setOpened] = useState(new Map<string, Opened>());
  const change = (path: string, edit: (old: Opened) => Opened): void =>
    setOpened((all) => new Map(all).set(path, { ...all.get(path), ...edit(all.get(path) ?? {}) }));
  const heights = useMemo(() => files.map(expectedHeight), [files]);
  const [highlight, setHighlight] = useState<Highlight>();
  useEffect(() => void import('./highlight.js').then((module) => setHighlight(() => module.highlight)), []);

  const column = useRef<HTMLDivElement>(null);
  const jump = (index: number): void => column.current?.children[index]?.scrollIntoView();
  const step = (by: 1 | -1): void => {
    const sections = [...(column.current?.children ?? [])];
    const beyond = (section: Element): boolean => offsetOf(section) * by > 2;
    jump(by > 0 ? sections.findIndex(beyond) : sections.findLastIndex(beyond));
  };
  useKeys({ j: () => step(1), k: () => step(-1) });

  // Resolving a file's last thread must not fold it under its reader.
  const discussed = useRef(new Set<string>()).current;
  for (const [path, here] of comments) if (here.some(isOpen)) discussed.add(path);
  const isFolded = (file: PatchedFile): boolean =>
    opened.get(file.path)?.folded ?? ((marks.has(file) || !!file.generated) && !discussed.has(file.path));

  const drawFile = (file: PatchedFile, index: number, eager: boolean): VNode => {
    const { path, oldPath } = file;
    const { asText, around = NO_CONTEXT } = opened.get(path) ?? {};
    const context: FileContext = {
      source,
      path,
      split,
      highlight,
      comments: comments.get(path) ?? [],
      startComment: (at) => drafts.open({ ...at, candidate, path: (at.side === 'old' && oldPath) || path }),
      async expand(...ranges) {
        const lines =
          around.lines ?? (await loadLines({ candidate, path, asText: file.added + file.removed > 0 || !!asText }));
        change(path, (old) => ({ around: { lines, shown: [...(old.around?.shown ?? []), ...ranges] } }));
      },
    };
    const fold = (folded: boolean): void => {
      const section = column.current?.children[index];
      // Its header may be stuck to the top of the screen, with much of the file above it.
      if (section && offsetOf(section) < 0) jump(index);
      change(path, () => ({ folded }));
    };
    const markRead = (read: boolean): void => {
      marks.set(file, read);
      fold(read);
    };
    const showAsText = async (): Promise<void> => {
      const text = await loadAsText(source, file);
      change(path, () => ({ asText: text }));
    };
    return (
      <FileView
        {...{ context, around, eager, fold, markRead, showAsText }}
        file={asText ?? file}
        folded={isFolded(file)}
        read={marks.has(file)}
        narrow={() => change(path, () => ({ around: { ...around, shown: [] } }))}
      />
    );
  };

  // A draft's field follows its own text, so typing draws no file again.
  const placed = JSON.stringify([...comments], (name, value) => (name === 'draft' ? true : value));
  const sections = useMemo(() => {
    const pixels = files.reduce((sum, file, index) => sum + (file.generated ? FRAME_PIXELS : (heights[index] ?? 0)), 0);
    const eager = pixels <= EAGER_LINES * LINE_PIXELS;
    return (
      <div class="files" ref={column}>
        {files.map((file, index) => (
          <NearView
            key={file.path}
            always={eager}
            estimate={isFolded(file) ? FRAME_PIXELS : (heights[index] ?? 0)}
            draw={() => drawFile(file, index, eager)}
          />
        ))}
      </div>
    );
  }, [files, opened, marks, split, highlight, placed]);

  return (
    <div class="diff-body">
      {files.length > 1 && <FileList files={files} comments={comments} marks={marks} jump={jump} />}
      {sections}
    </div>
  );
}
