const LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'] as const;

export type LogLevel = (typeof LEVELS)[number];

export const isLogLevel = (level: unknown): level is LogLevel => LEVELS.includes(level as LogLevel);

/** Whether someone who asked for `threshold` wants a message of `level`. */
export const isAtLeast = (level: unknown, threshold: LogLevel): boolean =>
  LEVELS.indexOf(level as LogLevel) >= LEVELS.indexOf(threshold);
