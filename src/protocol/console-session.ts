/**
 * A console session has two halves: an HttpOnly cookie, and a key that the page sends in this header. A browser gives
 * a cookie to every port of a host, an agent's development server included; the page's storage belongs to one port.
 */
export const SESSION_KEY_HEADER = 'landgate-session-key';
