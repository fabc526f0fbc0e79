import { decodeFailure, isSessionLoss } from '../dialects/decode.js';
import type { BelayError } from '../errors/belay-error.js';
import { connectionFault, Fault } from './fault.js';

interface HttpAnswer {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: string;
}

/** The fault in an HTTP answer that is not the response to its request. */
export function refusalOf(answer: HttpAnswer, sessionId: string | undefined): Fault {
  const { status, body } = answer;
  const details = { status, excerpt: body.slice(0, 200) };
  const error = decodeFailure(answer);
  if (!error)
    return connectionFault('broken', `The server's HTTP ${status} answer is not an MCP response.`, { details });
  if (!sessionId) return new Fault(error, 'answered');

  // Only the MCP server's own word proves that no tool ran. A proxy can make a 404 after one did.
  const proven = isSessionLoss(answer);
  if (!proven && !suggestsSessionLoss(answer, error)) return new Fault(error, 'answered');
  const lost = connectionFault(proven ? 'unsent' : 'broken', 'The server no longer knows the session.', {
    status,
    details,
  });
  return new Fault(lost.error, lost.delivery, true);
}

/** A failure with a code and a request id is about the call, as a vendor's 404 for a missing record is. */
const suggestsSessionLoss = ({ status, body }: HttpAnswer, { wireCode, requestId }: BelayError) =>
  !(wireCode && requestId) && (status === 404 || ((status === 400 || status === 503) && /session/i.test(body)));
