import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { belay, cli, configFile } from '../support/belay.js';
import { codeBlocks } from '../support/markdown.js';
import { program } from '../support/programs.js';
import { lines, repo, scratch } from '../support/scratch.js';
import { eventually, gateway, loseWrite, record, standalone, storeOf } from './support.js';

const GUIDE = 'docs/operations.md';
const blocks = (language) =>
  codeBlocks(GUIDE)
    .filter(({ lang }) => lang === language)
    .map(({ code }) => code);
const [retention, scrapeConfig, alerts, ...otherYaml] = blocks('yaml');
const promtool = program('promtool');

test('every command in the guide runs against a gateway', async () => {
  const { url, file } = await gateway();
  const { requestId, retry } = await loseWrite(url, 'key-1');
  const cwd = dirname(file);
  const env = { ...process.env, REQUEST_ID: requestId, NODE: process.execPath, CLI: cli };

  // The block that sets up traces is run by tracing.test.js.
  const scripts = blocks('sh').filter((script) => script.startsWith('belay'));
  expect(scripts).toHaveLength(blocks('sh').length - 1);
  for (const command of scripts.join('').trim().split('\n')) {
    const child = spawn('sh', ['-c', command.replace(/^belay/, 'exec "$NODE" "$CLI"')], { cwd, env });
    onTestFinished(() => child.kill());
    let output = '';
    child.stdout.on('data', (chunk) => {
      output += chunk;
    });
    if (!command.includes('--follow')) expect((await once(child, 'close'))[0], command).toBe(0);
    const shown = () => (command.includes('>') ? lines(join(cwd, 'audit.jsonl')).join() : output);
    await eventually(() => expect(shown(), command).toContain(command.includes('token') ? 'sha256' : requestId));
  }
  expect((await retry()).envelope).toMatchObject({ code: 'CONFLICT', effect: 'applied' });
});

test("the guide's retention keeps what the default drops", async () => {
  expect(otherYaml).toEqual([]);
  async function agesKept(config) {
    const file = configFile(config);
    const store = await storeOf(file);
    for (const days of [100, 60, 1])
      store.audit.append(record({ at: Date.now() - days * 86_400_000, tool: `age-${days}` }));
    await store.close();
    return (await belay(['audit', '-c', file])).stdout.match(/age-\d+/g);
  }
  expect(await agesKept({})).toEqual(['age-1']);
  expect(await agesKept(parse(retention))).toEqual(['age-60', 'age-1']);
});

test.skipIf(!promtool)('Prometheus accepts the scrape config, and each alert fires and clears', () => {
  const cwd = scratch();
  const alertSeries = {
    BelayStoreDown: ['belay_store_up', '1x9 0x9 1x9'],
    BelayUpstreamDown: ['belay_upstream_up', '1x9 0x9 1x9'],
    BelayWriteNeedsAnOperator: ['belay_unknown_writes', '0x9 1x9 0x9'],
  };
  const scenario = {
    input_series: Object.values(alertSeries).map(([series, values]) => ({ series, values })),
    alert_rule_test: Object.keys(alertSeries).flatMap((alertname) => [
      { alertname, eval_time: '15m', exp_alerts: [{ exp_labels: {} }] },
      { alertname, eval_time: '25m', exp_alerts: [] },
    ]),
  };
  writeFileSync(join(cwd, 'prometheus.yml'), scrapeConfig);
  writeFileSync(join(cwd, 'belay-alerts.yml'), alerts);
  writeFileSync(join(cwd, 'belay-admin-token'), 'token');
  writeFileSync(
    join(cwd, 'test.yml'),
    JSON.stringify({ rule_files: ['belay-alerts.yml'], tests: [{ interval: '1m', ...scenario }] }),
  );
  for (const args of [
    ['check', 'config', 'prometheus.yml'],
    ['test', 'rules', 'test.yml'],
  ]) {
    const { status, stdout, stderr } = spawnSync(promtool, args, { cwd, encoding: 'utf8' });
    expect(status, stdout + stderr).toBe(0);
  }
});

test('the guide lists exactly the metrics that are served', async () => {
  const served = (await (await standalone()).metrics()).match(/(?<=^# TYPE )\w+/gm);
  expect(readFileSync(repo(GUIDE), 'utf8').match(/(?<=^\| `)(belay|process)_\w+/gm)).toEqual(served);
});
