export const isGlob = (pattern: string): boolean => /[*?]/.test(pattern);

/** Matches `*` and `?`. */
export function globMatcher(pattern: string): (name: string) => boolean {
  const longest = pattern.split(/[*?]/).reduce((a, b) => (b.length > a.length ? b : a));
  return (name) => name.includes(longest) && matches(pattern, name);
}

/** Only the last `*` is ever retried, where a regular expression would retry them all. */
function matches(pattern: string, name: string): boolean {
  let at = 0;
  let afterStar = -1;
  let starEnd = 0;
  for (let index = 0; index < name.length;) {
    if (pattern[at] === '*') {
      afterStar = ++at;
      starEnd = index;
    } else if (pattern[at] === '?' || pattern[at] === name[index]) {
      at++;
      index++;
    } else if (afterStar < 0) {
      return false;
    } else {
      at = afterStar;
      index = ++starEnd;
    }
  }
  while (pattern[at] === '*') at++;
  return at === pattern.length;
}
