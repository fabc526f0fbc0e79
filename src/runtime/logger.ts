type Log = (fields: Record<string, unknown>, message: string) => void;

/** The part of pino's interface that Belay uses, so that an application can pass its own logger. */
export interface Logger {
  debug: Log;
  info: Log;
  warn: Log;
  error: Log;
}
