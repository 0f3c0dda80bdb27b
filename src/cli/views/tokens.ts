import type { Output } from '../../protocol/client.js';
import { tokenState } from '../../protocol/token-state.js';
import { indent, type Lines, listing } from '../output.js';
import { ago, duration } from './time.js';

export function tokenLines({ tokens }: Output<'list_tokens'>): Lines {
  const rows = tokens.map((token) => {
    const { id, instance, createdAt, createdBy, lastUsedAt, expiresAt, label, project, codersLeft } = token;
    const state = tokenState(token);
    return [
      id,
      instance,
      state,
      ago(createdAt),
      createdBy,
      lastUsedAt && ago(lastUsedAt),
      state === 'live' && expiresAt && `in ${duration((Date.parse(expiresAt) - Date.now()) / 1000)}`,
      project ? `attach key of ${project}, ${codersLeft} coders left: ${label}` : label,
    ];
  });
  return listing(
    ['TOKEN', 'INSTANCE', 'STATE', 'MADE', 'BY', 'LAST USED', 'EXPIRES', 'LABEL'],
    rows,
    'There is no token.',
  );
}

export function madeForOthersLines(maker: string, tokens: Output<'list_tokens'>['tokens']): Lines {
  return (
    tokens.length > 0 && [
      `${maker} made these tokens, which still work. Replace each, and then: landgate token revoke ID`,
      indent(tokenLines({ tokens })),
    ]
  );
}
