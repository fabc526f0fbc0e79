/** Controls, halves of surrogate pairs, line separators and the marks that reorder text can show what was not written. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\ufeff]/gu;

/** Spells such characters as `\uXXXX`. A string in JSON, TypeScript or Python keeps its value. */
export const printable = (text: string): string =>
  text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
