/** The part of the server's logger that the layers under it use. */
export type Log = Record<'info' | 'warn' | 'error', (fields: object, message: string) => void>;
