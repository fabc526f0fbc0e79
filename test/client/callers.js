// The three clients behind one face. Each gives a function that makes `count` calls, `width` at a time, and returns
// a `{ value }` or an `{ error }` for each.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { resultValue } from '../../dist/client/index.js';
import { pythonEnv } from '../support/python.js';
import { repo } from '../support/scratch.js';
import { clientOf } from './support.js';

function typescript(url) {
  const client = clientOf(url);
  return async (tool, args = {}, count = 1, width = 1) => {
    const outcomes = [];
    let started = 0;
    const work = async () => {
      while (started++ < count) {
        const call = client.call(tool, args).then((result) => ({ value: resultValue(result) }));
        outcomes.push(await call.catch((error) => ({ error })));
      }
    };
    await Promise.all(Array.from({ length: width }, work));
    return outcomes;
  };
}

const python = (mode) => async (url) => {
  const { python, env } = await pythonEnv();
  const child = spawn(python, [repo('test/client/caller.py'), mode, url], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  onTestFinished(() => child.stdin.end() && exited);
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return async (tool, args = {}, count = 1, width = 1) => {
    child.stdin.write(`${JSON.stringify([tool, args, count, width])}\n`);
    return JSON.parse((await answers.next()).value);
  };
};

export const CALLERS = Object.entries({
  TypeScript: typescript,
  'Python, sync': python('sync'),
  'Python, async': python('async'),
});
