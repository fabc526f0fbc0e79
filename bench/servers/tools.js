// What every benchmarked server does, whatever it is built on.

// It has characters that JSON escapes and ones that take several bytes.
const SENTENCE = 'The "café" on Hill Road sold 12 pies for €3.5.\n';
const texts = new Map();

export function prose(bytes) {
  if (!texts.has(bytes)) texts.set(bytes, SENTENCE.repeat(Math.ceil(bytes / Buffer.byteLength(SENTENCE))));
  return texts.get(bytes);
}

export const reply = ({ text, bytes = 0 }) => ({ content: [{ type: 'text', text: `echo:${text};${prose(bytes)}` }] });

export const toolNames = (count) => Array.from({ length: count }, (_, index) => `group${index % 20}_tool${index}`);
