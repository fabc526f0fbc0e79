import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { scratch } from './scratch.js';

/** Saves text, bytes, or an object as JSON, and returns the file's path. */
export function saved(name, content, folder = scratch()) {
  const file = join(folder, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(
    file,
    typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
  );
  return file;
}

/** Sets environment variables until the current test ends. */
export function setEnv(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** The message of the `ConfigError` that `action` throws. */
export function refusal(action) {
  try {
    action();
  } catch (error) {
    if (error.name === 'ConfigError') return error.message;
    throw error;
  }
  throw new Error('The config was accepted.');
}
