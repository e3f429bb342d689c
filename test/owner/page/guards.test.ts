import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { pendingApproval } from '../../../src/core/jobs/approvals.js';
import { newOwnerPassword } from '../../../src/owner/auth/password.js';
import { startOwnerPage } from '../../../src/owner/page/app.js';
import { Sessions } from '../../../src/owner/page/sessions.js';
import { ownerOf, seedJob, withWriteJobs } from '../../commands/jobs/support.js';
import { auditEvents, writeHome } from '../../support/bridge.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { closeLater } from '../../support/setups.js';

/** The page in this process, and a browser's worth of client. Not fetch, which cannot set Host. */
async function openPage(owner, always = {}) {
  const password = newOwnerPassword(owner);
  const { url, close } = await startOwnerPage(owner, 0);
  closeLater(close);
  const send = (path: string, headers = {}, form = undefined) =>
    new Promise((done, fail) => {
      const posted = form && { origin: url, 'content-type': 'application/x-www-form-urlencoded' };
      const all = Object.entries({ ...posted, ...always, ...headers }).filter(([, value]) => value);
      request(url + path, { method: form ? 'POST' : 'GET', headers: Object.fromEntries(all) }, async (reply) =>
        done({ status: reply.statusCode, headers: reply.headers, body: await text(reply) }),
      )
        .on('error', fail)
        .end(String(new URLSearchParams(form)));
    });
  const signIn = async () => ({
    cookie: (await send('/sign-in', {}, { password })).headers['set-cookie'][0].split(';')[0],
  });
  return { password, send, signIn };
}

describe("the owner's page", () => {
  let jobs;
  let page;
  let session;
  beforeAll(async () => {
    jobs = await withWriteJobs();
    page = await openPage(jobs.owner);
    session = await page.signIn();
  });

  it('refuses all but the signed-in owner on its own origin, and approves only once that is switched on', async () => {
    const id = await jobs.submit(jobs.project(), 'a private prompt');
    const answer = `/approvals/${pendingApproval(jobs.owner, id).id}`;
    for (const path of ['/', '/jobs', `/jobs/${id}`, `/jobs/${id}/undo`, '/clients']) {
      const { status, body } = await page.send(path, { authorization: `Bearer ${page.password}` });
      expect([status, body.includes('a private prompt')], path).toEqual([401, false]);
    }
    const refusals = [
      [{}, 401],
      [{ cookie: 'bridge_owner=invented' }, 401],
      [{ ...session, origin: 'https://elsewhere.example' }, 403],
      [{ ...session, origin: 'http://127.0.0.1:1' }, 403],
      [{ ...session, origin: 'null' }, 403],
      [{ ...session, origin: undefined }, 403],
      [{ ...session, host: 'elsewhere.example', origin: 'http://elsewhere.example' }, 403],
      [{ ...session, 'x-forwarded-for': '192.0.2.1' }, 403],
    ];
    for (const [headers, status] of refusals) {
      expect((await page.send(`${answer}/deny`, headers, {})).status, JSON.stringify(headers)).toBe(status);
    }
    expect((await page.send(`${answer}/deny`, session)).status).toBe(404);
    expect((await page.send(`${answer}/deny`, session, { filler: 'x'.repeat(16_384) })).status).toBe(413);
    expect((await page.send(`${answer}/approve`, session, {})).body).toContain('Approving on this page is off');
    expect((await page.send('/', session)).body).not.toContain('>Approve<');
    expect(pendingApproval(jobs.owner, id)).toBeDefined();

    writeHome(join(jobs.home, '..'), { codex: jobs.owner.config.codex, ui: { allow_approvals: true } });
    expect((await page.send(`${answer}/approve`, session, {})).headers.location).toBe(`/jobs/${id}`);
    await jobs.end(id);
    const approvals = auditEvents(jobs.home).filter(
      ({ action, outcome }) => action === 'approve' && outcome === 'accepted',
    );
    expect(approvals.at(-1)).toMatchObject({ subject: id, details: { by: 'owner', via: 'page' } });
  });

  it('cannot be framed or cached', async () => {
    const { headers } = await page.send('/', session);
    expect(headers).toMatchObject({ 'x-frame-options': 'DENY', 'cache-control': 'no-store' });
    expect(headers['content-security-policy']).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
  });

  it('offers no undo over a later edit', async () => {
    const folder = jobs.project();
    const id = await jobs.run(folder, 'RUN:seq 6000 > numbers');
    writeFiles(folder, { numbers: 'my edit' });
    const preview = (await page.send(`/jobs/${id}/undo`, session)).body;
    expect([preview.includes('has changed since'), preview.includes('>Undo</button>')]).toEqual([true, false]);
    expect((await page.send(`/jobs/${id}/undo`, session, {})).status).toBe(409);
  });

  it('counts the paths that a long preview leaves out', async () => {
    const id = await jobs.run(jobs.project(), 'RUN:touch $(seq 502)');
    expect((await page.send(`/jobs/${id}/undo`, session)).body).toContain('And 2 more paths.');
  });

  it('cancels a job', async () => {
    const id = await jobs.submit(jobs.project(), 'Never mind');
    expect((await page.send(`/jobs/${id}/cancel`, session, {})).status).toBe(303);
    expect(pendingApproval(jobs.owner, id)).toBeUndefined();
  });

  it('refuses a search of more than 100 characters, and a state that does not exist', async () => {
    const status = async (query: string) => (await page.send(`/jobs?${query}`, session)).status;
    const queries = [`q=${'a+'.repeat(50)}`, 'q=%00&before=soon', `q=${'a'.repeat(101)}`, 'state=constructor'];
    expect(await Promise.all(queries.map(status))).toEqual([200, 200, 400, 400]);
  });

  it('shows the last 300 steps of a transcript, and 50 jobs a page', async () => {
    const log = Array.from({ length: 301 }, (_, index) => `line ${index}.\n`).join('');
    seedJob(jobs.owner, 'talkative', { texts: { log } });
    const { body } = await page.send('/jobs/talkative', session);
    expect(['line 0.', 'line 1.', 'This is its end'].map((part) => body.includes(part))).toEqual([false, true, true]);

    for (let days = 1; days <= 50; days++) seedJob(jobs.owner, `aged_${days}`, { daysAgo: days });
    const newest = (await page.send('/jobs', session)).body;
    expect(newest.match(/class="title"/g)).toHaveLength(50);
    expect((await page.send(/\/jobs\?before=[\d.]+/.exec(newest)[0], session)).body).toContain('aged_50');
    expect((await page.send('/jobs?agent=codex', session)).body).toContain('href="/jobs?agent=codex&amp;before=');
  });
});

describe('signing in', () => {
  const newOwner = (config = {}) => ownerOf(writeHome(scratch(), config)).owner;

  it('throttles one browser and not the owner, and returns only to its own pages', async () => {
    const { send, password } = await openPage(newOwner());
    const statuses = [];
    for (let tries = 0; tries < 6; tries++) {
      statuses.push((await send('/sign-in', { cookie: 'bridge_owner=stranger' }, { password: 'wrong' })).status);
    }
    expect(statuses).toEqual([401, 401, 401, 401, 401, 429]);
    const landing = async (next: string) => (await send('/sign-in', {}, { password, next })).headers.location;
    expect([await landing('/jobs/abc'), await landing('//elsewhere.example')]).toEqual(['/jobs/abc', '/']);
  });

  it('ends at sign-out, after session_hours, and with a new password', async () => {
    const owner = newOwner();
    const { send, signIn } = await openPage(owner);
    const [left, kept] = [await signIn(), await signIn()];
    const status = async (session) => (await send('/', session)).status;
    await send('/sign-out', left, {});
    expect([await status(left), await status(kept)]).toEqual([401, 200]);

    vi.setSystemTime(Date.now() + 24 * 3_600_000);
    expect(await status(kept).finally(vi.useRealTimers)).toBe(401);
    newOwnerPassword(owner);
    expect(await status(kept)).toBe(401);
  });

  it('signs the oldest of 101 browsers out', async () => {
    const sessions = new Sessions(newOwner());
    const secrets = Array.from({ length: 101 }, () => sessions.begin());
    expect(secrets.filter((secret) => !sessions.has(secret))).toEqual([secrets[0]]);
  });

  it('works through the configured proxy, with a Secure cookie, but not through Funnel', async () => {
    const origin = 'https://box.tailnet.example';
    const proxy = { origin, host: 'box.tailnet.example', 'x-forwarded-proto': 'https' };
    const { send, password } = await openPage(newOwner({ ui: { origin } }), proxy);
    expect((await send('/sign-in', {}, { password })).headers['set-cookie'][0]).toMatch(
      /HttpOnly; Secure; SameSite=Lax/,
    );
    expect((await send('/sign-in', { 'tailscale-funnel-request': '?1' }, { password })).status).toBe(403);
  });

  it('shows a first password on a terminal, and never to a log', async () => {
    const { cli, terminal } = ownerOf(writeHome(scratch()));
    expect((await cli('ui', '--port', '0')).stderr).toContain('bridge auth reset-password');
    const ui = terminal('ui', '--port', '0');
    await ui.waitFor(/only this once: [\w-]{23}\n.*http:\/\/127\.0\.0\.1:\d+\nApproving there is off/);
    ui.type('\x03');
    expect(await ui.exited).toBe(130);
  });
});
