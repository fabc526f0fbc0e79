import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const flag = { type: 'boolean' };

/** The command line: `positionals` name sections. */
export const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string' }, quick: flag, profile: flag, write: flag, help: flag },
});

export const repo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** The folder for this run's raw figures and profiles. */
export const RUN = repo(`.cache/bench/run-${new Date().toISOString().replaceAll(':', '')}`);

/** A count, cut to a hundredth under `--quick`. */
export const sized = (count) => (options.quick ? count / 100 : count);

export const figure = (value) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
