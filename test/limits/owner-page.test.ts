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

it('shows 2,000 characters of a line in a diff', async () => {
  const id = await jobs.run(jobs.project(), 'RUN:printf %02001d 0 > wide');
  expect(await pageOf(id)).toContain(`>+${'0'.repeat(1998)}…<`);
});
