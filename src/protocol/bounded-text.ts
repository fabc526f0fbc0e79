/** Both ends of a message that was too large to keep. */
export interface Oversize {
  readonly head: string;
  readonly tail: string;
}

const END_BYTES = 512;

/** Gathers one message's bytes. Past its limit it keeps only the two ends, which say whose message it was. */
export class BoundedText {
  bytes = 0;
  #chunks: Buffer[] = [];
  #head: string | undefined;

  get overflowed(): boolean {
    return this.#head !== undefined;
  }

  add(chunk: Buffer, limit: number): void {
    this.bytes += chunk.length;
    this.#chunks.push(chunk);
    if (this.bytes <= limit && !this.overflowed) return;
    const kept = Buffer.concat(this.#chunks);
    this.#head ??= kept.toString('utf8', 0, END_BYTES);
    this.#chunks = [Buffer.from(kept.subarray(-END_BYTES))];
  }

  /** Hands over what was gathered, and starts again. */
  take(): string | Oversize {
    const text = (this.#chunks.length === 1 ? (this.#chunks[0] as Buffer) : Buffer.concat(this.#chunks)).toString();
    const taken = this.#head === undefined ? text : { head: this.#head, tail: text };
    this.bytes = 0;
    this.#chunks = [];
    this.#head = undefined;
    return taken;
  }
}

export const endsOf = (text: string): Oversize => ({ head: text.slice(0, END_BYTES), tail: text.slice(-END_BYTES) });

const ID = String.raw`"id"\s*:\s*(-?\d+|"[^"\\]*")`;
const VERSION = String.raw`"jsonrpc"\s*:\s*"2\.0"`;
const METHOD = String.raw`"method"\s*:\s*"[^"\\]*"`;
const ID_FIRST = new RegExp(String.raw`^\s*\{\s*(?:(?:${VERSION}|${METHOD})\s*,\s*)*${ID}`);
const ID_LAST = new RegExp(String.raw`,\s*${ID}\s*(?:,\s*${VERSION}\s*)?\}\s*$`);
const FIRST_MEMBER = new RegExp(String.raw`^\s*\{\s*(?:(?:${VERSION}|${ID})\s*,\s*)*"(?<member>\w+)"`);

/** What its ends say of a message. The id stands before or after the one large member, so it is at one of them. */
export function skim({ head, tail }: Oversize): { id?: string | number; type: 'success' | 'failure' | 'other' } {
  const id = (ID_FIRST.exec(head) ?? ID_LAST.exec(tail))?.[1];
  const member = FIRST_MEMBER.exec(head)?.groups?.member;
  const failed = member === 'error' || (member === 'result' && /"isError"\s*:\s*true/.test(head + tail));
  return {
    id: id?.startsWith('"') ? id.slice(1, -1) : id === undefined ? id : Number(id),
    type: failed ? 'failure' : member === 'result' ? 'success' : 'other',
  };
}
