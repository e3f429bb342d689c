// Deciding on a draft on the built page, in Chromium. The real Codex makes each draft.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { auditEvents } from '../../../support/bridge.js';
import { VIEWS } from '../../../support/browser.js';
import { CHROMIUM } from '../../../support/chromium.js';
import { DRAFT_NEEDS } from '../../../support/drafts.js';
import { describeNeeding } from '../../../support/needs.js';
import { fieldsOf, numbered, post, rowOf, withDrafts } from './support.js';

const EDITS = 'RUN:sed -i s/a15/drafted/ a.js; sed -i s/b15/drafted/ b.js; mv old new; echo lock > yarn.lock';

const ticksOf = ({ page }) => page.locator('.files [name=file]').evaluateAll((all) => all.map((box) => box.checked));

describeNeeding({ ...CHROMIUM, ...DRAFT_NEEDS }, 'deciding on a draft', () => {
  let shop;
  const status = () => shop.git('status', '--short', '--untracked-files=all').split('\n').filter(Boolean);
  const audited = (id, action) =>
    auditEvents(shop.home).filter((event) => event.subject === id && event.action === action);

  beforeAll(async () => {
    shop = await withDrafts({ 'a.js': numbered('a'), 'b.js': numbered('b'), 'old/c.js': numbered('c') });
    shop.git('tag', 'begin');
  });
  beforeEach(() => {
    shop.git('reset', '-q', '--hard', 'begin');
    shop.git('clean', '-qfd');
    shop.ui.configure({ allow_approvals: true });
  });

  describe.each(VIEWS)('on $name', (view) => {
    let tab;
    beforeAll(async () => {
      tab = await shop.ui.signIn(view);
      return () => tab.close();
    });

    it('applies the ticked files, then the rest with a commit, and undoes one apply for each decision', async () => {
      const id = await shop.draft(EDITS);
      await tab.page.goto(`/jobs/${id}#review`);
      await tab.shows('Apply all 4 files');
      await tab.press(rowOf(tab, 'b.js').tick);
      await tab.press(rowOf(tab, 'yarn.lock').tick);
      await tab.shows('Apply 2 of 4');
      const form = await fieldsOf(tab, '#choose');
      await tab.pressTwice('Apply 2 of 4');
      await tab.shows('Applied 2 files. The rest waits.');
      expect(status()).toEqual([' M a.js', ' D old/c.js', '?? new/c.js']);
      expect(existsSync(join(shop.workspace, 'old'))).toBe(false);
      expect(await post(tab, `/jobs/${id}/apply`, form)).toContain('Applied 2 files.');
      expect(audited(id, 'apply')).toMatchObject([{ details: { by: 'owner', via: 'page' } }]);
      expect(await tab.page.locator('.files small').allTextContents()).toEqual([
        ' applied',
        '  +1 −1',
        ' applied',
        ' new +1',
      ]);
      await tab.shows('Apply the rest');
      expect(await ticksOf(tab)).toEqual([false, true, false, true]);
      await tab.inspect('applied-part');

      // An applied file can be ticked again, to get it into the commit.
      await tab.press(tab.page.getByLabel('All files'));
      await tab.page.reload();
      await tab.press(tab.page.getByLabel('Commit', { exact: true }));
      await tab.type("The commit's message", 'Tidy "up"');
      await tab.press('Apply all 4 files');
      await tab.shows(/Applied 2 files\. Committed as \w{12}\./);
      expect([status(), shop.git('log', '-1', '--format=%s')]).toEqual([[], 'Tidy "up"\n']);

      await tab.press('Undo…');
      await tab.shows('Undo the latest apply?');
      await tab.inspect('undo');
      const undo = await fieldsOf(tab, 'main form');
      await tab.pressTwice('Undo');
      await tab.shows('Took back the changes to 2 paths.');
      expect(await post(tab, `/jobs/${id}/undo`, undo)).toContain('Took back the changes to 2 paths.');
      expect(await post(tab, `/jobs/${id}/apply`, form)).toContain('This did nothing');
      expect(status()).toEqual([' M b.js', ' D yarn.lock']);
    });

    it('explains a conflict, offers ways on, and discards the rest with a reason', async () => {
      const id = await shop.draft(EDITS);
      shop.write({ 'a.js': numbered('a').replace('a15', 'mine'), 'b.js': `// mine\n${numbered('b')}` });
      await tab.page.goto(`/jobs/${id}#review`);
      await tab.press('Apply all 4 files');
      await tab.shows('Nothing was applied, because of 1 conflict.');
      expect(await tab.page.locator('.conflicts .added mark').allTextContents()).toEqual(['mine', 'drafted']);
      expect(status()).toEqual([' M a.js', ' M b.js']);
      await tab.shows('Put it on a branch');
      await tab.inspect('conflict');
      await tab.press('Apply the other 3 files');
      await tab.shows('Applied 3 files. Your own edits to 1 file were kept.');
      expect([shop.read('a.js').includes('drafted'), shop.read('b.js')]).toEqual([
        false,
        expect.stringMatching(/mine.*drafted/s),
      ]);

      expect(await rowOf(tab, 'b.js').link.textContent()).toBe('b.js applied');

      await tab.press('More');
      await tab.press(tab.page.locator('#discard summary'));
      await tab.type('Reason', 'Ich behalte <a15>.');
      await tab.inspect('discard');
      const form = await fieldsOf(tab, '#discard form');
      await tab.pressTwice('Discard the rest');
      await tab.shows('Discarded the rest.');
      expect(await post(tab, `/jobs/${id}/discard`, form)).toContain('Discarded the rest.');
      expect(JSON.stringify(await shop.get(id))).toContain('Ich behalte <a15>.');
      await tab.shows('const drafted = 15;');
    });

    it('allows a refused host and starts a follow-up, and a refresh loses nothing meanwhile', async () => {
      const host = `${view.colorScheme}.invalid`;
      const id = await shop.start(`${EDITS}; curl -s http://${host}/\nHOLD:${host}`);
      await tab.page.goto(`/jobs/${id}`);
      shop.model.release(host);
      await tab.shows('Apply all 4 files');
      await tab.press(rowOf(tab, 'a.js').tick);
      await tab.press(rowOf(tab, 'yarn.lock').link);
      await tab.press(tab.page.locator('#follow-up summary'));
      await tab.type('What should change?', 'Añade más.\nRUN:echo more > more.txt');
      const expectAsLeft = async () => {
        await tab.shows('Apply 3 of 4');
        expect(await tab.page.getByLabel('What should change?').inputValue()).toContain('Añade más.');
      };
      shop.ui.configure({ allow_approvals: false });
      await tab.shows('Applying on this page is off');
      shop.ui.configure({ allow_approvals: true });
      await expectAsLeft();
      expect(await rowOf(tab, 'yarn.lock').row.locator('.diff').isVisible()).toBe(true);
      await tab.inspect('follow-up');

      await tab.pressTwice(`Allow ${host}`);
      await tab.shows('allowed now');
      await post(tab, `/jobs/${id}/allow`, { host });
      expect(audited(id, 'allow_host')).toHaveLength(1);
      expect((await shop.cli('workspace', 'list')).stdout).toContain(host);
      await expectAsLeft();

      const form = await fieldsOf(tab, '#follow-up form');
      await tab.pressTwice('Start a follow-up');
      await tab.shows('Apply all 5 files');
      expect(shop.model.requests.at(-1).text).toContain('Añade más.');
      expect(await post(tab, `/jobs/${id}/follow-up`, form)).toContain('Apply the ticked files');
      await tab.page.goto(`/jobs/${id}`);
      await tab.shows('See the newest follow-up');
      expect(await tab.page.locator('#apply').count()).toBe(0);
    });
  });

  it('does nothing for a tap on a diff that a follow-up has since replaced', async () => {
    const id = await shop.draft(EDITS);
    const tab = await shop.ui.signIn(VIEWS[0]);
    // The page gets no refresh, as on a phone that has just woken.
    await tab.page.route('**/*', (route) => (route.request().isNavigationRequest() ? route.continue() : route.abort()));
    await tab.page.goto(`/jobs/${id}#review`);
    const discard = await fieldsOf(tab, '#discard form');
    const next = await shop.draft('RUN:echo unseen >> a.js', { follow_up: id });
    await tab.press('Apply all 4 files');
    await tab.shows('This did nothing, since the draft had changed');
    await tab.page.unrouteAll();
    expect(await post(tab, `/jobs/${id}/discard`, discard)).toContain('This did nothing');
    expect(status()).toEqual([]);

    await tab.press('See the newest follow-up');
    await tab.shows('unseen', '.lines');
    expect(tab.page.url()).toContain(next);
    await tab.close();
  });

  it('links a follow-up to its job, and offers the rest of a draft whose merged files it knows', async () => {
    const id = await shop.draft(EDITS);
    shop.write({ 'a.js': `// mine\n${numbered('a')}`, 'b.js': `// mine\n${numbered('b')}` });
    await shop.cli('jobs', 'apply', id, 'a.js', 'b.js', '--yes');
    const next = await shop.start('HOLD:again\nRUN:sed -i s/b25/again/ b.js', { follow_up: id });
    const tab = await shop.ui.signIn(VIEWS[0]);
    await tab.page.goto(`/jobs/${next}`);
    const summary = tab.page.locator('#summary');
    expect(await summary.textContent()).not.toMatch(/[0-9a-f]{16}/);
    expect(await summary.getByRole('link', { name: id.slice(0, 12) }).getAttribute('href')).toBe(`/jobs/${id}`);

    shop.model.release('again');
    await tab.shows('Apply the rest');
    expect(await ticksOf(tab)).toEqual([false, true, true, true]);
    await tab.press(rowOf(tab, 'yarn.lock').tick);
    await tab.press('Apply 2 of 4');
    await tab.shows('Your own edits to 1 file were kept. The rest waits.');
    expect(await tab.page.locator('.files small').allTextContents()).toEqual([...Array(3).fill(' applied'), ' new +1']);

    // Only an apply of all files takes back what the draft has dropped.
    const last = await shop.draft('RUN:sed -i s/drafted/a15/ a.js', { follow_up: next });
    await tab.page.goto(`/jobs/${last}`);
    await tab.shows('Apply all 3 files');
    await tab.page.goto(`/jobs/${await shop.draft('RUN:sed -i s/a15/drafted/ a.js', { follow_up: last })}`);
    await tab.press('Apply the rest');
    await tab.shows(/^Applied 1 file\.$/);
    await tab.shows(/^applied$/, '#summary');
    await tab.close();
  });

  it('explains a conflict with a rename or a deletion, and takes the ways on', async () => {
    const id = await shop.draft('RUN:sed -i s/a15/drafted/ a.js; rm b.js; mv old new');
    const tab = await shop.ui.signIn(VIEWS[0]);
    shop.write({ 'a.js': numbered('a').replace('a15', 'drafted').replace('a16', 'mine') });
    shop.git('commit', '-qam', 'Mine');
    shop.write({ 'a.js': numbered('a'), 'b.js': `${numbered('b')}own b\n`, 'old/c.js': `${numbered('c')}own c\n` });
    await tab.page.goto(`/jobs/${id}#review`);
    await tab.press('Apply all 3 files');
    await tab.shows('The draft deletes it.');
    await tab.shows('The draft renames it to new/c.js.');
    expect(await tab.page.locator('.conflicts :is(.added, .removed) code').allTextContents()).toEqual([
      'own b',
      'own c',
    ]);

    for (const name of ['b.js', 'new/c.js']) await tab.press(rowOf(tab, name).tick);
    await tab.press(tab.page.getByLabel('Commit', { exact: true }));
    await tab.press('Apply 1 of 3');
    await tab.press('Apply without a commit');
    await tab.shows('Applied 1 file. The rest waits.');
    expect([shop.read('a.js').includes('drafted'), shop.git('log', '-1', '--format=%s')]).toEqual([true, 'Mine\n']);

    await tab.press(tab.page.getByLabel('All files'));
    await tab.press('Apply all 3 files');
    await tab.press('Put it on a branch');
    await tab.shows("has the draft's edits to 3 files");
    expect(shop.git('diff', '--name-only', 'begin', `draft/${id.slice(0, 12)}`)).toBe('a.js\nb.js\nnew/c.js\n');
    await tab.close();
  });

  it('keeps long lists of conflicts and omitted paths short, and holds back a follow-up that is too long', async () => {
    const names = Array.from({ length: 51 }, (_, n) => String(n + 10));
    const id = await shop.draft(`RUN:for n in ${names.join(' ')}; do seq 41 > $n; echo x > .env.$n; done`);
    shop.write({ ...Object.fromEntries(names.map((name) => [name, 'mine\n'])), 10: 'x'.repeat(2 ** 20 + 1) });
    const tab = await shop.ui.signIn(VIEWS[0]);
    await tab.page.goto(`/jobs/${id}#review`);
    await tab.shows('And 1 more path.');
    await tab.press('Apply all 51 files');
    await tab.shows('And 1 other.');
    expect(await tab.page.getByText("The draft's edit, its first 40 lines").count()).toBe(4);

    await tab.press(tab.page.locator('#follow-up summary'));
    const isSendable = async (text) => {
      await tab.type('What should change?', text);
      return tab.page.locator('#follow-up form').evaluate((form) => form.checkValidity());
    };
    expect([await isSendable('é'.repeat(7500)), await isSendable(`${'é'.repeat(7500)}.`)]).toEqual([true, false]);
    await tab.close();
  });

  it('applies exactly the files that were ticked, and only discards while the switch is off', async () => {
    const twins = String.raw`echo 1 > "$(printf 'x\376')"; echo 2 > "$(printf 'x\377')"`;
    const id = await shop.draft(`RUN:${twins}; rm a.js; mkdir a.js; echo 3 > a.js/inner; sed -i s/b15/drafted/ b.js`);
    const tab = await shop.ui.signIn(VIEWS[0]);
    await tab.page.goto(`/jobs/${id}`);
    const seen = async () => (await fieldsOf(tab, '#discard form'))[0];
    const send = async (action, ...fields) => post(tab, `/jobs/${id}/${action}`, [await seen(), ...fields]);
    const [replaced, , edited, twin] = (await fieldsOf(tab, '#choose')).filter(([name]) => name === 'file');

    expect(await send('apply')).toContain('no file was ticked');
    expect(await send('apply', ['file', '99'])).toContain('no such file');
    expect(await send('allow', ['host', 'other.invalid'])).toContain('only names that the job was refused');
    shop.ui.configure({ allow_approvals: false });
    for (const action of ['apply', 'follow-up', 'allow']) {
      expect(await send(action, twin, ['prompt', 'More'])).toContain('approving on this page is off');
    }
    expect(status()).toEqual([]);

    shop.ui.configure({ allow_approvals: true });
    const both = await Promise.all([send('apply', replaced, twin), send('apply', replaced, twin)]);
    for (const page of both) expect(page).toContain('Applied 2 files.');
    expect(status()).toEqual([' D a.js', '?? "x\\376"']);

    await tab.page.reload();
    expect(await send('apply', edited, ['branch', 'draft/b'])).toContain('The branch draft/b has');
    expect(shop.git('diff', '--name-only', 'main', 'draft/b')).toBe('b.js\n');
    shop.ui.configure({ allow_approvals: false });
    await tab.page.reload();
    expect(await send('discard', ['reason', 'x'.repeat(2001)])).toContain('longer than 2000 characters');
    expect(await send('discard')).toContain('Discarded the rest.');
  });
});
