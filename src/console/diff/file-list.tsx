import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { LineCounts, shownPath } from './file-view.js';
import type { PatchedFile } from './attach-patches.js';

interface FileListProps {
  files: PatchedFile[];
  filter: string;
  setFilter: (filter: string) => void;
  jump: (index: number) => void;
}

/** The list is a way to jump, so past this many rows the filter serves better than more rows. */
const LISTED = 300;

export function FileList({ files, filter, setFilter, jump }: FileListProps): VNode {
  const rows = useMemo(() => {
    const matching = files
      .map((file, index) => ({ file, index }))
      .filter(({ file }) => file.path.toLowerCase().includes(filter.toLowerCase()));
    const folderOf = (path = ''): string => path.slice(0, path.lastIndexOf('/') + 1);
    return (
      <ul>
        {matching.slice(0, LISTED).map(({ file, index }, row) => {
          const folder = folderOf(file.path);
          return (
            <li key={file.path}>
              {folder !== folderOf(matching[row - 1]?.file.path) && (
                <div class="folder">{shownPath(folder) || '/'}</div>
              )}
              <button type="button" class="quiet" title={shownPath(file.path)} onClick={() => jump(index)}>
                <span class="name">{shownPath(file.path.slice(folder.length))}</span>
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
  }, [files, filter]);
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
