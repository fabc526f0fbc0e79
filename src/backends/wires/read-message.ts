import { endsOf } from '../../protocol/bounded-text.js';
import { classify } from '../../protocol/classify.js';
import { parseJson } from '../../protocol/json.js';
import type { Pending, WireEvents } from './wire.js';

/** Hands a message, or a batch, to the connection. False when the text is anything else. */
export function readMessage(events: WireEvents, text: string, bytes: number, via?: Pending): boolean {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    // Too deep is too large: its call must hear of it, not wait for its timeout.
    if (error instanceof RangeError) events.oversize(endsOf(text), via);
    return error instanceof RangeError;
  }
  let found = false;
  for (const item of Array.isArray(value) ? value : [value]) {
    const message = classify(item);
    if (message) events.message(message, bytes, via);
    found ||= message !== undefined;
  }
  return found;
}
