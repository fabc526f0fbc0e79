// What the three vendors' examples share: reading the config, and running from the command line.
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createBelay } from 'mcp-belay';
import { parse } from 'yaml';

/** Serves `tools` under the belay.yaml beside `moduleUrl`. `settings` replace that file's top-level keys. */
export async function serveExample(moduleUrl, tools, { clock, port, store, settings }) {
  const config = parse(readFileSync(new URL('belay.yaml', moduleUrl), 'utf8'));
  // An example's data lives in memory, so its keys must not outlive it either.
  const folder = mkdtempSync(join(tmpdir(), 'belay-example-'));
  const belay = await createBelay(
    { ...config, listen: { port: port ?? config.listen.port }, ...(store && { store }), ...settings },
    { tools, clock, baseDir: folder },
  );
  const { url } = await belay.listen();
  return {
    url,
    async close() {
      await belay.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Calls `start` if `moduleUrl` is the program that node was given. */
export async function runIfMain(moduleUrl, start) {
  if (!process.argv[1] || realpathSync(process.argv[1]) !== fileURLToPath(moduleUrl)) return;
  const { url, close } = await start({ port: process.env.PORT ? Number(process.env.PORT) : undefined });
  console.log(`Serving ${url}`);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, close);
}
