/** The invitation is in the fragment, which a browser sends to no server: no proxy, log or link preview can spend it. */
export function invitationLink(serviceUrl: string, invitation: string): string {
  return `${serviceUrl}/#/join/${invitation}`;
}

export function parseInvitationLink(text: string): { url: string; token: string } | undefined {
  const [, url, token] = /^(.+)\/#\/join\/(.*)$/.exec(text) ?? [];
  return url === undefined || token === undefined ? undefined : { url, token };
}
