import { execFile, execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { repo, scratch } from '../../support/scratch.js';

const RUNNER = '0.2.0-alpha.12';

const home = repo(`.cache/conformance-${RUNNER}`);
const runner = join(home, 'node_modules/@modelcontextprotocol/conformance');

export function installRunner() {
  const done = join(home, 'installed');
  if (existsSync(done)) return;
  mkdirSync(home, { recursive: true });
  const dependencies = { '@modelcontextprotocol/conformance': RUNNER };
  writeFileSync(join(home, 'package.json'), JSON.stringify({ dependencies }));
  execFileSync('npm', ['install', '--prefix', home, '--no-audit', '--no-fund'], {
    cwd: home,
    stdio: 'pipe',
  });
  writeFileSync(done, '');
}

/** The server scenarios that count towards conformance with a revision. */
export const scoredScenarios = (revision) =>
  parse(readFileSync(join(runner, `requirements/${revision}.yaml`), 'utf8')).server;

/** Runs a revision's scenarios against a URL. Gives the exit code and each scenario's checks. */
export async function runConformance(url, revision) {
  const out = scratch();
  const args = [join(runner, 'dist/index.js'), 'server', '--url', url, '--requirements', revision, '-o', out];
  const code = await new Promise((resolve) => {
    execFile(process.execPath, args, { maxBuffer: 2 ** 26, timeout: 100_000 }, (error) =>
      resolve(error ? error.code : 0),
    );
  });
  const checks = readdirSync(out).map((folder) => [
    /^server-(.+)-\d{4}-\d\d-\d\dT/.exec(folder)[1],
    JSON.parse(readFileSync(join(out, folder, 'checks.json'), 'utf8')),
  ]);
  return { code, checks: Object.fromEntries(checks) };
}
