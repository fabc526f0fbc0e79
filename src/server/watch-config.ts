import { unwatchFile, watchFile } from 'node:fs';
import type { Logger } from '../runtime/logger.js';

const POLL_MS = 200;
/** A file that is being saved may be half written, and half a config can be a valid one without its `auth`. */
const SETTLE_MS = 300;

/** Calls `reload` on SIGHUP, and when the file has changed and then stayed the same. Returns what stops that. */
export function watchConfig(file: string | undefined, logger: Logger, reload: () => Promise<void>): () => void {
  let settling: NodeJS.Timeout | undefined;
  const attempt = () => {
    clearTimeout(settling);
    reload().then(
      () => logger.info({ file }, 'The config was reloaded'),
      (error: Error) => logger.error({ file }, `The config was not reloaded, and the old one stays: ${error.message}`),
    );
  };
  const changed = () => {
    clearTimeout(settling);
    settling = setTimeout(attempt, SETTLE_MS).unref();
  };
  process.on('SIGHUP', attempt);
  // Polling follows the path, so it also sees an editor's rename and a mounted volume's new link.
  if (file) watchFile(file, { interval: POLL_MS, persistent: false }, changed);
  return () => {
    clearTimeout(settling);
    if (file) unwatchFile(file, changed);
  };
}
