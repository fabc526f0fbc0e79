const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Throws on bytes that are not UTF-8, since a guess at them would change a write's arguments. */
export const bodyText = (chunks: readonly Uint8Array[]): string =>
  utf8.decode(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks));
