import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { listClients } from '../../../src/owner/auth/clients.js';
import { ownerOf } from '../../commands/jobs/support.js';
import { VIEWS } from '../../support/browser.js';
import { CHROMIUM } from '../../support/chromium.js';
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
  let tab;

  beforeAll(async () => {
    model = await startScriptedModel();
    closeLater(model.close);
    codex = await withCodex(model.url, { files: { 'greet.js': 'Helo\n', 'notes.txt': 'mine\n' } });
    ui = await startUi(codex.home, { allow_approvals: true });
    tab = await ui.signIn(VIEWS[0]);
    page = tab.page;
  });

  const press = (name: string) => tab.press(name);
  const shows = (text: string, within = 'body') => tab.shows(text, within);
  const submit = async (prompt: string) =>
    (await codex.bridge.call('codex_submit_task', { prompt, workspace: codex.workspace, mode: 'workspace-write' }))
      .job_id;

  async function expectTextOnly() {
    expect(await page.locator('main img').count()).toBe(0);
    await tab.inspect('markup');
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
    await shows(`Hello ${MARKUP}`, '.lines .added');
    await page.getByRole('link', { name: 'notes.txt' }).click();
    await expect.poll(() => page.locator('.lines .removed code').allTextContents()).toEqual(['Helo', 'mine']);
    const tint = (kind: string) =>
      page
        .locator(kind)
        .first()
        .evaluate((line) => getComputedStyle(line).backgroundColor);
    expect(await tint('.lines .added')).not.toBe(await tint('.lines .removed'));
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
    await page.goto('/');
    await codex.bridge.call('codex_cancel_task', { job_id: first });
    const second = await submit('the second request');
    await shows('The request was cancelled.');
    const requests = () => page.locator('#inbox pre').allTextContents();
    await expect.poll(requests).toEqual(['the first request', 'the second request']);
    await press('Deny');
    await shows('Nothing is waiting');
    expect((await codex.bridge.call('codex_task_status', { job_id: second })).status).toBe('denied');
  });

  it('lists a client, and revokes it', async () => {
    const { owner } = ownerOf(codex.home);
    tab = await ui.signIn(VIEWS[1]);
    page = tab.page;
    seedClient(owner, 'client-1', MARKUP);
    await page.getByRole('link', { name: 'Clients' }).click();
    await shows(MARKUP);
    await expectTextOnly();
    await press('Revoke');
    await shows('No client is signed in');
    expect(listClients(owner)).toEqual([]);
  });
});
