import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { entriesIn, isWithin, realPaths } from './host-paths.js';

const FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store', '/sys/devices/system/cpu'];
/** What Debian's packages generate as they are installed, and link to from /usr. */
const GENERATED = ['/var/lib/texmf', '/var/lib/ghostscript', '/var/cache/fontconfig'];

/** `/etc` also holds keys, tokens and the settings of services, some open to all, so its entries are named one by one. */
const SYSTEM_ENTRIES = [
  /^(passwd|group|hosts|resolv\.conf|nsswitch\.conf|services|protocols)$/,
  /^(alternatives|ld\.so\.cache|localtime|os-release|mime\.types|fonts|ca-certificates|crypto-policies)$/,
  /^(timezone|debian_version|lsb-release)$/,
];

/** The settings of languages, browsers and document tools. Those of package managers are left out: they hold logins. */
const PROGRAM_ENTRIES = [
  /^(java.*|maven|groovy|php|R|perl|python[\d.]*|mono|erlang|ocamlfind\.conf|octave|clang|matplotlibrc)$/,
  /^(chromium(\.d|-browser)?|firefox(-esr)?)$/,
  /^(ImageMagick-\d+|ghostscript|libreoffice|texmf|papersize|groff|asciidoc|xml|sgml|odbcinst\.ini)$/,
];

const CERTIFICATES = [
  'ssl/certs',
  'ssl/cert.pem',
  'ssl/openssl.cnf',
  'pki/ca-trust',
  'pki/tls/certs',
  'pki/tls/cert.pem',
];

/** What programs need of the system in order to run. Some of these may not exist. */
export function systemFolders(etc = '/etc'): string[] {
  const names = readdirSync(etc);
  const matching = (patterns: RegExp[]): string[] =>
    names.filter((name) => patterns.some((pattern) => pattern.test(name))).map((name) => join(etc, name));
  return [
    ...FOLDERS,
    ...GENERATED,
    ...CERTIFICATES.map((name) => join(etc, name)),
    ...matching(SYSTEM_ENTRIES),
    ...matching(PROGRAM_ENTRIES).flatMap(publicSettings),
  ];
}

/** Leaves out what not every user may read, which the service often can, as root or by a group. */
function publicSettings(path: string): string[] {
  const links: string[] = [];
  const parts = publicParts(path, links);
  // A link that is mounted by itself brings its target along.
  const open = ['/usr', ...realPaths(parts)];
  const leadsToOpen = (link: string): boolean =>
    realPaths([link]).some((target) => open.some((folder) => isWithin(target, folder)));
  return [...parts, ...links.filter(leadsToOpen)];
}

/** The path itself if all in it is public. A folder that has to be split adds its links to `links`. */
function publicParts(path: string, links: string[]): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  const needed = found?.isDirectory() ? 0o005 : 0o004;
  if (!found || (found.mode & needed) !== needed) return [];
  const entries = found.isDirectory() ? entriesIn(path) : [];
  const inner = entries.filter((entry) => !entry.isSymbolicLink()).map(({ name }) => join(path, name));
  const parts = inner.flatMap((entry) => publicParts(entry, links));
  if (inner.every((entry, index) => parts[index] === entry)) return [path];
  links.push(...entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(path, name)));
  return parts;
}
