import { readFileSync, unwatchFile, watchFile } from 'node:fs';
import { createSecureContext, type Server } from 'node:tls';
import type { Log } from '../git-socket/repository/log.js';
import { Refusal } from '../protocol/refusal.js';

/** Paths of PEM files. `cert` holds the whole chain. */
export interface TlsFiles {
  cert: string;
  key: string;
}

export interface Certificate {
  cert: Buffer;
  key: Buffer;
}

export function readCertificate(files: TlsFiles): Certificate {
  try {
    const certificate = { cert: readFileSync(files.cert), key: readFileSync(files.key) };
    if (certificate.cert.length === 0 || certificate.key.length === 0) throw new Error('one of them is empty');
    createSecureContext(certificate);
    return certificate;
  } catch (error) {
    const message = `${files.cert} and ${files.key} are not a certificate and its key: ${(error as Error).message}.`;
    throw new Refusal('invalid-request', message, { next: 'Give two PEM files; the key must have no passphrase.' });
  }
}

/** Serves a renewed certificate once both files agree. Polling follows the links that ACME clients swap. */
export function followRenewals(server: Server, files: TlsFiles, log: Log): () => void {
  const renew = (): void => {
    try {
      server.setSecureContext(readCertificate(files));
    } catch (error) {
      log.warn({ problem: (error as Error).message }, 'the earlier certificate stays in use');
    }
  };
  const paths = [files.cert, files.key];
  for (const path of paths) watchFile(path, { interval: 1000, persistent: false }, renew);
  return () => {
    for (const path of paths) unwatchFile(path, renew);
  };
}
