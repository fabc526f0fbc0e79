import type { Readable, Writable } from 'node:stream';
import { BoundedText, type Oversize } from './bounded-text.js';

const NEWLINE = 0x0a;

type OnLine = (line: string | Oversize, bytes: number) => void;

export interface Sink {
  push(chunk: Buffer): void;
  end(): void;
}

/** Splits bytes into lines, holding no more of any than `limit()` bytes. */
export function lineSplitter(limit: () => number, onLine: OnLine): Sink {
  const line = new BoundedText();
  const end = () => {
    const { bytes } = line;
    onLine(line.take(), bytes);
  };
  const push = (chunk: Buffer) => {
    const most = limit();
    let start = 0;
    for (let stop = chunk.indexOf(NEWLINE); stop !== -1; stop = chunk.indexOf(NEWLINE, start)) {
      line.add(chunk.subarray(start, stop), most);
      end();
      start = stop + 1;
    }
    if (start < chunk.length) line.add(chunk.subarray(start), most);
  };
  return { push, end };
}

/** Reads a stream's lines, leaving out the blank ones. */
export function readLines(stream: Readable, limit: () => number, onLine: OnLine): void {
  const { push, end } = lineSplitter(limit, (line, bytes) => {
    if (typeof line !== 'string' || /\S/.test(line)) onLine(line, bytes);
  });
  stream.on('data', push).on('end', end);
}

/** Writes the lines of one turn of the event loop together, which saves a system call and a wake-up for each. */
export function lineWriter(stream: Writable): (line: string) => void {
  let lines = '';
  const flush = () => {
    stream.write(lines);
    lines = '';
  };
  return (line) => {
    if (lines === '') setImmediate(flush);
    lines += `${line}\n`;
  };
}
