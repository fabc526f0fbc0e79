import { styleText } from 'node:util';
import pino from 'pino';
import type { Config } from '../config/types.js';
import type { Logger } from '../runtime/logger.js';
import { printable } from '../runtime/printable.js';

const COLOURS = { debug: 'gray', info: 'cyan', warn: 'yellow', error: 'red' } as const;

interface Entry {
  readonly level: keyof typeof COLOURS;
  readonly time: string;
  readonly msg: string;
  readonly [field: string]: unknown;
}

/** Logs to stderr: JSON, or readable lines on a terminal. Writes are synchronous, so an exit loses nothing. */
export function createLogger(level: Config['log']['level']): Logger {
  const stderr = pino.destination({ fd: 2, sync: true });
  const readable = { write: (json: string) => stderr.write(readableLine(JSON.parse(json))) };
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }), log: describeErrors },
      serializers: { err: (described) => described },
    },
    process.stderr.isTTY ? readable : stderr,
  );
}

/** An error's other properties are left out: HTTP and Redis clients keep credentials there. */
function describeErrors(fields: object): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => {
      if (!(value instanceof Error)) return [name, value];
      const { type, message, code, stack } = pino.stdSerializers.err(value);
      return [name, { type, message, code, stack }];
    }),
  );
}

function readableLine({ level, time, msg, ...fields }: Entry): string {
  const label = level.toUpperCase().padEnd(5);
  let line = `${time.slice(11)} ${process.stderr.hasColors() ? styleText(COLOURS[level], label) : label} ${printable(msg)}`;
  let stacks = '';
  for (const [name, value] of Object.entries(fields)) {
    const stack = (value as { stack?: unknown } | null)?.stack;
    if (typeof stack === 'string') for (const frame of stack.split('\n')) stacks += `    ${printable(frame)}\n`;
    else
      line += printable(` ${name}=${typeof value === 'string' && /^\S+$/.test(value) ? value : JSON.stringify(value)}`);
  }
  return `${line}\n${stacks}`;
}
