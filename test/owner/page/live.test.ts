// The page while things happen around it: repeated taps, changes from elsewhere, a silent server, and finding a job.
import { beforeAll, describe, expect, it } from 'vitest';
import { pendingApproval } from '../../../src/core/jobs/approvals.js';
import { readJob } from '../../../src/core/jobs/queries.js';
import { appendText } from '../../../src/core/jobs/texts.js';
import { listClients } from '../../../src/owner/auth/clients.js';
import { gate, seedJob, withWriteJobs } from '../../commands/jobs/support.js';
import { auditEvents } from '../../support/bridge.js';
import { VIEWS } from '../../support/browser.js';
import { CHROMIUM } from '../../support/chromium.js';
import { describeNeeding } from '../../support/needs.js';
import { seedClient, startUi } from './support.js';

describeNeeding(CHROMIUM, "the owner's page, left open", () => {
  let jobs;
  let ui;
  let tabs;

  beforeAll(async () => {
    jobs = await withWriteJobs();
    ui = await startUi(jobs.home, { allow_approvals: true }, { TZ: 'America/New_York' });
    tabs = await Promise.all(VIEWS.map((view) => ui.signIn(view, { timezoneId: 'Asia/Kolkata', locale: 'en-GB' })));
  });

  const inBoth = (work) => Promise.all(tabs.map(work));
  const ask = (prompt: string) => jobs.submit(jobs.project(), prompt);
  const stateOf = (id: string) => readJob(jobs.owner, id).state;
  const cancel = (job_id: string) => jobs.client.call('codex_cancel_task', { job_id });
  const focused = (tab) => tab.page.evaluate('document.activeElement.textContent.trim()');

  /** A page that is back online refreshes at once, which spares the wait for its next turn. */
  async function comesToShow(tab, text, within = undefined) {
    await tab.page.evaluate('dispatchEvent(new Event("online"))');
    await tab.shows(text, within);
  }

  describe.each(VIEWS.map((view, index) => [view.name, index]))('on %s', (_name, index) => {
    it('takes two taps on Deny, Approve, Cancel or Revoke as one', async () => {
      const tab = tabs[index];
      const [first, second] = [await ask('The first'), await ask(`The second\nHOLD:${gate().path}`)];
      await tab.page.goto('/');
      await tab.pressTwice('Deny');
      await tab.shows('The request was denied. The first');
      await tab.inspect('denied');
      expect([first, second].map(stateOf)).toEqual(['denied', 'awaiting_approval']);

      await tab.pressTwice('Approve');
      await tab.shows('running', '#summary');
      expect(readJob(jobs.owner, second).stop).toBeNull();
      await tab.pressTwice('Cancel job');
      await tab.shows('cancelled', '#summary .badge');

      for (const name of ['One', 'Two']) seedClient(jobs.owner, `${name}-${index}`, name);
      await tab.press('Clients');
      await tab.pressTwice(tab.page.locator('form', { hasText: `One-${index}` }).getByRole('button'));
      await tab.shows('is signed out.');
      expect(listClients(jobs.owner).map(({ id }) => id)).toEqual([`Two-${index}`]);
      await tab.inspect('clients');
      await jobs.cli('auth', 'revoke', '--all');
      await comesToShow(tab, 'No client is signed in');
    });

    it('finds jobs by state, agent, workspace and title, and keeps what is typed', async () => {
      const tab = tabs[index];
      const seed = (id, prompt, workspace, fields = {}) => {
        seedJob(jobs.owner, `${id}${index}`, { texts: { prompt: `${prompt} v${index}` }, ...fields });
        jobs.owner.db.run('UPDATE jobs SET workspace = ? WHERE id = ?', workspace, `${id}${index}`);
      };
      seed('a', 'Mend the Café menu', '/work/shop', { state: 'failed' });
      seed('b', 'Mend the café sign', '/work/shop', { state: 'failed', agent: 'opencode' });
      seed('c', 'Mend the café door', '/work/<b>', { state: 'failed' });
      seed('d', 'Mend the café till', '/work/shop');
      const find = async (address) => {
        await tab.press('Find');
        await tab.page.waitForURL(address);
        return tab.page.locator('#jobs .title').allTextContents();
      };
      await tab.press('Jobs');
      await tab.type('Search titles', `v${index} CAFÉ`);
      seed('e', 'Paint the wall', '/work/shop', { state: 'failed' });
      await comesToShow(tab, `Paint the wall v${index}`);
      expect(await tab.page.evaluate('document.activeElement.value')).toBe(`v${index} CAFÉ`);
      expect(await find(/q=v/)).toHaveLength(4);

      await tab.choose('State', 'Failed');
      await tab.choose('Agent', 'Codex');
      await tab.choose('Workspace', 'shop (/work)');
      expect(await find(/state=failed/)).toEqual([`Mend the Café menu v${index}`]);
      await tab.inspect('find');
      await tab.type('Search titles', '"><b>');
      expect(await find(/q=%22/)).toEqual([]);
      await tab.shows('No job matches');
    });
  });

  it("offers the owner's own agents as a filter", async () => {
    const mine = { program: 'true', url: 'http://127.0.0.1:9/v1', models: ['small'] };
    await jobs.cli('config', 'set', 'jobs.custom_agents', JSON.stringify({ mine }));
    expect(await (await tabs[1].page.request.get('/jobs')).text()).toContain('<option value="mine"');
  });

  it('reports the first answer when it is sent again, and refuses the other', async () => {
    const { request } = tabs[1].page;
    const post = (path, form = {}) => request.post(path, { headers: { origin: ui.url }, form });
    const [approved, denied] = [await ask('SAY:done'), await ask('No')];
    const [yes, no] = [approved, denied].map((id) => `/approvals/${pendingApproval(jobs.owner, id).id}`);
    const replies = await Promise.all([1, 2].map(() => post(`${yes}/approve`)));
    replies.push(await post(`${yes}/approve`));
    expect(replies.map((reply) => reply.url())).toEqual(Array(3).fill(`${ui.url}/jobs/${approved}`));
    const approvals = auditEvents(jobs.home).filter(
      ({ subject, action }) => subject === approved && action === 'approve',
    );
    expect(approvals.map(({ outcome }) => outcome)).toEqual(['accepted']);
    for (const _ of [1, 2]) expect(await (await post(`${no}/deny`)).text()).toContain('The request was denied. <a');
    expect(await (await post(`${yes}/deny`)).text()).toContain(
      'The request was approved. This answer changed nothing.',
    );
    expect(await (await post(`${no}/approve`)).text()).toContain(
      'The request was denied. This answer changed nothing.',
    );
    expect(await (await post('/clients/revoke', { id: 'gone' })).text()).toContain('The client is signed out.');
    await jobs.end(approved);
  });

  it('closes cards in their places, and follows the count and the switch', async () => {
    const [cancelled, expiring, kept] = [await ask('Withdrawn'), await ask('Too late'), await ask('Kept')];
    const keptCard = (tab) => tab.page.locator('article', { hasText: 'Kept' });
    const topOfKept = (tab) => keptCard(tab).evaluate((card) => card.offsetTop);
    await inBoth((tab) => tab.page.goto('/'));
    const tops = await inBoth(topOfKept);
    await tabs[1].reach(keptCard(tabs[1]).getByRole('button', { name: 'Deny' }));
    await cancel(cancelled);
    jobs.owner.db.run('UPDATE approvals SET expires = created WHERE job_id = ?', expiring);
    await inBoth(async (tab) => {
      await comesToShow(tab, 'The request was cancelled.');
      await tab.shows('The request has expired.');
      expect(await tab.page.title()).toBe('(1) Approvals · bridge');
      expect(await tab.page.locator('#inbox button').allTextContents()).toEqual(['Approve', 'Deny']);
      await tab.inspect('closed');
    });
    expect(await inBoth(topOfKept)).toEqual(tops);

    ui.configure({ allow_approvals: false });
    await inBoth(async (tab) => {
      await comesToShow(tab, 'Approving on this page is off');
      expect(await tab.page.locator('#inbox button').allTextContents()).toEqual(['Deny']);
    });
    expect(await focused(tabs[1])).toBe('Deny');
    ui.configure({ allow_approvals: true });

    await inBoth((tab) => tab.page.goto(`/jobs/${cancelled}`));
    await cancel(kept);
    await inBoth(async (tab) => {
      await tab.shows('cancelled', '#summary .badge');
      await expect.poll(() => tab.page.title()).not.toContain('(1)');
      expect(await tab.page.locator('#waiting').textContent()).toBe('');
    });
  });

  it('ignores a tap on a button that has just moved there, and keeps a click through a refresh', async () => {
    const [, { page }] = tabs;
    ui.configure({ allow_approvals: false });
    const id = await ask('Slow finger');
    await page.goto('/');
    const reachable = page.evaluate(
      () =>
        new Promise((done) =>
          document.addEventListener('refreshed', () => {
            const button = document.querySelector('button.primary');
            if (button) done(getComputedStyle(button).pointerEvents);
          }),
        ),
    );
    await page.evaluate('for (const each of document.getAnimations()) each.finish()');
    ui.configure({ allow_approvals: true });
    expect(await reachable).toBe('none');

    await page.getByRole('button', { name: 'Deny' }).hover();
    // The next refresh is kept back until the button is down. One that ended unseen during the press would be the last
    // for as long as the page holds still.
    await page.evaluate(
      () =>
        new Promise((keptBack) => {
          const realFetch = window.fetch;
          window.fetch = async (...request) => {
            window.fetch = realFetch;
            await new Promise((send) => {
              window.sendRefresh = send;
              keptBack();
            });
            return window.fetch(...request);
          };
          dispatchEvent(new Event('online'));
        }),
    );
    await page.mouse.down();
    ui.configure({ allow_approvals: false });
    await Promise.all([page.waitForEvent('requestfinished'), page.evaluate('window.sendRefresh()')]);
    await page.mouse.up();
    await tabs[1].shows('The request was denied.');
    expect(stateOf(id)).toBe('denied');
    ui.configure({ allow_approvals: true });
  });

  it('follows a transcript unless it is scrolled back, keeps folds, and updates a job that has ended', async () => {
    const hold = gate();
    const id = await jobs.start(jobs.project(), `Talk\nRUN:touch made\n${'SAY:More.\n'.repeat(40)}HOLD:${hold.path}`);
    const say = (text) => jobs.owner.db.transaction(() => appendText(jobs.owner, id, 'stderr', `${text}\n\n\n\n`));
    const box = (tab) => tab.page.getByRole('list', { name: 'Transcript' });
    const toEnd = (tab) => box(tab).evaluate((list) => list.scrollHeight - list.scrollTop - list.clientHeight);
    await inBoth(async (tab) => {
      await tab.page.goto(`/jobs/${id}`);
      await tab.press(tab.page.getByText('Whole prompt'));
      await expect.poll(() => box(tab).getByText('More.').count()).toBe(40);
    });
    say('A first warning');
    await inBoth(async (tab) => {
      await comesToShow(tab, 'A first warning');
      expect(await toEnd(tab)).toBeLessThan(2);
      await tab.inspect('running');
    });
    await box(tabs[0]).evaluate((list) => list.scrollTo(0, 0));
    await tabs[1].reach(box(tabs[1]));
    await tabs[1].page.keyboard.press('Home');
    await expect.poll(() => box(tabs[1]).evaluate((list) => list.scrollTop)).toBe(0);
    say('A second warning');
    await inBoth(async (tab) => {
      await comesToShow(tab, 'A second warning');
      expect(await box(tab).evaluate((list) => list.scrollTop)).toBe(0);
    });

    hold.open();
    await jobs.end(id);
    await inBoth((tab) => tab.page.reload().then(() => tab.press(tab.page.getByText('Whole prompt'))));
    const undo = { headers: { origin: ui.url }, form: {} };
    expect((await tabs[1].page.request.post(`/jobs/${id}/undo`, undo)).ok()).toBe(true);
    await inBoth(async (tab) => {
      await comesToShow(tab, 'undone', '#summary');
      expect(await tab.page.locator('#prompt details').getAttribute('open')).toBe('');
    });
    expect(await focused(tabs[1])).toBe('Whole prompt');
  });

  it("gives times in the browser's zone, and commands as code", async () => {
    seedJob(jobs.owner, 'dated');
    jobs.owner.db.run("UPDATE jobs SET created = unixepoch('2026-03-01 12:00') WHERE id = 'dated'");
    expect(await (await tabs[1].page.request.get('/jobs/dated')).text()).toContain('2026-03-01 07:00:00 UTC-5');
    await inBoth(async (tab) => {
      await tab.page.goto('/jobs/dated');
      expect(await tab.page.locator('time').textContent()).toBe('1 Mar 2026, 17:30 GMT+5:30');
      await tab.page.goto('/jobs/missing');
      expect(await tab.page.locator('main code').allTextContents()).toEqual(['bridge jobs list']);
      expect(await tab.page.locator('main').textContent()).not.toContain('`');
      await tab.inspect('error');
    });
  });

  it('warns of a hung server, clear of the navigation, until it answers again', async () => {
    await inBoth((tab) => tab.page.goto('/'));
    process.kill(ui.pid, 'SIGSTOP');
    await inBoth(async (tab) => {
      await comesToShow(tab, 'The bridge does not answer');
      const [nav, banner] = await Promise.all(['nav', '#banner'].map((part) => tab.page.locator(part).boundingBox()));
      expect(banner.y).toBeGreaterThanOrEqual(nav.y + nav.height);
      await tab.inspect('silent');
    }).finally(() => process.kill(ui.pid, 'SIGCONT'));
    await inBoth((tab) => tab.page.locator('#banner:empty').waitFor({ state: 'attached' }));
  });

  it('asks for the password once the session is over, and returns to the same search', async () => {
    await inBoth(async (tab) => {
      await tab.page.goto('/jobs?q=caf%C3%A9');
      await tab.page.context().clearCookies();
      await tab.shows('Owner password');
      await tab.type('Owner password', 'a guess');
      await tab.press('Sign in');
      await tab.shows('That is not the owner password');
      await tab.inspect('sign-in');
      await tab.type('Owner password', ui.password);
      await tab.pressTwice('Sign in');
      expect(await tab.page.getByLabel('Search titles').inputValue()).toBe('café');
    });
  });
});
