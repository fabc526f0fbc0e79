const plain = (word: string) => word.toLowerCase().replace(/[-_\s]/g, '');

/** Edits between two words, counting two swapped neighbours as one. */
function distance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  const cell = (i: number, j: number) => rows[i]?.[j] ?? Infinity;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? cell(i - 2, j - 2) + 1 : Infinity;
      const replaced = cell(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row.push(Math.min(cell(i - 1, j) + 1, cell(i, j - 1) + 1, replaced, swapped));
    }
  }
  return cell(a.length, b.length);
}

/** The valid word that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, valid: readonly string[]): string | undefined {
  const typed = plain(word);
  let best: string | undefined;
  let least = Math.min(3, Math.max(1, Math.floor(typed.length / 3))) + 1;
  for (const candidate of valid) {
    const spelling = plain(candidate);
    if (Math.abs(spelling.length - typed.length) >= least) continue;
    const edits = distance(typed, spelling);
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best ?? valid.find((candidate) => candidate.length > 3 && typed.startsWith(plain(candidate)));
}

/** Ends a message with the nearest valid word, or else with all of them. */
export function suggest(word: unknown, valid: readonly string[]): string {
  const near = typeof word === 'string' ? nearest(word, valid) : undefined;
  return near ? `Did you mean "${near}"?` : `Use one of: ${valid.join(', ')}.`;
}
