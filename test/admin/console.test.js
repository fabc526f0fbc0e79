import { describe, expect, test } from 'vitest';
import { BelayError, defineTool } from '../../dist/index.js';
import { embed } from '../support/belay.js';
import { chromiumPath, openPage } from '../support/browser.js';
import { call } from '../support/wire.js';
import { ADMIN, ANA, admin, auth, eventually, gateway, loseWrite } from './support.js';

const VIEWS = ['overview', 'tools', 'audit', 'writes'];
const signedIn = (url, options) => openPage(new URL(`/console#token=${ADMIN}`, url).href, options);
const shows = (locator, text) => eventually(async () => expect(await locator.innerText()).toMatch(text));
const card = (page, name) => page.locator('section', { has: page.getByRole('heading', { name }) });
const visit = (page, view) => page.locator(`#tabs a[href="#/${view}"]`).click();

async function lookUp(page, text) {
  await page.getByRole('heading', { level: 1 }).waitFor();
  await page.keyboard.press('/');
  await page.keyboard.insertText(text);
  await page.keyboard.press('Enter');
}

describe.skipIf(!chromiumPath)('the console in Chromium', () => {
  test('finds a failed call by its request id and resolves writes, and retries behave as resolved', async () => {
    const { url, base, link, rows } = await gateway();
    const happened = await loseWrite(url, 'key-1');
    const lost = await loseWrite(url, 'key-2');
    const { page, faults, requests } = await openPage(await link());
    await shows(page.locator('#unknown-count'), '2');
    expect(page.url()).not.toContain('token');

    await lookUp(page, `"requestId": "${happened.requestId}",`);
    await shows(page.locator('.verdict'), 'The write may have happened');
    const docs = await card(page, 'Records')
      .getByRole('link', { name: 'OUTCOME_UNKNOWN' })
      .evaluate((anchor) => anchor.href);
    expect(docs).toBe(`${base}/docs/errors/outcome-unknown`);
    expect((await fetch(docs)).status).toBe(200);

    await page.getByRole('button', { name: 'It did not happen' }).press('Enter');
    await page.keyboard.press('Escape');
    expect((await happened.retry()).envelope.code).toBe('OUTCOME_UNKNOWN');

    await page.getByRole('button', { name: 'It happened' }).press('Enter');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await shows(page.locator('.verdict'), /The write happened\s+An operator \(console\)/);
    expect(await happened.retry()).toMatchObject({ replayed: true, envelope: { effect: 'applied' } });
    expect(rows()).toHaveLength(2);

    await visit(page, 'writes');
    await page.getByRole('button', { name: 'It did not happen' }).click();
    await page.getByRole('button', { name: 'Resolve as not applied' }).click();
    await shows(page.locator('main'), 'No write is waiting');
    await lost.retry();
    expect(rows()).toHaveLength(3);

    await lookUp(page, (await call(url, 'append_strict')).envelope.requestId);
    await shows(page.locator('.verdict'), 'Nothing was changed');
    await shows(card(page, 'What to do'), /INVALID_INPUT: .*Correct the arguments/);

    expect(faults).toEqual([]);
    expect(requests.filter((request) => !request.startsWith(`${base}/console`))).toEqual([]);
  });

  test('shows live what is failing and who is limited, and keeps the focus while it refreshes', async () => {
    const { url, stop } = await gateway({ auth, admin, tools: { 'ech*': { rateLimit: '2/min' } } });
    const { page, faults } = await signedIn(url);
    await shows(card(page, 'Who is being limited'), 'Nobody is being limited');

    for (let count = 0; count < 5; count++) await call(url, 'echo', {}, { token: ANA });
    await call(url, 'append_strict', {}, { token: ANA });
    await shows(card(page, 'What is failing'), /INVALID_INPUT\s+append_strict\s+1\s.*Correct the arguments/s);
    await shows(card(page, 'Who is being limited'), /ana · acme\s+echo\s+3\s/);
    await shows(page.locator('.legend').first(), /Served 2\s+Failed 1\s+Rate-limited 3/);
    expect(
      await page
        .locator('.chart .bars.amber')
        .first()
        .evaluate((bar) => bar.getBBox().height),
    ).toBeGreaterThan(20);

    await card(page, 'Who is being limited').getByRole('link').focus();
    await call(url, 'echo', {}, { token: ANA });
    await shows(card(page, 'Who is being limited'), /echo\s+4\s/);
    await page.keyboard.press('Enter');
    await shows(page.locator('details[open]'), /rateLimit\s+2 in 1 min per caller\s+tools\.ech\*/);

    await visit(page, 'overview');
    await stop();
    await shows(page.getByRole('alert'), /Belay (is not answering|has stopped)/);
    expect(faults).toEqual([]);
  });

  test('pages through the audit trail and filters it', async () => {
    const { url } = await embed({ admin });
    for (let index = 0; index < 60; index++) await call(url, `tool_${index}`);
    const { page } = await signedIn(url);
    const rowCount = (count) => eventually(async () => expect(await page.locator('tbody tr').count()).toBe(count));
    await visit(page, 'audit');
    await rowCount(50);
    await page.getByRole('button', { name: 'Show older' }).click();
    await rowCount(60);

    await page.getByLabel('Tool', { exact: true }).fill(' tool_7 ');
    await page.keyboard.press('Enter');
    await rowCount(1);
    await page.reload();
    await shows(page.locator('tbody'), 'tool_7');

    await page.getByLabel('Since').fill('soon');
    await page.keyboard.press('Enter');
    await shows(page.getByRole('alert'), '"soon" is not a time');
  });

  test("markup in a tool's name, description or error shows as text, and fits a narrow screen", async () => {
    const markup = (text) => `<img src=x onerror=alert(1)><u>${text}</u>`;
    const name = markup('name');
    const run = () => {
      throw new BelayError(markup('code'), markup('message'));
    };
    const tool = defineTool({
      name,
      description: markup('description'),
      kind: 'write',
      input: { type: 'object' },
      rateLimit: '1/min',
      run,
    });
    const authenticate = () => ({ subject: markup('subject'), org: 'o'.repeat(80), scopes: ['tools:write'] });
    const { url } = await embed({ admin }, { tools: [tool], authenticate });
    const send = () => call(url, name, {}, { era: 'legacy', token: 'any' });
    const { envelope } = await send();
    await send();

    const { page, faults } = await signedIn(url, { viewport: { width: 360, height: 740 }, colorScheme: 'dark' });
    async function asText(...texts) {
      for (const text of texts) await shows(page.locator('main'), markup(text));
      expect(await page.locator('main img, main u').count()).toBe(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    }
    await asText('name', 'subject');
    await visit(page, 'tools');
    await page.locator('summary').click();
    await asText('name', 'description');
    await visit(page, 'audit');
    await asText('name', 'subject', 'code');
    await lookUp(page, envelope.requestId);
    await shows(page.locator('.verdict'), 'write may have happened');
    await asText('name', 'code');
    await lookUp(page, markup('id'));
    await asText('id');
    expect(faults).toEqual([]);
  });

  test("asks for the credential, refuses a caller's token, and explains each empty view", async () => {
    const { url } = await embed({ auth, admin });
    const { page } = await openPage(new URL('/console', url).href);
    async function enter(token) {
      await page.getByLabel('Admin credential').fill(token);
      await page.keyboard.press('Enter');
    }
    await enter(ANA);
    await shows(page.locator('main'), 'not accepted');
    await enter(ADMIN);
    for (const view of VIEWS) {
      await visit(page, view);
      await shows(
        page.locator('main'),
        { overview: 'No call has failed', tools: 'No tools', audit: 'No calls yet', writes: 'No write is waiting' }[
          view
        ],
      );
    }
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByLabel('Admin credential').waitFor();

    await page.goto(new URL('/console', (await embed({ auth })).url).href);
    await shows(page.locator('main'), 'belay token create --admin');
  });
});
