import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const SHOWN = 25;

/** Each function's share of the busy samples, not counting the functions that it calls. */
function costliest({ nodes }) {
  const hits = new Map();
  for (const { callFrame, hitCount } of nodes) {
    const { functionName, url, lineNumber } = callFrame;
    if (functionName === '(idle)' || !hitCount) continue;
    const place = url && `${url.replace(/^.*\/node_modules\/|^.*\/dist\//, '')}:${lineNumber + 1}`;
    const name = `${functionName || '(anonymous)'} ${place}`;
    hits.set(name, (hits.get(name) ?? 0) + hitCount);
  }
  const total = [...hits.values()].reduce((sum, count) => sum + count, 0);
  return [...hits]
    .sort(([, a], [, b]) => b - a)
    .slice(0, SHOWN)
    .map(([name, count]) => `${((100 * count) / total).toFixed(1).padStart(5)}%  ${name}`);
}

/** The costliest functions of every CPU profile in a folder. */
export const profileSummaries = (folder) =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.cpuprofile'))
    .map((name) => join(folder, name))
    .flatMap((file) => [`\n${file}`, ...costliest(JSON.parse(readFileSync(file, 'utf8')))])
    .join('\n');
