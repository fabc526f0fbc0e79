import { createLogger } from '../admin/log.js';
import { configPath, type LoadOptions, loadConfig } from '../config/load.js';
import { givesServer } from '../config/overrides.js';
import { HttpEdge } from '../edge/http.js';
import { type Listening, listen } from '../edge/listen.js';
import { serveStdio } from '../edge/stdio.js';
import { systemClock } from '../runtime/clock.js';
import { Core } from './core.js';
import { watchConfig } from './watch-config.js';

/** Belay as a process of its own. It resolves once a signal, or the end of stdin under `stdio`, has stopped it. */
export async function runGateway(options: LoadOptions, stdio: boolean, say: (line: string) => void): Promise<void> {
  const file = configPath(options);
  if (file === undefined && !givesServer(options)) {
    throw new Error('There is nothing to serve. Give `-- COMMAND`, `--url URL` or `-c FILE`, or run `belay init`.');
  }
  const config = loadConfig(options);
  const logger = createLogger(config.log.level);
  const signalled = stopSignal();
  const core = await Core.start(config, { clock: systemClock, logger, stdio, tools: new Map(), factories: {} });
  const edge = new HttpEdge(core);
  const stopWatching = watchConfig(file, logger, async () => {
    await core.reload(loadConfig({ ...options, file }));
    edge.checkStreams();
  });

  let listening: Listening | undefined;
  try {
    const { stdin, stdout, env } = process;
    const stopped = stdio ? Promise.race([signalled, serveStdio(core, stdin, stdout, env.BELAY_TOKEN)]) : signalled;
    listening = stdio ? undefined : await listen(edge, config.listen);
    await Promise.race([stopped, announce(core, listening, say).then(() => stopped)]);
  } finally {
    stopWatching();
    await core.close();
    edge.close();
    await listening?.close();
    if (stdio) process.stdin.destroy();
  }
}

/** Says where Belay is once its servers have started, or throws if none of them ever can. */
async function announce(
  { setup, admin, load }: Core,
  listening: Listening | undefined,
  say: (line: string) => void,
): Promise<void> {
  await setup.catalogue.ready();
  if (load.stopping) return;
  const faults = setup.servers.map(({ backend }) => backend.health.fault?.failure);
  if (faults.length > 0 && faults.every((fault) => fault?.code === 'UPSTREAM_UNAVAILABLE' && !fault.retryable)) {
    throw new Error(faults.map((fault) => fault?.message).join('\n'));
  }
  if (!listening) return;
  const link = admin.link(listening.baseUrl);
  say(`Belay is serving ${listening.baseUrl}/mcp${link ? `\nIts console is at ${link}` : ''}`);
}

/** The first signal asks for an orderly stop, and a second one ends the wait. */
function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    let signals = 0;
    for (const signal of ['SIGTERM', 'SIGINT'])
      process.on(signal, () => (signals++ === 0 ? resolve() : process.exit(1)));
  });
}
