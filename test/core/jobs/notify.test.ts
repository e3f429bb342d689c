import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parseConfig } from '../../../src/core/base/config/load.js';
import { notifyChecks } from '../../../src/core/jobs/checks.js';
import { isAlive } from '../../../src/core/os/identity.js';
import { scratch } from '../../support/scratch.js';
import { fakeCodexHome, gone, processIn } from './support.js';

const notifying = (notify) => fakeCodexHome({ config: { notify } });

it('tells once of each approval and each ending, without the prompt or the answer', async () => {
  const file = join(scratch(), 'a name; with $spaces');
  const { submit, write, answer, result, stored, workspace } = await notifying({ command: ['tee', '-a', file] });
  const text = () => (existsSync(file) ? readFileSync(file, 'utf8') : '');
  const denied = await submit('private', { mode: 'workspace-write' });
  await answer(denied, 'denied');
  const done = await write('SAY:private');
  await result(done);
  for (const id of [denied, done]) await gone(stored(id).supervisor);

  await expect.poll(() => text().match(/\n/g)?.length).toBe(4);
  const notices = text().trim().split('\n').map(JSON.parse);
  const expected = [
    { event: 'approval_needed', job_id: denied, approval: 'start' },
    { event: 'job_ended', job_id: denied, state: 'denied' },
    { event: 'approval_needed', job_id: done, message: `The codex job ${done} needs your approval.` },
    { event: 'job_ended', job_id: done, state: 'completed', agent: 'codex', workspace },
  ];
  expect(notices).toEqual(expect.arrayContaining(expected.map((notice) => expect.objectContaining(notice))));
  expect(text()).not.toContain('private');
});

it('does not wait for the command', async () => {
  const file = join(scratch(), 'pid');
  const home = await notifying({ command: ['sh', '-c', `echo $$ > ${file}; exec sleep 600`], timeout_seconds: 300 });
  const id = await home.submit('SAY:hi');
  const command = await processIn(file);
  expect((await home.result(id)).status).toBe('completed');
  await gone(home.stored(id).supervisor);
  expect(isAlive(command)).toBe(true);
});

it('kills the command and its children at the time limit', async () => {
  const file = join(scratch(), 'id');
  const script = `sleep 600 & cut -d' ' -f1,22 /proc/$!/stat > ${file}; wait`;
  const { submit, stored } = await notifying({ command: ['sh', '-c', script], timeout_seconds: 3 });
  const [, , boot] = stored(await submit('SAY:hi')).supervisor.split(':');
  await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/^\d+ \d+\n/);
  await gone([...readFileSync(file, 'utf8').trim().split(' '), boot].join(':'));
});

it('leaves the job alone when the command is missing, and shows that in its log and in doctor', async () => {
  const { submit, result, home, owner } = await notifying({ command: ['no-such-notifier'] });
  expect((await result(await submit('SAY:hi'))).status).toBe('completed');
  const log = join(home, 'state/notify.log');
  await expect.poll(() => existsSync(log) && readFileSync(log, 'utf8')).toMatch('no-such-notifier');
  expect(await notifyChecks(owner)).toMatchObject([{ status: 'FAIL', fix: expect.stringContaining('notify.command') }]);
});

it.each([
  [{ command: 'notify-send hi' }, 'notify.command must be a list'],
  [{ command: Array(65).fill('x') }, 'at most 64 items'],
  [{ command: ['a\0b'] }, 'NUL'],
  [{ timeout_seconds: 301 }, 'from 1 to 300'],
])('refuses the settings %j', (notify, message) => {
  expect(() => parseConfig(JSON.stringify({ notify }), 'config')).toThrow(message);
});
