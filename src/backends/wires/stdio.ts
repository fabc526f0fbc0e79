import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { spawn } from 'cross-spawn';
import type { Transport } from '../../config/types.js';
import { failure } from '../../errors/failure.js';
import type { Oversize } from '../../protocol/bounded-text.js';
import { writeJson } from '../../protocol/json.js';
import { lineWriter, readLines } from '../../protocol/lines.js';
import { OWN_GROUP, superviseGroup } from '../../runtime/process-group.js';
import { readMessage } from './read-message.js';
import type { OpenWire } from './wire.js';

/** What a program needs in order to run at all. Anything else in Belay's environment may be a secret. */
const INHERITED = [
  ...['HOME', 'LANG', 'LC_ALL', 'LOGNAME', 'PATH', 'SHELL', 'TERM', 'TMPDIR', 'TZ', 'USER'],
  ...['APPDATA', 'COMSPEC', 'HOMEDRIVE', 'HOMEPATH', 'LOCALAPPDATA', 'PATHEXT', 'PROGRAMFILES', 'SYSTEMDRIVE'],
  ...['SYSTEMROOT', 'TEMP', 'USERNAME', 'USERPROFILE'],
];
const LONGEST_LOG_LINE = 4096;
const MOST_UNREAD_BYTES = 64 * 2 ** 20;
/** How long to go on reading after the child has exited, or to wait for its exit code after its output has ended. */
const LAST_WORDS_MS = 250;
const MESSAGE_START = /\{\s*"(?:jsonrpc|id|result|error|method)"/;

export const stdioWire =
  ({ command, args, env, cwd }: Extract<Transport, { type: 'stdio' }>): OpenWire =>
  (events) => {
    const { server, logger } = events;
    const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
    const child = spawn(command, args, {
      cwd,
      env: { ...inherited, ...env },
      detached: OWN_GROUP,
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams;
    const stop = superviseGroup(child);
    const log = (stream: string, line: string | Oversize) =>
      logger.info({ server, stream }, typeof line === 'string' ? line.slice(0, LONGEST_LOG_LINE) : line.head);

    function ended(): void {
      const exitCode = child.exitCode ?? child.signalCode ?? undefined;
      events.closed(exitCode === undefined ? 'closed its output' : `exited with ${exitCode}`, { exitCode });
    }
    const endSoon = () => setTimeout(() => setImmediate(ended), LAST_WORDS_MS).unref();
    child.on('error', ({ code }: NodeJS.ErrnoException) => {
      const reason =
        code === 'ENOENT'
          ? `cannot start: the command ${command} or its folder was not found`
          : `cannot start ${command} (${code})`;
      events.closed(reason, {}, code === 'ENOENT' || code === 'EACCES');
    });
    child.on('close', ended).on('exit', endSoon);
    child.stdout.on('end', endSoon);
    child.stdin.on('error', endSoon);

    readLines(
      child.stderr,
      () => LONGEST_LOG_LINE,
      (line) => log('stderr', line),
    );
    readLines(child.stdout, events.limit, (line, bytes) => {
      if (typeof line !== 'string') return events.oversize(line);
      if (readMessage(events, line, bytes)) return;
      // Noise with no newline runs into the message that follows it.
      const start = line.search(MESSAGE_START);
      log('stdout', start > 0 && readMessage(events, line.slice(start), bytes) ? line.slice(0, start) : line);
    });

    const write = lineWriter(child.stdin);
    return {
      send(message, pending) {
        if (!pending || child.stdin.writableLength < MOST_UNREAD_BYTES) return write(writeJson(message));
        events.settle(pending, {
          failure: failure('OVERLOADED', `The server ${server} is not reading its requests.`, {
            details: { reason: 'queue' },
          }),
        });
      },
      close: stop,
    };
  };
