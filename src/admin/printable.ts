/** Controls, line separators and the marks that reorder text: all can make a terminal show what was not written. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** Spells such characters as `\uXXXX`. JSON stays valid and keeps its value. */
export const printable = (text: string): string =>
  text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
