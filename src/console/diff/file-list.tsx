import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { Icon } from '../parts/icon.js';
import { isOpen, type Placed } from '../threads/place-comments.js';
import { count } from '../wording.js';
import { LineCounts, shownPath } from './file-view.js';
import type { PatchedFile } from './attach-patches.js';
import type { ReadMarks } from './read-marks.js';

interface FileListProps {
  files: PatchedFile[];
  comments: Placed['inFile'];
  marks: ReadMarks;
  jump: (index: number) => void;
}

/** The list is a way to jump, so past this many rows the filter serves better than more rows. */
const LISTED = 300;

export function FileList({ files, comments, marks, jump }: FileListProps): VNode {
  const [filter, setFilter] = useState('');
  const rows = useMemo(() => {
    const matching = files
      .map((file, index) => ({ file, index }))
      .filter(({ file }) => file.path.toLowerCase().includes(filter.toLowerCase()));
    const folderOf = (path = ''): string => path.slice(0, path.lastIndexOf('/') + 1);
    return (
      <ul>
        {matching.slice(0, LISTED).map(({ file, index }, row) => {
          const folder = folderOf(file.path);
          const open = comments.get(file.path)?.filter(isOpen).length;
          return (
            <li key={file.path}>
              {folder !== folderOf(matching[row - 1]?.file.path) && (
                <div class="folder">{shownPath(folder) || '/'}</div>
              )}
              <button type="button" class="quiet" title={shownPath(file.path)} onClick={() => jump(index)}>
                <span class="name">{shownPath(file.path.slice(folder.length))}</span>
                {!!open && (
                  <span class="sign" role="img" aria-label={count(open, 'open comment')}>
                    <Icon name="message" />
                    {open}
                  </span>
                )}
                {marks.has(file) && (
                  <span class="sign" role="img" aria-label="read">
                    <Icon name="check" />
                  </span>
                )}
                <LineCounts {...file} />
              </button>
            </li>
          );
        })}
        {matching.length === 0 && <li class="folder">No file has that in its path.</li>}
        {matching.length > LISTED && (
          <li class="folder">and {(matching.length - LISTED).toLocaleString('en')} more; type to find one</li>
        )}
      </ul>
    );
  }, [files, filter, comments, marks]);
  return (
    <nav class="file-list" aria-label="Changed files">
      {files.length > 8 && (
        <input
          type="search"
          aria-label="Find a file"
          placeholder="Find a file"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      {rows}
    </nav>
  );
}
