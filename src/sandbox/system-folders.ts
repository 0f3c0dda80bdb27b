import { readdirSync } from 'node:fs';

const FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store', '/sys/devices/system/cpu'];

/** `/etc` also holds keys, password hashes and the settings of services, so its entries are named one by one. */
const ETC_ENTRIES = [
  /^(passwd|group|hosts|resolv\.conf|nsswitch\.conf|services|protocols)$/,
  /^(alternatives|ld\.so\.cache|localtime|os-release|mime\.types|fonts|ca-certificates|crypto-policies)$/,
  /^(java.*|maven|php|R)$/,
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
export function systemFolders(): string[] {
  const entries = readdirSync('/etc').filter((name) => ETC_ENTRIES.some((pattern) => pattern.test(name)));
  return [...FOLDERS, ...[...entries, ...CERTIFICATES].map((name) => `/etc/${name}`)];
}
