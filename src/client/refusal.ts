import { decodeFailure, isSessionLoss } from '../dialects/decode.js';
import { connectionFault, Fault } from './fault.js';

interface HttpAnswer {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: string;
}

const SESSION_LOSS_STATUSES = [400, 404, 503];

/** The fault in an HTTP answer that is not the response to its request. */
export function refusalOf(answer: HttpAnswer, sessionId: string | undefined): Fault {
  const { status, body } = answer;
  const details = { status, excerpt: body.slice(0, 200) };
  const error = decodeFailure(answer);
  if (!error)
    return connectionFault('broken', `The server's HTTP ${status} answer is not an MCP response.`, { details });

  if (sessionId && SESSION_LOSS_STATUSES.includes(status)) {
    // Only the MCP server's own word proves that no tool ran. A proxy can make a 404 after one did.
    const proven = isSessionLoss(answer);
    if (proven || (status === 404 && error.wireCode === undefined) || (!error.requestId && /session/i.test(body))) {
      const lost = connectionFault(proven ? 'unsent' : 'broken', 'The server no longer knows the session.', {
        status,
        details,
      });
      return new Fault(lost.error, lost.delivery, true);
    }
  }
  return new Fault(error, 'answered');
}
