import type { Command } from 'commander';
import { shortCommit } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { command } from '../command.js';
import { listing } from '../output.js';
import { perform } from '../service.js';

export function register(program: Command): void {
  const tags = command(program, 'tag', "List and remove a project's tags", 'tag list app');

  command(tags, 'list <project>', "List a project's tags", 'tag list app').action((project: string) =>
    perform('list_tags', { project }, (found) => {
      const rows = found.tags.map(({ tag, commit }) => [tag, commit ? shortCommit(commit) : 'none']);
      return listing(['TAG', 'COMMIT'], rows, `${project} has no tag.`);
    }),
  );

  command(
    tags,
    'remove <project> <tag>',
    'As a person: remove a tag, here and from the mirror',
    "tag remove app v1.2 --reason 'on the wrong commit'",
  )
    .requiredOption('--reason <text>', 'why, for the trail')
    .action((project: string, tag: string, options: { reason: string }) =>
      perform('remove_tag', { project, tag, ...options }, () => oneLine(`${tag} is removed from ${project}.`)),
    );
}
