import { Command, InvalidArgumentError } from 'commander';
import type { BelayError } from '../errors/belay-error.js';
import { isObject, type JsonObject, parseJson, writeJson } from '../protocol/json.js';

interface Flags {
  token?: string;
  key?: string;
  timeout?: number;
  json?: boolean;
}

const EFFECTS = {
  none: 'Nothing was changed.',
  applied: 'The change was made.',
  unknown: 'The change may or may not have been made.',
};

function seconds(text: string): number {
  const value = Number(text.replace(/s$/, ''));
  if (!(value > 0)) throw new InvalidArgumentError('Give a number of seconds, such as 90.');
  return value;
}

async function readArguments(json: string): Promise<JsonObject> {
  const { text } = await import('node:stream/consumers');
  const source = json === '-' ? await text(process.stdin) : json;
  const example = `as in '{"title":"Printer on fire"}'`;
  let value: unknown;
  try {
    value = parseJson(source);
  } catch (error) {
    throw new Error(`The arguments are not JSON (${(error as Error).message}). Quote them for the shell, ${example}.`);
  }
  if (!isObject(value)) throw new Error(`The arguments must be a JSON object, ${example}.`);
  return value;
}

/** A server's words must not be able to steer the terminal. */
const printable = (text: string) => text.replace(/[^\P{Cc}\n\t]/gu, '');

function describe({ code, message, effect, retryable, retryAfterSeconds, requestId, docsUrl, details }: BelayError) {
  const { idempotencyKey, ...others } = details;
  const lines = [
    `${code}: ${message}`,
    `effect: ${effect}. ${EFFECTS[effect]}`,
    retryAfterSeconds !== undefined && `retry after: ${retryAfterSeconds} s`,
    `retryable: ${retryable ? 'yes' : 'no'}`,
    idempotencyKey !== undefined && `To ask for this same write again, add --key ${idempotencyKey}`,
    Object.keys(others).length > 0 && `details: ${writeJson(others)}`,
    requestId && `request id: ${requestId}`,
    docsUrl && `docs: ${docsUrl}`,
  ];
  return printable(lines.filter(Boolean).join('\n  '));
}

export const callCommand = new Command('call')
  .description('Call one tool, retrying only where that is safe')
  .argument('<url>', "the server's MCP endpoint")
  .argument('<tool>', "the tool's name")
  .argument('[json]', 'the arguments as a JSON object, or - to read them from stdin', '{}')
  .option('--token <token>', 'a bearer token (default: $BELAY_TOKEN)')
  .option('--key <key>', 'an idempotency key, so that repeating the command does not repeat the write')
  .option('--timeout <seconds>', 'how long an attempt may go without an answer or progress', seconds)
  .option('--json', 'print the whole MCP result, or { "error": ... }, as one line of JSON')
  .action(async (url: string, tool: string, json: string, flags: Flags) => {
    const args = await readArguments(json);
    const { BelayClient, isBelayError, resultValue } = await import('../client/index.js');
    const client = new BelayClient(url, {
      token: flags.token ?? process.env.BELAY_TOKEN,
      timeoutMs: flags.timeout && flags.timeout * 1000,
      onRetry({ error, waitMs }) {
        if (!flags.json) console.error(printable(`belay: ${error.code}; trying again in ${waitMs} ms`));
      },
    });
    try {
      const result = await client.call(tool, args, { idempotencyKey: flags.key });
      const value = flags.json ? result : resultValue(result);
      if (typeof value === 'string') console.log(process.stdout.isTTY ? printable(value) : value);
      else if (value !== undefined) console.log(writeJson(value));
    } catch (error) {
      if (!isBelayError(error)) throw error;
      if (flags.json) console.log(writeJson({ error: { ...error, message: error.message } }));
      else console.error(`belay: ${describe(error)}`);
      process.exitCode = 1;
    } finally {
      await client.close();
    }
  });
