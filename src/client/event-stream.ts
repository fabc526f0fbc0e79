import { finished } from 'node:stream/promises';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { DEFAULTS } from './defaults.js';
import type { Reply } from './endpoint.js';

/** Where a stream may be taken up again. */
export interface StreamEnd {
  lastEventId?: string;
  retryMs?: number;
}

const isMessage = ({ event = 'message', data }: EventSourceMessage) => data !== '' && event === 'message';
const MAYBE_WHOLE = /\}(\r\n|\r|\n)?$/;

/**
 * Passes on the data of each event until the stream ends. Some servers never close their last event, so one that
 * could hold a whole JSON object is offered early, with `closed` false.
 */
export async function readEvents(
  body: Reply['body'],
  take: (data: string, closed: boolean) => void,
): Promise<StreamEnd> {
  const end: StreamEnd = {};
  let chunk = '';
  /** From the start of the chunk in which the last event closed. */
  let recent = '';
  const parser = createParser({
    onEvent(event) {
      recent = chunk;
      if (event.id) end.lastEventId = event.id;
      if (isMessage(event)) take(event.data, true);
    },
    onRetry(ms) {
      end.retryMs = ms;
    },
  });
  const offerUnclosed = () => {
    let last: EventSourceMessage | undefined;
    createParser({ onEvent: (event) => (last = event) }).feed(`${recent}\n\n`);
    if (last && isMessage(last)) take(last.data, false);
  };
  const decoder = new TextDecoder();
  body.on('data', (bytes: Buffer) => {
    chunk = decoder.decode(bytes, { stream: true });
    recent += chunk;
    parser.feed(chunk);
    if (recent.length <= DEFAULTS.maxUnclosedEvent && MAYBE_WHOLE.test(chunk.slice(-3))) offerUnclosed();
  });
  try {
    await finished(body);
  } finally {
    if (recent.length > DEFAULTS.maxUnclosedEvent && !recent.endsWith('\n\n')) offerUnclosed();
  }
  return end;
}
