import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { bin, project } from '../codegen/support.js';
import { inTerminal, userEnv } from '../package/support.js';
import { cli } from '../support/belay.js';
import { lines, repo, scratch } from '../support/scratch.js';

const PACKAGES = ['zod', 'valibot', 'arktype', 'express', '@modelcontextprotocol'];

/** A user's folder with Belay installed, and the ledger server as its `server.js`. */
export function application() {
  const { cwd, write, tsc } = project();
  for (const name of PACKAGES) symlinkSync(repo(`node_modules/${name}`), join(cwd, 'node_modules', name));
  const commands = join(cwd, 'node_modules/.bin');
  mkdirSync(commands);
  writeFileSync(join(commands, 'belay'), `#!/bin/sh\nexec node "${cli}" "$@"\n`, { mode: 0o755 });
  const ledger = join(cwd, 'ledger');
  const server = JSON.stringify(repo('test/fixtures/ledger-server.js'));
  write('server.js', `process.env.LEDGER = ${JSON.stringify(ledger)};\nawait import(${server});`);
  const env = { ...userEnv, PATH: commands + delimiter + userEnv.PATH, XDG_STATE_HOME: scratch() };

  async function typeCheck(source) {
    write('main.ts', source);
    await tsc('main.ts', '--noEmit', '--skipLibCheck');
  }

  return {
    cwd,
    env,
    write,
    typeCheck,
    rows: () => lines(ledger),
    /** Runs a shell command until it serves. */
    serve: (command) => inTerminal('sh', ['-c', command], /http:\S+\/mcp/, { cwd, env }),
    /** Runs a block of TypeScript or JavaScript until it serves. */
    async start({ lang, code }) {
      if (lang === 'ts') await typeCheck(code);
      else write('main.js', code);
      return inTerminal(bin('tsx'), [`main.${lang}`], /http:\S+\/mcp/, { cwd, env });
    },
  };
}
