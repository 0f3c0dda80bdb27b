import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** A self-signed certificate for 127.0.0.1, and its key. */
export function makeCertificate(folder: string, name: string) {
  const files = { cert: join(folder, `${name}.crt`), key: join(folder, `${name}.key`) };
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=${name}`;
  const more = ['-addext', 'subjectAltName=IP:127.0.0.1', '-out', files.cert, '-keyout', files.key];
  execFileSync('openssl', [...request.split(' '), ...more], { stdio: 'ignore' });
  return files;
}
