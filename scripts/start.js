// Serves the official filesystem server on a scratch folder, and says what to try. Arguments go to `belay serve`.
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const repo = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), 'belay-'));
const files = join(scratch, 'files');
mkdirSync(files);
writeFileSync(join(files, 'list.txt'), 'Buy:\n');

function suggestions(url) {
  const edit = { path: 'list.txt', edits: [{ oldText: 'Buy:', newText: 'Buy: milk' }] };
  const write = `npx belay call ${url} edit_file '${JSON.stringify(edit)}' --key milk-1`;
  return `
The official filesystem server is behind Belay, on ${files}.
In another terminal, in this folder, send one write twice and read the file:

  ${write}
  ${write}
  npx belay call ${url} read_text_file '{"path":"list.txt"}'

It says "milk" once: the second call got the first one's answer. A new --key makes a new write.
Ctrl-C stops Belay and removes the scratch folder.
`;
}

const options = ['--store', `sqlite:${join(scratch, 'belay.db')}`, ...process.argv.slice(2)];
const server = [process.execPath, repo('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js'), files];
const belay = spawn(process.execPath, [repo('dist/cli/main.js'), 'serve', ...options, '--', ...server], {
  stdio: ['ignore', 'inherit', 'pipe'],
});

createInterface({ input: belay.stderr }).on('line', (line) => {
  console.error(line);
  const url = /Belay is serving (\S+\/mcp)/.exec(line)?.[1];
  if (url) console.log(suggestions(url));
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => belay.kill(signal));
belay.on('close', (code) => {
  rmSync(scratch, { recursive: true, force: true });
  process.exitCode = code ?? 1;
});
