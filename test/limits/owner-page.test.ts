import { expect, it } from 'vitest';
import { newOwnerPassword } from '../../src/owner/auth/password.js';
import { startOwnerPage } from '../../src/owner/page/app.js';
import { seedJob, withWriteJobs } from '../commands/jobs/support.js';
import { closeLater } from '../support/setups.js';

const jobs = await withWriteJobs();
const { url, close } = await startOwnerPage(jobs.owner, 0);
closeLater(close);

const body = new URLSearchParams({ password: newOwnerPassword(jobs.owner) });
const signedIn = await fetch(`${url}/sign-in`, { method: 'POST', headers: { origin: url }, body, redirect: 'manual' });
const cookie = signedIn.headers.getSetCookie()[0].split(';')[0];
const pageOf = async (id: string) => (await fetch(`${url}/jobs/${id}`, { headers: { cookie } })).text();

it('reads a transcript from the last 2,000,000 characters of the log', async () => {
  const filler = `${' '.repeat(99_999)}\n`;
  seedJob(jobs.owner, 'long', { texts: { log: `early.\n${filler}late.\n${filler.repeat(19)}`.padEnd(2_000_020) } });
  const page = await pageOf('long');
  expect(['early.', 'late.', 'This is its end'].map((part) => page.includes(part))).toEqual([false, true, true]);
});

it('lists 500 files a page, and opens 100 lines of them if there are at most 50', async () => {
  const count = (page: string, pattern: RegExp) => page.match(pattern)?.length ?? 0;
  const opened = async (files: number) => {
    const id = await jobs.run(jobs.project(), `RUN:for n in $(seq ${files}); do seq 20 > $n; done`);
    return { id, open: count(await pageOf(id), /aria-expanded="true"/g) };
  };
  const [few, many, more] = [await opened(50), await opened(51), await opened(501)];
  expect([few.open, many.open]).toEqual([5, 0]);
  const pages = [await pageOf(more.id), await pageOf(`${more.id}?files=500`)];
  expect(pages.map((page) => count(page, /aria-expanded="/g))).toEqual([500, 1]);
  expect(pages[0]).toContain('?files=500');
});
