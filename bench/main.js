import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pinSelf, stopAll } from './harness/processes.js';
import { options, positionals, RUN, repo } from './harness/settings.js';
import { takeTurns } from './harness/turns.js';
import { machine, writePage } from './report/page.js';
import { profileSummaries } from './report/profiles.js';
import { remarks, table } from './report/table.js';

const SECTIONS = ['headline', 'paths', 'latency', 'scale', 'memory', 'audit'];
const USAGE = `Usage: npm run bench -- [SECTION...] [--only TEXT] [--quick] [--profile] [--write]

  SECTION    ${SECTIONS.join(', ')}. The default is all of them.
  --only     Runs the rows whose name contains TEXT.
  --quick    One short round on small stores. It shows that a row works, not how fast it is.
  --profile  Writes Belay's CPU profiles under .cache/bench, and prints each one's costliest functions.
  --write    Puts the tables and the chart into docs/performance.md.`;

function refuse(message) {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

function chosenSections() {
  const unknown = positionals.find((name) => !SECTIONS.includes(name));
  if (unknown) refuse(`There is no section "${unknown}".`);
  return positionals.length > 0 ? positionals : SECTIONS;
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

mkdirSync(RUN, { recursive: true });
const raw = join(RUN, 'results.json');
const sections = {};
for (const name of names) {
  const start = performance.now();
  const rows = await runSection(name);
  if (rows.length === 0) continue;
  sections[name] = rows;
  console.log([`\n## ${name}\n\n${table(rows)}\n`, ...remarks(rows)].join('\n'));
  console.error(`\n${name} took ${Math.round((performance.now() - start) / 1000)} s.`);
  // Saved as each section ends, so that a run that is stopped keeps what it has measured.
  writeFileSync(raw, JSON.stringify({ machine: machine(), options, sections }, null, 2));
  if (!options.write) continue;
  if (rows.every(({ ratio }) => Number.isFinite(ratio))) writePage(repo('docs'), { [name]: rows });
  else console.error(`${name} has a row that failed, so its table was not written.`);
}
const rows = Object.values(sections).flat();
if (rows.length === 0) refuse(`No row's name contains "${options.only}".`);

if (options.profile) console.log(profileSummaries(RUN));
console.error(`Every round's figures are in ${raw}`);
process.exitCode = rows.every(({ met }) => met) ? 0 : 1;
