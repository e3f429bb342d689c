import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { listClients } from '../../../src/owner/auth/clients.js';
import { ownerOf } from '../../commands/jobs/support.js';
import { writeHome } from '../../support/bridge.js';
import { CHROMIUM, launchChromium, PHONE } from '../../support/chromium.js';
import { describeNeeding } from '../../support/needs.js';
import { startScriptedModel } from '../../support/scripted-model.js';
import { closeLater, withCodex } from '../../support/setups.js';
import { seedClient, startUi } from './support.js';

const MARKUP = '<img src=x onerror=alert(1)>';

describeNeeding(CHROMIUM, "the owner's page in Chromium", () => {
  let model;
  let codex;
  let ui;
  let page;
  const strays = [];

  beforeAll(async () => {
    model = await startScriptedModel();
    closeLater(model.close);
    codex = await withCodex(model.url, { files: { 'greet.js': 'Helo\n', 'notes.txt': 'mine\n' } });
    writeHome(codex.folder, { ...codex.config, ui: { allow_approvals: true } });
    ui = await startUi(codex.home);
    const browser = await launchChromium();
    closeLater(() => browser.close());
    page = await browser.newPage(PHONE);
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => strays.push(error.message));
    page.on('request', (request) => request.url().startsWith(ui.url) || strays.push(request.url()));
    await page.goto(ui.url);
    await page.getByLabel('Owner password').fill(ui.password);
    await press('Sign in');
    await shows('Nothing is waiting');
  });

  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const shows = (text: string, within = 'main') => page.locator(within).getByText(text).first().waitFor();
  const submit = async (prompt: string) =>
    (await codex.bridge.call('codex_submit_task', { prompt, workspace: codex.workspace, mode: 'workspace-write' }))
      .job_id;

  async function expectTextOnly() {
    expect(await page.locator('main img').count()).toBe(0);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.viewport.width);
    expect(strays).toEqual([]);
  }

  it('approves, follows, reviews and undoes a write job of the real Codex', async () => {
    const command = `echo 'Hello ${MARKUP}' | tee greet.js '${MARKUP}'; rm notes.txt`;
    await submit(`${MARKUP}${'wide'.repeat(100)}\nRUN:${command}\nHOLD:review\nSAY:Fixed ${MARKUP}`);
    await shows(command);
    await expectTextOnly();
    await press('Approve');

    await shows(`Hello ${MARKUP}`, '.steps .output');
    await shows('running', '#summary');
    model.release('review');
    await shows(`+Hello ${MARKUP}`, '.patch');
    expect(await page.locator('.patch .removed').allTextContents()).toEqual(['-Helo', '-mine']);
    const tint = (kind: string) =>
      page
        .locator(kind)
        .first()
        .evaluate((line) => getComputedStyle(line).backgroundColor);
    expect(await tint('.patch .added')).not.toBe(await tint('.patch .removed'));
    await expectTextOnly();

    await page.getByRole('link', { name: 'Undo…' }).click();
    await shows('Undo this job?');
    await expectTextOnly();
    await press('Undo');
    await shows('undone', '#summary');
    expect(readdirSync(codex.workspace).sort()).toEqual(['greet.js', 'notes.txt']);
    expect(readFileSync(join(codex.workspace, 'greet.js'), 'utf8')).toBe('Helo\n');
  });

  it('never swaps one request for another under the finger, and denies', async () => {
    const first = await submit('the first request');
    await page.goto(ui.url);
    await codex.bridge.call('codex_cancel_task', { job_id: first });
    const second = await submit('the second request');
    await shows('The requests have changed');
    expect(await page.locator('#inbox pre').allTextContents()).toEqual(['the first request']);
    await press('Approve');
    await shows('has expired, been answered or been replaced');

    await page.goto(ui.url);
    await press('Deny');
    await shows('Nothing is waiting');
    expect((await codex.bridge.call('codex_task_status', { job_id: second })).status).toBe('denied');
  });

  it('lists a client, and revokes it', async () => {
    const { owner } = ownerOf(codex.home);
    seedClient(owner, 'client-1', MARKUP);
    await page.getByRole('link', { name: 'Clients' }).click();
    await shows(MARKUP);
    await expectTextOnly();
    await press('Revoke');
    await shows('No client is signed in');
    expect(listClients(owner)).toEqual([]);
  });
});
