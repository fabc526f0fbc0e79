import type { Call } from '../guards/call.js';
import type { Outcome } from '../guards/outcome.js';
import type { JsonObject } from '../protocol/json.js';
import { RPC } from '../protocol/messages.js';
import type { Listing } from './lists.js';
import { firstToAnswer, notOffered, offering, protocolError, type Relayed } from './upstreams.js';

export const PROMPT_LISTING: Listing = {
  member: 'prompts',
  present: (prompt, { prefix }) => (prefix ? { ...prompt, name: `${prefix}_${prompt.name}` } : prompt),
};

/** Sends a request about a prompt to the server whose prefix its name has. `renamed` makes the parameters. */
export async function toPromptOwner(
  servers: readonly Relayed[],
  call: Call,
  name: unknown,
  renamed: (ownName: string) => JsonObject,
): Promise<Outcome> {
  const candidates = offering(servers, 'prompts');
  if (candidates.length === 0) return notOffered(call.method);
  const exposed = typeof name === 'string' ? name : '';
  const owners = candidates.filter(({ prefix }) => !prefix || exposed.startsWith(`${prefix}_`));
  if (owners.length === 0 || !exposed) return protocolError(RPC.invalidParams, 'No prompt has that name.');
  const { outcome } = await firstToAnswer(owners, call, ({ backend, prefix }, call) => {
    call.params = renamed(prefix ? exposed.slice(prefix.length + 1) : exposed);
    return backend.run(call);
  });
  return outcome;
}
