import { type Command, InvalidArgumentError, Option } from 'commander';
import { defaultHome } from '../../protocol/home.js';
import { shortCommit } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { parseHead, type TrailHead } from '../../protocol/verification.js';
import { command, homeOption, repeated } from '../command.js';
import { indent, show } from '../output.js';

interface VerifyOptions {
  home?: string;
  head?: TrailHead;
  clone?: string;
  key?: string[];
  project?: string;
  branch?: string;
  since?: string;
}

const EXCEPTIONS = {
  adopted: 'taken as it was',
  created: 'started',
  accepted: 'accepted after drift',
  waived: 'landed with the gate waived',
  quarantined: 'landed with a failed test in quarantine',
};

const count = (n: number, noun: string): string => `${n.toLocaleString('en-US')} ${noun}${n === 1 ? '' : 's'}`;
const at = (commit: string | null): string => (commit ? shortCommit(commit) : 'no commit');

function head(value: string): TrailHead {
  const parsed = parseHead(value.trim().toLowerCase());
  if (!parsed) throw new InvalidArgumentError('Expected SEQ:HASH, as an earlier verify or backup printed it.');
  return parsed;
}

async function checkHome(options: VerifyOptions): Promise<void> {
  const { verifyHome } = await import('../../upkeep/verify/verify-home.js');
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

async function checkClone(folder: string, keys: string[], options: VerifyOptions): Promise<void> {
  const { verifyClone } = await import('../../git/verify-clone.js');
  show(await verifyClone({ ...options, folder, keys }), ({ project, branch, tip, landings, head, unsigned }) => [
    `${branch}${project ? ` of ${project}` : ''} is vouched for up to ${at(tip)}: ${count(landings, 'signed landing')}.`,
    indent(
      unsigned.map(
        ({ first, last, commits }) =>
          `${count(commits, 'commit')} with no such signature, ${at(first)} to ${at(last)}, on which the service built`,
      ),
    ),
    head && `To check the service's trail against it: landgate verify --head ${head}`,
  ]);
}

function verify(options: VerifyOptions, self: Command): Promise<void> {
  const { clone, key, project, branch, since } = options;
  if (clone === undefined) {
    if (key ?? project ?? branch ?? since) self.error('error: --key, --project, --branch and --since go with --clone');
    return checkHome(options);
  }
  if (!key) self.error('error: --clone needs --key, a file with the public key');
  return checkClone(clone, key, options);
}

export function register(program: Command): void {
  command(
    program,
    'verify',
    'Check the trail, and that it explains every commit of each protected branch; needs no service',
    'verify',
    'verify --clone . --key landgate.pub --branch main',
  )
    .addOption(homeOption())
    .addOption(
      new Option('--head <seq:hash>', 'a head from an earlier verify, which the trail must still hold').argParser(head),
    )
    .addOption(
      new Option('--clone [folder]', 'check the signed landings in a clone instead')
        .preset('.')
        .conflicts(['home', 'head']),
    )
    .option('--key <file>', "the service's public key; repeat it for earlier keys", repeated)
    .option('--project <name>', 'whose landing the tip must be (default: that of the earliest signed landing)')
    .option('--branch <name>', "the clone's branch (default: the one that is checked out)")
    .option('--since <commit>', 'a tip that was verified before, which the branch must still have')
    .action(verify);
}
