// Attachments in the built product, with real agents in the real sandbox.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { sha256 } from '../../../src/core/base/text/sha256.js';
import { toolCalls } from '../../support/bridge.js';
import { DRAFT_NEEDS } from '../../support/drafts.js';
import { httpClient, startHttp } from '../../support/http.js';
import { describeNeeding } from '../../support/needs.js';
import { closeLater, serve } from '../../support/setups.js';
import { withDrafts } from './support.js';

const LIMIT = 640 * 1024;

/** Only the first bytes of an image are checked. */
const png = (bytes: number) => Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), Buffer.alloc(bytes - 8, 0xfb)]);

describeNeeding(DRAFT_NEEDS, 'attachments', () => {
  let owner, client;
  const run = (prompt, more = {}) => client.call('job_start', { prompt, wait_seconds: 60, ...more });
  const heard = () => owner.model.requests.at(-1).text;
  const sandboxes = () => join(owner.home, 'state/sandboxes');

  beforeAll(async () => {
    owner = await withDrafts({ config: { toolsets: ['jobs'] } });
    client = await serve(owner.home, { env: owner.env });
  });

  it.each([
    [[{ name: '../up.txt', text: 'x' }], 'Attachment 1 has no plain file name.'],
    [[{ name: '..', text: 'x' }], 'Attachment 1 has no plain file name.'],
    [[{ name: '', text: 'x' }], 'Attachment 1 has no plain file name.'],
    [[{ name: 'two\nlines', text: 'x' }], 'Attachment 1 has no plain file name.'],
    [[{ name: 'é'.repeat(101), text: 'x' }], 'Attachment 1 has no plain file name.'],
    [[{ name: 'a', content: 'x' }], 'Attachment 1 has neither text nor image.'],
    [[{ name: 'a', text: 'x', image: 'eA==' }], 'Attachment 1 has both text and image.'],
    [[{ name: 'a', text: '\ud800' }], 'Attachment 1 holds half of a surrogate pair.'],
    [[{ name: 'a', image: '/mnt/data/shot.png' }], 'Attachment 1 is not a PNG, JPEG, GIF or WebP image in base64.'],
    [[{ name: 'a', image: `${png(30).toString('base64')}...` }], 'image in base64.'],
    [Array(2).fill({ name: 'a', text: 'x' }), 'Two attachments have the same name.'],
    [Array(11).fill({ name: 'a', text: 'x' }), 'There are 11 attachments, and the limit is 10.'],
    [[{ name: 'a', text: `${'é'.repeat(LIMIT / 2)}x` }], 'have 655361 bytes, and the limit is 655360.'],
    [['a.txt'], 'attachments must be a list of {name, text} or {name, image}, all strings.'],
  ])('refuses bad attachments, and keeps nothing of them (%#)', async (attachments, problem) => {
    expect((await client.refusal('job_start', { prompt: 'go', attachments })).message).toContain(problem);
    expect(await client.call('job_list')).toEqual({ jobs: [] });
    expect(existsSync(sandboxes())).toBe(false);
  });

  it('shows them read-only to a job and its follow-up, keeps them out of the diff, and frees them with the draft', async () => {
    const [log, image] = ['\ufeffошибка\r\n\r\n', png(300)];
    const attachments = [
      { name: 'журнал 1.log', text: log, image: '' },
      {
        name: 'shot',
        text: null,
        image: `data:image/png;base64,${image.toString('base64').replace(/.{76}/g, '$&\n')}`,
      },
    ];
    const prompt = 'RUN:cd /run/attachments; sha256sum */*; echo x > 1/shot.png; touch 1/new';
    const asked = { attachments, mode: 'read', request_id: 'attached' };
    const { job_id } = await run(prompt, asked);
    expect(heard()).toContain('\n/run/attachments/1/журнал 1.log\n/run/attachments/1/shot.png\n');
    expect(heard()).toContain(`${sha256(log)}  1/журнал 1.log`);
    expect(heard()).toContain(`${sha256(image)}  1/shot.png`);
    expect(heard().match(/Read-only file system/g)).toHaveLength(2);
    expect((await owner.cli('jobs', 'show', job_id)).stdout).toContain('1/журнал 1.log, 1/shot.png');

    const retry = await run(prompt, { ...asked, attachments: JSON.stringify(attachments) });
    expect(retry).toMatchObject({ job_id, replayed: true });
    const other = { ...asked, prompt, attachments: [{ ...attachments[0], text: 'other' }, attachments[1]] };
    expect((await client.refusal('job_start', other)).code).toBe('conflict');

    const again = { follow_up: job_id, mode: 'draft', attachments: [{ name: 'журнал 1.log', text: 'later\n' }] };
    const next = await run('RUN:cat /run/attachments/*/*.log > both.txt', again);
    expect(heard()).toContain('\n/run/attachments/2/журнал 1.log\n</attachments>');
    expect(next.changes.files.map(({ path }) => path)).toEqual(['both.txt']);
    await owner.cli('jobs', 'apply', next.job_id, '--yes');
    expect(owner.read('both.txt')).toBe(`${log}later\n`);
    expect(readdirSync(sandboxes())).toEqual([]);
  });

  it('takes an image at the limit with the longest prompt over HTTP, and shows a job no other attachments', async () => {
    const { port, close } = await startHttp(owner.home, { env: owner.env, args: ['--no-auth'] });
    closeLater(close);
    const prompt = 'RUN:wc -c /run/attachments/*/*\n';
    await toolCalls(httpClient(port)).call('job_start', {
      prompt: prompt + '😀'.repeat(32_000 - prompt.length),
      attachments: [{ name: 'full.PNG', image: png(LIMIT).toString('base64') }],
      wait_seconds: 60,
    });
    expect(heard()).toContain(`${LIMIT} /run/attachments/1/full.PNG`);

    await run('RUN:echo $(ls -A /run/attachments | wc -l) attached', { attachments: [] });
    expect(heard()).toContain('0 attached');
    expect(heard()).not.toContain('<attachments>');
  });

  it("lets Gemini CLI's own tool read them, which refuses other paths outside the workspace", async () => {
    const { home, env, model } = await withDrafts({ agents: ['gemini'], config: { toolsets: ['jobs'] } });
    const { call } = await serve(home, { env });
    const prompt = 'CALL:read_file {"file_path": "/run/attachments/1/a.txt"}';
    const { job_id } = await call('job_start', { prompt, attachments: [{ name: 'a.txt', text: 'attached words' }] });
    await expect.poll(async () => (await call('job_get', { job_id })).state, { timeout: 110_000 }).toBe('completed');
    expect(model.requests.at(-1).text).toContain('attached words');
  });
});
