// The ledger server with the bad habits that its arguments name.
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { answer, record } from '../fixtures/ledger-tools.js';

const has = (habit) => process.argv.includes(habit);

if (has('noisy')) console.log('Server ready!\n\n{"level":"info"}\n[1]');
if (has('stubborn')) process.on('SIGTERM', () => {});
if (has('saves')) {
  process.on('SIGTERM', () => {
    writeFileSync(`${process.env.LEDGER}.saved`, 'saved\n');
    process.exit(0);
  });
}
// Outlives its input, though never a test run.
if (has('stubborn') || has('saves')) setTimeout(() => process.exit(1), 120_000);

createInterface({ input: process.stdin }).on('line', async (line) => {
  const message = JSON.parse(line);
  if (message.method === 'server/discover' && has('dies-of-probe')) process.exit(1);
  if (message.method === 'notifications/cancelled') record(line, '.cancelled');
  if (message.id === undefined || (message.method === 'server/discover' && has('ignores-probe'))) return;
  const reply = await answer(message, line);
  if (reply.result?.structuredContent) reply.result.structuredContent.env = process.env;
  console.log(JSON.stringify(reply));
});
