interface Lifetime {
  revokedAt: string | null;
  expiresAt: string | null;
}

/** The service also revokes a token once it has expired, so the earlier of the two says how it ended. */
export function tokenState({ revokedAt, expiresAt }: Lifetime): 'live' | 'expired' | 'revoked' {
  if (expiresAt && expiresAt <= (revokedAt ?? new Date().toISOString())) return 'expired';
  return revokedAt ? 'revoked' : 'live';
}
