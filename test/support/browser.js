import { chromium } from 'playwright-core';
import { afterAll, onTestFinished } from 'vitest';
import { program } from './programs.js';

export const chromiumPath = program('chromium', 'chromium-browser', 'google-chrome');

let launched;
afterAll(async () => (await launched)?.close());

/** Opens a page in Chromium until the current test ends. `faults` gathers script errors and CSP violations. */
export async function openPage(url, options = {}) {
  launched ??= chromium.launch({
    executablePath: chromiumPath,
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
  });
  const context = await (await launched).newContext(options);
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const faults = [];
  const requests = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  return { page, faults, requests };
}
