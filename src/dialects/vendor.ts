import { type AnyCode, type Effect, rowOf, TRANSIENT_STATUSES } from '../errors/codes.js';
import type { Envelope } from '../errors/failure.js';
import { type JsonObject, writeJson } from '../protocol/json.js';
import { RPC } from '../protocol/messages.js';
import { belay } from './belay.js';
import type { Dialect, DialectName, Encoded, Report } from './dialect.js';
import { asEffect } from './fields.js';

/** A vendor's object, with the HTTP status of which it is the body. With no status it goes in-band. */
export interface Written {
  readonly body: JsonObject;
  readonly status?: number;
}

export function vendorDialect(name: DialectName, write: (report: Report) => Written): Dialect {
  return {
    name,
    encode(report): Encoded {
      if (belongsToProtocol(report)) return belay.encode(report);
      const { body, status } = write(report);
      if (status !== undefined && report.canSetStatus) return { status, body };
      const text = writeJson(body);
      if (report.stage !== 'tool') return { status: 200, error: { code: RPC.belay, message: text, data: body } };
      return { status: 200, result: { content: [{ type: 'text', text }], isError: true } };
    },
  };
}

/** Clients act on these errors of an upstream's, so no vendor's shape may hide them. */
function belongsToProtocol({ stage, upstream }: Report): boolean {
  if (!upstream || !('error' in upstream)) return false;
  const { code } = upstream.error;
  return stage === 'relay' || code === RPC.legacyUrlElicitation || code === RPC.missingCapability;
}

/** Whether clients send a request again on this status. `fetch` itself does on a 421. */
export const invitesRetry = (status: number): boolean => status === 421 || TRANSIENT_STATUSES.includes(status);

/** The details, joined by the true code and effect unless a decoder would infer both from `implied`. */
export function detailsWithTruth({ code, effect, details }: Envelope, implied: AnyCode): JsonObject {
  if (code === implied && effect === rowOf(code).effect && details.effect === undefined) return details;
  return {
    ...details,
    ...(details.code !== undefined && details.code !== code && { toolCode: details.code }),
    code,
    effect,
  };
}

/** Undoes `detailsWithTruth`. */
export function truthIn(details: JsonObject, implied: AnyCode): { code: AnyCode; effect?: Effect } {
  const effect = asEffect(details.effect);
  return effect && typeof details.code === 'string' ? { code: details.code, effect } : { code: implied };
}
