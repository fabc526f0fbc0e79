import { readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { repo } from '../harness/settings.js';
import { chart } from './chart.js';
import { table } from './table.js';

const PEERS = ['mcp-proxy', 'tmcp', '@modelcontextprotocol/sdk', '@modelcontextprotocol/server'];
const versionOf = (name) => JSON.parse(readFileSync(repo(`node_modules/${name}/package.json`), 'utf8')).version;

export const machine = () => `${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}`;

/** Puts each section's table between its markers in performance.md, and draws the headline beside it. */
export function writePage(folder, sections) {
  const file = join(folder, 'performance.md');
  let page = readFileSync(file, 'utf8');
  for (const [name, rows] of Object.entries(sections)) {
    const [open, close] = [`<!-- bench:${name} -->`, `<!-- /bench:${name} -->`];
    const [from, to] = [page.indexOf(open), page.indexOf(close)];
    if (from < 0 || to < from) throw new Error(`${file} lacks the markers ${open} and ${close}.`);
    let source = `Measured by \`npm run bench -- ${name}\` on ${machine()}.`;
    if (name === 'headline') {
      source += `\nPeers: ${PEERS.map((peer) => `${peer} ${versionOf(peer)}`).join(', ')}.`;
      source += '\n\n![Calls a second for Belay and its peers, as in the table](performance.svg)';
      writeFileSync(join(folder, 'performance.svg'), chart(rows.filter(({ atLeast }) => atLeast)));
    }
    page = `${page.slice(0, from)}${open}\n\n${table(rows)}\n\n${source}\n\n${page.slice(to)}`;
  }
  writeFileSync(file, page);
}
