import { classify } from '../../protocol/classify.js';
import { parseJson, writeJson } from '../../protocol/json.js';
import { withBigints } from '../../protocol/numbers.js';
import type { OpenWire } from './wire.js';

/** The part of an official `McpServer`, of either major version, that Belay uses. */
export interface SdkServer {
  connect(transport: never): Promise<void>;
  close(): Promise<void>;
}

export type SdkServerFactory = () => SdkServer | Promise<SdkServer>;

/** Runs an official SDK server in this process, by being its transport. */
export const inProcessWire =
  (factory: SdkServerFactory): OpenWire =>
  (events) => {
    const transport = {
      onmessage: undefined as ((message: unknown) => void) | undefined,
      onclose: undefined as (() => void) | undefined,
      async start() {},
      async send(sent: unknown, options?: { relatedRequestId?: unknown }) {
        // A copy through JSON is what a client would have got, whatever the server does with its object later.
        const text = writeJson(sent);
        const message = classify(parseJson(text));
        if (message) events.message(message, Buffer.byteLength(text), events.pending(options?.relatedRequestId));
      },
      async close() {
        transport.onclose?.();
        events.closed('was closed');
      },
    };
    const connected = (async () => {
      const server = await factory();
      await server.connect(transport as never);
      return server;
    })().catch((err) => {
      events.logger.error({ server: events.server, err }, 'The server could not be made');
      events.closed('could not be made');
    });
    return {
      send: (message) => connected.then(() => transport.onmessage?.(withBigints(parseJson(writeJson(message))))),
      close: async () => (await connected)?.close(),
    };
  };
