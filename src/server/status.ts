import type { ServerStatus, ToolStatus } from '../admin/status.js';
import type { Resolved } from './catalogue.js';
import type { Server } from './servers.js';

export function serverStatus({ backend, breaker }: Server): ServerStatus {
  const { state, fault, instances, restarts } = backend.health;
  const { name } = backend.config;
  return {
    name,
    state,
    fault: fault?.failure.message,
    era: backend.profile?.era,
    breaker: breaker?.open ? 'open' : 'closed',
    instances,
    restarts,
  };
}

export function toolStatus({ tool: { name, server, description, policy }, sources }: Resolved): ToolStatus {
  return { name, server, description: description.description, policy, sources };
}
