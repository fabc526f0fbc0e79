const LEFTOVERS: readonly [RegExp, string][] = [
  [/^\s*```/, 'This line is a Markdown fence: remove it and its closing one.'],
  [/[^\S \t]|\u200b/, 'This line holds a no-break or invisible space: retype it.'],
  [/[\u2018\u2019\u201c\u201d]/, 'This line holds curly quotes: retype them straight.'],
];

/** Names what copying from a web page or a chat left in a faulty line, which may look right to the eye. */
export const pastingHint = (line: string): string | undefined => LEFTOVERS.find(([mark]) => mark.test(line))?.[1];
