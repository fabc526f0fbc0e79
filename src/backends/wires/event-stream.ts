import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { lineSplitter, type Sink } from '../../protocol/lines.js';
import { readMessage } from './read-message.js';
import type { Pending, WireEvents } from './wire.js';

/** Where a stream had got to, so that it can be resumed. */
export interface Position {
  lastEventId?: string;
  retryMs?: number;
}

/** Reads server-sent events into the connection, holding no more of one than the limit. */
export function eventStream(
  events: WireEvents,
  position: Position,
  via?: Pending,
  onOther?: (event: EventSourceMessage) => void,
): Sink {
  const limit = () => via?.limit ?? events.limit();
  let frameBytes = 0;
  const parser = createParser({
    onRetry(ms) {
      position.retryMs = ms;
    },
    onEvent(event) {
      position.lastEventId = event.id ?? position.lastEventId;
      if (event.event !== undefined && event.event !== 'message') onOther?.(event);
      else if (event.data !== '') readMessage(events, event.data, Buffer.byteLength(event.data), via);
    },
  });
  const lines = lineSplitter(limit, (line, bytes) => {
    frameBytes = bytes <= 1 ? 0 : frameBytes + bytes;
    if (typeof line === 'string' && frameBytes <= limit()) return parser.feed(`${line}\n`);
    parser.reset();
    frameBytes = 0;
    events.oversize(
      typeof line === 'string' ? { head: '', tail: '' } : { head: line.head.replace(/^data:/, ''), tail: line.tail },
      via,
    );
  });
  return {
    push: lines.push,
    end() {
      lines.end();
      // Some servers leave the last frame open.
      parser.feed('\n');
    },
  };
}
