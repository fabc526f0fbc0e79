import type { Naming } from './model/names.js';
import type { Sdk } from './model/sdk.js';

/** Text by path, relative to the output folder and with forward slashes. */
export type Files = Map<string, string>;

export interface Language {
  readonly naming: Naming;
  /** Why this cannot be the package's name, if it cannot. */
  packageProblem(name: string): string | undefined;
  emit(sdk: Sdk): Files;
}
