import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { parseConfig } from '../../../src/core/base/config/load.js';
import { locateHome } from '../../../src/core/base/home.js';
import { notifyChecks } from '../../../src/core/jobs/checks.js';
import { describeEvent } from '../../../src/core/jobs/notice.js';
import { tryNotices } from '../../../src/owner/setup/notices.js';
import { writeHome } from '../../support/bridge.js';
import { runCli } from '../../support/cli.js';
import { DRAFT_NEEDS, writeDraftHome } from '../../support/drafts.js';
import { startNtfy, TOPIC } from '../../support/fake-ntfy.js';
import { describeNeeding } from '../../support/needs.js';
import { scratch } from '../../support/scratch.js';
import { startScriptedModel } from '../../support/scripted-model.js';
import { closeLater, serve } from '../../support/setups.js';
import { fakeCodexHome, gone } from './support.js';

const ui = { origin: 'https://box.test:8443' };
const linkTo = (id) => `${ui.origin}/jobs/${id}`;
const ownerWith = (config) => new Bridge(locateHome(writeHome(scratch(), config)));

it('posts what needs the owner and what failed, once each, and keeps the address from jobs and the state', async () => {
  const ntfy = await startNtfy();
  const home = await fakeCodexHome({ config: { ui, notify: { url: ntfy.url } } });
  const done = await home.write(`RUN:cat /proc/$PPID/environ\n${home.hold()}\nSAY:private`);
  await home.reached();
  const [pid] = home.stored(done).supervisor.split(':');
  const seen = ['environ', 'cmdline'].map((name) => readFileSync(`/proc/${pid}/${name}`, 'utf8'));
  home.release();
  expect((await home.result(done)).status).toBe('completed');
  await gone(home.stored(done).supervisor);
  const lastPost = async () => (await notifyChecks(home.owner))[0].detail;
  await expect.poll(lastPost).toContain('was accepted');

  // The server answers only once the supervisor that sent the notice has gone.
  const failed = await home.submit(`${home.hold('fail')}\nSTDERR:private\nEXIT:1`);
  await home.reached('fail');
  const { supervisor } = home.stored(failed);
  ntfy.reply = (_request, response) => gone(supervisor).then(() => response.writeHead(502).end());
  home.release('fail');
  await expect.poll(lastPost).toContain('HTTP 502');

  const path = `/${TOPIC}`;
  expect(ntfy.posts).toEqual([
    { path, title: `Job ${done}`, click: linkTo(done), message: 'The codex job needs your approval.' },
    { path, title: `Job ${failed}`, click: linkTo(failed), message: 'The codex job has failed.' },
  ]);
  const state = readdirSync(join(home.home, 'state'), { recursive: true, withFileTypes: true });
  const stored = state.filter((entry) => entry.isFile()).map((file) => readFileSync(join(file.parentPath, file.name)));
  expect(seen[0]).toContain('BRIDGE_SUPERVISOR_SETTINGS');
  expect([...seen, ...stored].filter((text) => text.includes(TOPIC))).toEqual([]);
});

it('lets the owner swap what the topic and the command get', async () => {
  const [ntfy, file] = [await startNtfy(), join(scratch(), 'notices')];
  const notify = { url: ntfy.url, url_events: 'all', command: ['tee', '-a', file], command_events: 'attention' };
  const { submit, result } = await fakeCodexHome({ config: { notify } });
  await result(await submit('SAY:hi'));
  await expect
    .poll(() => ntfy.posts)
    .toMatchObject([{ message: 'The codex job has ended: completed.', click: undefined }]);
  await result(await submit('EXIT:1'));
  await expect.poll(() => JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({ state: 'failed' });
  await expect.poll(() => ntfy.posts).toHaveLength(2);
});

it.each([
  ['running', 'timed_out', true],
  ['running', 'unknown', true],
  ['running', 'cancelled', false],
  ['awaiting_approval', 'denied', false],
  ['awaiting_approval', 'expired', false],
  ['unknown', 'unknown', false],
  ['unknown', 'failed', false],
])('counts a job that goes from %s to %s as needing attention: %s', (from, state, attention) => {
  const job = { id: 'run_1', agent: 'hermes', state: from, spec: {} };
  expect(describeEvent(ownerWith({}), job, { event: 'job_ended', state, reason: 'x' })).toMatchObject({ attention });
});

describeNeeding(DRAFT_NEEDS, 'a draft that waits', () => {
  it('is announced under the title that the client gave, and never under its prompt', async () => {
    const [ntfy, model, file] = [await startNtfy(), await startScriptedModel(), join(scratch(), 'notices')];
    closeLater(model.close);
    const config = { toolsets: ['jobs'], ui, notify: { url: ntfy.url, command: ['tee', '-a', file] } };
    const { home, env } = writeDraftHome(scratch(), model.url, { config });
    const client = await serve(home, { env });
    const title = 'Basic authentication: Größe 修复 תיקון\u200f 🚀 =?UTF-8?B?aGk=?= "$(x)"';
    const start = (more) => client.call('job_start', { prompt: 'RUN:echo private > b', wait_seconds: 60, ...more });
    const [titled, untitled] = await Promise.all([start({ title }), start()]);
    expect(untitled.title).toContain('private');

    const expected = [
      [title, linkTo(titled.job_id)],
      [`Job ${untitled.job_id}`, linkTo(untitled.job_id)],
    ].sort();
    await expect.poll(() => ntfy.posts.map((post) => [post.title, post.click]).sort()).toEqual(expected);
    expect(ntfy.posts[0].message).toBe('The codex job has ended: completed. Its draft waits for your review.');
    const lines = () => readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
    await expect
      .poll(() =>
        lines()
          .map((line) => [line.title, line.link])
          .sort(),
      )
      .toEqual(expected);
    expect(JSON.stringify([ntfy.posts, lines()])).not.toContain('private');
  }, 120_000);
});

describe('bridge notify', () => {
  it('saves an address from a pipe, tries it with its login, and shows it only when asked for by name', async () => {
    const [ntfy, file] = [await startNtfy(), join(scratch(), 'notice')];
    const off = { enabled: false };
    const home = writeHome(scratch(), { hermes: off, codex: off, notify: { command: ['tee', file] } });
    const cli = (args, input) => runCli([...args, '--home', home], { input });
    const url = ntfy.url.replace('//', '//ada:p%40ss@');
    const results = [await cli(['notify', 'set'], `\uFEFF${url}\r\n`), await cli(['notify', 'test'])];
    expect(results[1].stdout).toMatch(/PASS +notify.url.*\nPASS +notify.command[\s\S]*ui.origin is not set/);
    expect(ntfy.posts).toMatchObject([{ path: `/${TOPIC}`, authorization: `Basic ${btoa('ada:p@ss')}` }]);
    expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({ event: 'test', title: ntfy.posts[0].title });

    ntfy.reply = (request, response) => response.writeHead(403).end(request.url);
    const refused = await cli(['notify', 'test', '--json']);
    expect([refused.exitCode, refused.json().checks[0].fix]).toEqual([1, expect.stringContaining('login')]);
    const commands = [
      ['doctor'],
      ['diagnostics'],
      ['config', 'get'],
      ['config', 'set', 'notify.url', url],
      ['notify', 'set', url],
    ];
    const shown = await Promise.all(commands.map((args) => cli(args)));
    expect(shown[0].stdout).toMatch(/WARN +Notify by ntfy .*HTTP 403/);
    expect(shown.at(-1)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('not taken as an argument') });
    for (const { stdout, stderr } of [...results, refused, ...shown]) expect(stdout + stderr).not.toContain(TOPIC);
    expect((await cli(['config', 'get', 'notify.url'])).stdout).toBe(url);
  });

  it.each([
    ['redirects', (ntfy) => (ntfy.reply = (_, out) => out.writeHead(307, { location: '/b' }).end()), 'HTTP 307', 1],
    ['hangs', (ntfy) => (ntfy.reply = () => {}), 'did not answer within 2 s', 1],
    ['is down', (ntfy) => ntfy.close(), 'could not be reached (ECONNREFUSED)', 0],
  ])('names the cause when the server %s', async (_, spoil, cause, posts) => {
    const ntfy = await startNtfy();
    await spoil(ntfy);
    const [found] = await tryNotices(ownerWith({ notify: { url: ntfy.url, timeout_seconds: 2 } }));
    expect(found).toMatchObject({ status: 'FAIL', detail: expect.stringContaining(cause) });
    expect(JSON.stringify(found)).not.toContain(TOPIC);
    expect(ntfy.posts).toHaveLength(posts);
  });

  it('reports a command that fails, and that nothing is set up', async () => {
    const failing = ownerWith({ notify: { command: ['sh', '-c', 'echo no display >&2; exit 3'] } });
    expect(await tryNotices(failing)).toMatchObject([{ status: 'FAIL', detail: 'sh ended with code 3. no display' }]);
    await expect(tryNotices(ownerWith({}))).rejects.toThrow('not set up');
  });
});

it.each([TOPIC, `http://ntfy.test/${TOPIC}`, `https://${TOPIC}.test`, `https://ntfy.test/${TOPIC.padEnd(2048, 'x')}`])(
  'refuses address %#, without quoting it',
  (url) => {
    const parse = () => parseConfig(JSON.stringify({ notify: { url } }), 'config');
    expect(parse).toThrow('notify.url must be an https:// address with a topic');
    expect(parse).not.toThrow(TOPIC);
  },
);
