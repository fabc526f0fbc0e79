import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { serve } from '@hono/node-server';
import { z } from 'zod';
import { createBelay, defineTool } from '../../dist/index.js';
import { reply } from './tools.js';

const [port, file, adapter] = process.argv.slice(2);
const input = z.object({ text: z.string(), bytes: z.number().optional() });
const run = (args) => reply(args).content[0].text;
const tools = Object.entries({ echo: 'read', save: 'write' }).map(([name, kind]) =>
  defineTool({ name, description: 'Repeats its text', kind, input, run }),
);

const config = { ...JSON.parse(readFileSync(file, 'utf8')), listen: { port: Number(port) } };
const belay = await createBelay(config, { tools, baseDir: dirname(file) });
if (adapter === 'fetch') serve({ fetch: belay.fetch, hostname: '127.0.0.1', port: Number(port) });
else await belay.listen();
process.once('SIGTERM', () => belay.close().then(() => process.exit(0)));
