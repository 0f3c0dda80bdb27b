import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { LANDGATE, type LocalService, type Member } from '../local-service.js';

const STYLES = { bold: 1, dim: 2, red: 31, cyan: 36 };

export function styled(style: keyof typeof STYLES, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

interface Expected {
  /** The command must exit with 1 and name this code. Without it, the command must succeed. */
  refusal?: string;
  prints?: string;
}

/** One member's shell, with `landgate` on its PATH. */
export class Terminal {
  cwd: string;
  readonly #service: LocalService;
  readonly #member: Member;
  readonly #bin: string;

  constructor(service: LocalService, member: Member) {
    this.cwd = service.folder;
    this.#service = service;
    this.#member = member;
    this.#bin = join(service.folder, 'bin', member.name);
    mkdirSync(this.#bin, { recursive: true });
    symlinkSync(LANDGATE, join(this.#bin, 'landgate'));
  }

  #execute(command: string): { status: number | null; output: string } {
    const { env, url } = this.#service;
    const PATH = this.#bin + delimiter + env.PATH;
    const { status, stdout } = spawnSync('sh', ['-c', `exec 2>&1; ${command}`], {
      cwd: this.cwd,
      env: { ...env, PATH, LANDGATE_URL: url, LANDGATE_TOKEN: this.#member.token },
      encoding: 'utf8',
    });
    return { status, output: stdout.trimEnd() };
  }

  /** Runs a command without showing it. */
  quietly(command: string): string {
    const { status, output } = this.#execute(command);
    if (status !== 0) throw new Error(`\`${command}\` exited with ${status}: ${output}`);
    return output;
  }

  /** Shows a command and its real output, and throws unless it goes as expected. */
  run(command: string, { refusal, prints }: Expected = {}): string {
    console.log(`  ${styled('cyan', `${this.#member.name} $`)} ${command}`);
    const { status, output } = this.#execute(command);
    for (const line of output ? output.split('\n') : []) {
      console.log(`    ${styled(refusal && line.includes(refusal) ? 'red' : 'dim', line.trimEnd())}`);
    }
    if (status !== (refusal ? 1 : 0)) throw new Error(`\`${command}\` exited with ${status}.`);
    for (const text of [refusal, prints]) {
      if (text && !output.includes(text)) throw new Error(`\`${command}\` did not print "${text}".`);
    }
    return output;
  }
}
