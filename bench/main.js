import { mkdirSync, writeFileSync } from 'node:fs';
import { pinSelf, stopAll } from './harness/processes.js';
import { options, positionals, repo } from './harness/settings.js';
import { takeTurns } from './harness/turns.js';
import { machine, writePage } from './report/page.js';
import { remarks, table } from './report/table.js';

const SECTIONS = ['headline', 'paths', 'latency', 'scale', 'memory', 'audit'];
const USAGE = `Usage: npm run bench -- [SECTION...] [--only TEXT] [--quick] [--profile] [--write]

  SECTION    ${SECTIONS.join(', ')}, or all. The default is headline.
  --only     Runs the rows whose name contains TEXT, in any section if none is named.
  --quick    One short round on small stores. It shows that a row works, not how fast it is.
  --profile  Writes Belay's CPU profiles to .cache/bench/profiles.
  --write    Puts the tables and the chart into docs/performance.md.`;

function refuse(message) {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

function chosenSections() {
  const unknown = positionals.find((name) => name !== 'all' && !SECTIONS.includes(name));
  if (unknown) refuse(`There is no section "${unknown}".`);
  if (positionals.includes('all')) return SECTIONS;
  if (positionals.length > 0) return positionals;
  return options.only ? SECTIONS : ['headline'];
}

/** A section has a `plan` for `takeTurns`, and `groups` of rows that take turns together. */
async function runSection(name) {
  const section = await import(`./sections/${name}.js`);
  const results = [];
  for (const group of section.groups) {
    const plan = { ...section.plan, ...group.plan };
    const short = options.quick && { warm: Math.min(plan.warm, 1), rewarm: 1, rounds: 1, seconds: 1 };
    const rows = (group.rows ?? group).filter((row) =>
      row.name.toLowerCase().includes(options.only?.toLowerCase() ?? ''),
    );
    if (rows.length === 0) continue;
    console.error(`Measuring ${name}: ${rows[0].name}${rows.length > 1 ? `, and ${rows.length - 1} more` : ''}`);
    results.push(...(await takeTurns(rows, { ...plan, ...short })));
  }
  return results;
}

if (options.help) {
  console.log(USAGE);
  process.exit(0);
}
if (options.write && (options.quick || options.profile || options.only)) {
  refuse('--write takes whole, plain runs only: leave out --quick, --profile and --only.');
}
const names = chosenSections();
pinSelf();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopAll().then(() => process.exit(1)));

const sections = {};
for (const name of names) {
  const rows = await runSection(name);
  if (rows.length === 0) continue;
  sections[name] = rows;
  console.log([`\n## ${name}\n\n${table(rows)}\n`, ...remarks(rows)].join('\n'));
}
const rows = Object.values(sections).flat();
if (rows.length === 0) refuse(`No row's name contains "${options.only}".`);

mkdirSync(repo('.cache/bench'), { recursive: true });
const raw = repo(`.cache/bench/results-${new Date().toISOString().replaceAll(':', '')}.json`);
writeFileSync(raw, JSON.stringify({ machine: machine(), options, sections }, null, 2));
console.error(`\nEvery round's figures are in ${raw}`);

const measured = Object.entries(sections).filter(([, all]) => all.every(({ ratio }) => Number.isFinite(ratio)));
if (options.write) writePage(repo('docs'), Object.fromEntries(measured));
process.exitCode = rows.every(({ met }) => met) ? 0 : 1;
