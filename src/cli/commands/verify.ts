import { type Command, InvalidArgumentError, Option } from 'commander';
import { defaultHome } from '../../protocol/home.js';
import { shortCommit } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { parseHead, type TrailHead } from '../../protocol/verification.js';
import { command, homeOption } from '../command.js';
import { indent, show } from '../output.js';

interface VerifyOptions {
  home?: string;
  head?: TrailHead;
}

const EXCEPTIONS = {
  adopted: 'taken as it was',
  created: 'started',
  accepted: 'accepted after drift',
  waived: 'landed with the gate waived',
};

const count = (n: number, noun: string): string => `${n.toLocaleString('en-US')} ${noun}${n === 1 ? '' : 's'}`;
const at = (commit: string | null): string => (commit ? shortCommit(commit) : 'no commit');

function head(value: string): TrailHead {
  const parsed = parseHead(value.trim().toLowerCase());
  if (!parsed) throw new InvalidArgumentError('Expected SEQ:HASH, as an earlier verify or backup printed it.');
  return parsed;
}

async function checkHome(options: VerifyOptions): Promise<void> {
  const { verifyHome } = await import('../../git-socket/audit/verify-home.js');
  show(await verifyHome(options.home ?? defaultHome(), options.head), ({ events, head, branches }) => [
    `The trail is intact: ${count(events, 'event')}, with the head ${head}`,
    branches.map(({ project, branch, tip, landings, gated, exceptions, movingTo }) => [
      `${branch} of ${project} is explained up to ${at(tip)}: ${count(landings, 'landing')}, ${gated} with a green run.`,
      indent([
        exceptions.map(({ kind, commit, by, seq, reason }) =>
          oneLine(`${at(commit)} ${EXCEPTIONS[kind]}, by ${by} in event ${seq}${reason ? `: ${reason}` : ''}`),
        ),
        movingTo !== undefined && `The service is moving it to ${at(movingTo)}, which the next verify covers.`,
      ]),
    ]),
  ]);
}

export function register(program: Command): void {
  command(
    program,
    'verify',
    'Check the trail, and that it explains every commit of each protected branch; needs no service',
    'verify',
  )
    .addOption(homeOption())
    .addOption(
      new Option('--head <seq:hash>', 'a head from an earlier verify, which the trail must still hold').argParser(head),
    )
    .action(checkHome);
}
