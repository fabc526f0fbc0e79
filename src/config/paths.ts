import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';

export const expandHome = (path: string): string => path.replace(/^~(?=$|[/\\])/, () => homedir());

export const resolvePath = (base: string, path: string): string => resolve(base, expandHome(path));

/** Where the store goes when no config file of Belay's own gives it a place. */
export function stateFolder(): string {
  const { XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_STATE_HOME && isAbsolute(XDG_STATE_HOME)) return join(XDG_STATE_HOME, 'belay');
  if (process.platform === 'win32') return join(LOCALAPPDATA ?? join(homedir(), 'AppData', 'Local'), 'belay');
  return join(homedir(), process.platform === 'darwin' ? 'Library/Application Support' : '.local/state', 'belay');
}
