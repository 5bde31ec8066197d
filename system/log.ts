/** The part of pino's logger that the servers use. */
export type Log = Record<'info' | 'warn' | 'error', (fields: object, message: string) => void>;

const ignore = () => undefined;
export const silent: Log = { info: ignore, warn: ignore, error: ignore };
