import type { ToolDescription } from '../protocol/messages.js';
import type { Files, Language } from './language.js';
import { digest } from './manifest.js';
import { buildSdk } from './model/build.js';
import { capitalise } from './model/names.js';
import { python } from './python/index.js';
import { typescript } from './typescript/index.js';

const LANGUAGES = { ts: typescript, python } satisfies Record<string, Language>;

export interface SdkOptions {
  readonly lang: keyof typeof LANGUAGES;
  readonly name: string;
  readonly package: string;
}

export interface Generated {
  readonly files: Files;
  /** A digest of all that the SDK says of each tool, by the tool's name. */
  readonly tools: ReadonlyMap<string, string>;
  readonly warnings: readonly string[];
}

/** Throws if the options cannot name an SDK. */
export function checkOptions({ lang, name, package: packageName }: SdkOptions): void {
  if (!/^[A-Za-z][A-Za-z\d]*$/.test(name)) {
    throw new Error(`--name ${JSON.stringify(name)} cannot start a class name. Use letters and digits, such as Acme.`);
  }
  if (['Tool', 'Base'].includes(capitalise(name))) {
    throw new Error(`--name ${JSON.stringify(name)} would clash with the SDK's own classes. Choose another.`);
  }
  const problem = LANGUAGES[lang].packageProblem(packageName);
  if (problem) throw new Error(`--package ${JSON.stringify(packageName)} cannot be used: ${problem}.`);
}

export function generateSdk(listed: readonly ToolDescription[], options: SdkOptions): Generated {
  // An empty list is far more often a wrong token or plan than a wish for an empty SDK.
  if (listed.length === 0) throw new Error('The server lists no tools, so there is nothing to generate.');
  const language = LANGUAGES[options.lang];
  const names = { name: capitalise(options.name), packageName: options.package };
  const { sdk, warnings } = buildSdk(listed, names, language.naming);
  const tools = new Map(sdk.tools.map((tool) => [tool.name, digest(JSON.stringify([tool, [...tool.types.values()]]))]));
  return { files: language.emit(sdk), tools, warnings };
}
