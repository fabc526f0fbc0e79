// A small advertising server that follows Aeris's public page. It is not Aeris's product.
import { once } from 'node:events';
import { BelayError, defineTool } from 'mcp-belay';
import { z } from 'zod';
import { runIfMain, serveExample } from '../vendor-example.js';

const CONNECTION_MS = 60 * 60_000;
const CLICKS_A_CREDIT = 4;
const Campaign = z.object({ id: z.string(), status: z.enum(['running', 'paused']), budget: z.number() });

/** Stands in for `fetch` to a partner's API, which can be asked to misbehave. */
async function demoPartner({ simulate, signal }) {
  if (simulate === 'outage') return new Response(null, { status: 503 });
  if (simulate === 'garbage') return new Response('<html>');
  if (simulate === 'silence') await once(signal, 'abort');
  return Response.json({ clicks: 120 });
}

export function start({ partner = demoPartner, ...options } = {}) {
  const now = () => (options.clock ?? Date).now();
  const startedAt = now();
  const accounts = new Map();

  function account({ org }) {
    if (!accounts.has(org)) {
      const campaigns = [{ id: 'spring', status: 'running', budget: 0 }];
      accounts.set(org, { balance: 100, connectedAt: startedAt, campaigns });
    }
    return accounts.get(org);
  }

  function campaignOf(caller, id) {
    const campaign = account(caller).campaigns.find((each) => each.id === id);
    if (!campaign) throw new BelayError('NOT_FOUND', 'There is no such campaign.', { details: { resource: id } });
    return campaign;
  }

  const tools = [
    defineTool({
      name: 'read_overview',
      description: "The wallet's balance and the campaigns, from the `offset`th on",
      kind: 'read',
      input: z.object({ offset: z.number().int().min(0).optional() }),
      output: z.object({ balance: z.number(), campaigns: z.array(Campaign) }),
      run({ offset = 0 }, { caller }) {
        const { balance, campaigns } = account(caller);
        if (offset >= campaigns.length) throw new BelayError('NOT_FOUND', 'That range is empty.');
        return { balance, campaigns: campaigns.slice(offset) };
      },
    }),
    defineTool({
      name: 'read_forecast',
      description: 'The clicks that the wallet can still buy',
      kind: 'read',
      input: z.object({}),
      run: (_, { caller }) => ({ clicks: account(caller).balance * CLICKS_A_CREDIT }),
    }),
    defineTool({
      name: 'read_partner_report',
      description: "Today's figures from the advertising partner",
      kind: 'read',
      input: z.object({ simulate: z.enum(['outage', 'garbage', 'silence']).optional() }),
      async run({ simulate }, { caller, signal }) {
        if (now() - account(caller).connectedAt >= CONNECTION_MS) {
          throw new BelayError('CONNECTION_EXPIRED', 'Reconnect the partner with partner_reconnect.');
        }
        const response = await partner({ simulate, signal }).catch((cause) => {
          throw new BelayError('UPSTREAM_UNAVAILABLE', 'The partner could not be reached.', { cause });
        });
        const { status } = response;
        if (status >= 500) throw new BelayError('UPSTREAM_UNAVAILABLE', 'The partner failed.', { details: { status } });
        return response.json();
      },
    }),
    defineTool({
      name: 'partner_reconnect',
      description: "Renew the partner's connection for an hour",
      kind: 'write',
      input: z.object({}),
      run(_, { caller }) {
        account(caller).connectedAt = now();
        return { connected: true };
      },
    }),
    defineTool({
      name: 'campaign_pause',
      description: 'Pause a running campaign',
      kind: 'write',
      input: z.object({ id: z.string() }),
      output: Campaign,
      run({ id }, { caller }) {
        const campaign = campaignOf(caller, id);
        if (campaign.status === 'paused') {
          throw new BelayError('CONFLICT', 'That campaign is already paused.', { details: { state: 'paused' } });
        }
        return Object.assign(campaign, { status: 'paused' });
      },
    }),
    defineTool({
      name: 'campaign_boost',
      description: "Move credit from the wallet to a campaign's budget",
      kind: 'write',
      input: z.object({ id: z.string(), amount: z.number().int().positive() }),
      output: Campaign,
      run({ id, amount }, { caller }) {
        const campaign = campaignOf(caller, id);
        const wallet = account(caller);
        if (campaign.status === 'paused') throw new BelayError('INVALID_INPUT', 'A paused campaign cannot be boosted.');
        if (amount > wallet.balance) {
          const details = { required: amount, balance: wallet.balance };
          throw new BelayError('INSUFFICIENT_CREDIT', 'The wallet holds too little for this boost.', { details });
        }
        wallet.balance -= amount;
        campaign.budget += amount;
        return campaign;
      },
    }),
  ];
  return serveExample(import.meta.url, tools, options);
}

await runIfMain(import.meta.url, start);
