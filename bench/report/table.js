import { figure } from '../harness/settings.js';

const line = (cells) => `| ${cells.join(' | ')} |`;
const amount = ({ value, unit, error }) => (error ? 'failed' : `${figure(value)} ${unit}`);

// Rounded down, so that a ratio never shows as a target that it missed.
export const times = (ratio) => (Number.isFinite(ratio) ? `${Math.floor(ratio * 100) / 100}x` : '');

function verdict({ ratio, atLeast, aim, met }) {
  if (!met) return '**missed**';
  if (atLeast === undefined) return '';
  return ratio >= aim ? 'met, and the aim' : 'met';
}

/** A Markdown table of rows, with columns for targets only if they have any. */
export function table(rows) {
  const goal = (field) => (row) => (row[field] ? `${row[field]}x` : '');
  const columns = Object.entries({
    Path: ({ name }) => name,
    Belay: ({ ours }) => amount(ours),
    Beside: ({ theirs }) => `${theirs.label}: ${amount(theirs)}`,
    Ratio: ({ ratio }) => times(ratio),
    'At least': goal('atLeast'),
    Aim: goal('aim'),
    Result: verdict,
  }).filter(([, cell]) => rows.some(cell));
  return [
    line(columns.map(([title]) => title)),
    line(columns.map(() => '---')),
    ...rows.map((row) => line(columns.map(([, cell]) => cell(row)))),
  ].join('\n');
}

/** What a reader should know before trusting a row: failures, wrong answers, and a server that had time to spare. */
export function remarks(rows) {
  return rows.flatMap(({ name, ours, theirs }) =>
    [ours, theirs].flatMap(({ label = 'Belay', unit, error, samples }) => {
      const wrong = samples.filter((sample) => sample.wrong > 0);
      const busy = Math.max(...samples.map((sample) => sample.busy));
      const total = wrong.reduce((sum, sample) => sum + sample.wrong, 0);
      return [
        error,
        total > 0 && `${total} wrong answers or broken connections were not counted. ${wrong[0].example ?? ''}`,
        !error && unit.endsWith('/s') && busy < 0.85 && `its core was at most ${Math.round(busy * 100)}% busy.`,
      ]
        .filter(Boolean)
        .map((remark) => `- ${name} (${label}): ${remark.replace(/\s+/g, ' ').trim()}`);
    }),
  );
}
