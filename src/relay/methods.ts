import type { Call } from '../guards/call.js';
import type { Outcome } from '../guards/outcome.js';
import { asObject } from '../protocol/json.js';
import { type Era, RPC } from '../protocol/messages.js';
import type { Clock } from '../runtime/clock.js';
import type { Maybe } from '../runtime/maybe.js';
import type { RequestChannel } from './channel.js';
import { capabilities } from './introduction.js';
import { type Listeners, MOST_WATCHED, tooManyWatched } from './listeners.js';
import { mergedPage } from './lists.js';
import { PROMPT_LISTING, toPromptOwner } from './prompts.js';
import { Resources } from './resources.js';
import { offering, protocolError, type Relayed } from './upstreams.js';

export interface RelayedMethod {
  /** The only era that has it. */
  readonly era?: Era;
  /** A modern result must say for how long, and for whom, it may be cached. */
  readonly cacheable?: boolean;
  /** On success, the request is left open. */
  readonly standing?: boolean;
  run(call: Call, channel: RequestChannel): Maybe<Outcome>;
}

const DONE: Outcome = { type: 'result', result: {} };

/** The last step of each method that is relayed. */
export function relayedMethods(
  servers: readonly Relayed[],
  listeners: Listeners,
  clock: Clock,
): Map<string, RelayedMethod> {
  const resources = new Resources(servers);
  const list = (capability: string, listing: Parameters<typeof mergedPage>[2]): RelayedMethod => ({
    cacheable: true,
    run: (call) => mergedPage(offering(servers, capability), call, listing, clock),
  });

  function getPrompt(call: Call): Promise<Outcome> {
    const { params } = call;
    return toPromptOwner(servers, call, params.name, (name) => ({ ...params, name }));
  }

  function complete(call: Call): Promise<Outcome> {
    const { params } = call;
    const ref = asObject(params.ref);
    if (ref?.type !== 'ref/prompt') return resources.send(call, ref?.uri);
    return toPromptOwner(servers, call, ref.name, (name) => ({ ...params, ref: { ...ref, name } }));
  }

  async function subscribe(call: Call, { inbound: { session } }: RequestChannel): Promise<Outcome> {
    const { uri } = call.params;
    if (!session || typeof uri !== 'string')
      return protocolError(RPC.invalidParams, 'A subscription needs a session and a uri.');
    if (session.watching.size >= MOST_WATCHED) return tooManyWatched();
    const stop = await resources.watch(call, uri, (update) => session.notify(update));
    if (typeof stop !== 'function') return stop;
    session.watching.get(uri)?.();
    session.watching.set(uri, stop);
    if (session.gone.fired) stop();
    return DONE;
  }

  function unsubscribe({ params }: Call, { inbound: { session } }: RequestChannel): Outcome {
    session?.watching.get(`${params.uri}`)?.();
    session?.watching.delete(`${params.uri}`);
    return DONE;
  }

  return new Map<string, RelayedMethod>([
    ['prompts/list', list('prompts', PROMPT_LISTING)],
    ['prompts/get', { run: getPrompt }],
    ['resources/list', list('resources', resources.listing)],
    ['resources/templates/list', list('resources', resources.templateListing)],
    ['resources/read', { cacheable: true, run: (call) => resources.send(call, call.params.uri) }],
    ['resources/subscribe', { era: 'legacy', run: subscribe }],
    ['resources/unsubscribe', { era: 'legacy', run: unsubscribe }],
    ['completion/complete', { run: complete }],
    [
      'subscriptions/listen',
      {
        era: 'modern',
        standing: true,
        run: (call, channel) => listeners.open(call, channel, capabilities(servers), resources),
      },
    ],
  ]);
}
