import { readFileSync } from 'node:fs';
import { repo } from './scratch.js';

/** The fenced blocks of a Markdown file in the repository, in order. */
export const codeBlocks = (file) =>
  [...readFileSync(repo(file), 'utf8').matchAll(/^```(\w*).*\n([\s\S]*?)^```$/gm)].map(([, lang, code]) => ({
    lang,
    code,
  }));
