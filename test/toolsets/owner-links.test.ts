// Replies lead the owner to the page where it can take the decision, and to a terminal where it cannot.
import { expect, it } from 'vitest';
import { writeHome } from '../support/bridge.js';
import { DRAFT_NEEDS } from '../support/drafts.js';
import { describeNeeding } from '../support/needs.js';
import { serve, withFakeHermes } from '../support/setups.js';
import { askProxyFor, withDrafts } from './jobs/support.js';

const origin = 'https://box.example:8443';
const DECIDES = { origin, allow_approvals: true };

it("links to the page for Hermes's flagged command", async () => {
  const { hermes, bridge } = await withFakeHermes({ config: { ui: DECIDES } });
  const { run_id } = await bridge.call('hermes_submit_task', { prompt: 'tidy up', request_id: 'one' });
  const run = await hermes.nextRun();
  await run.watched();
  run.askApproval('rm -rf first');
  const { next } = await bridge.call('hermes_task_status', { run_id, wait_seconds: 60 });
  expect(next).toMatch(/Ask the owner to open https:\/\/box\.example:8443\/jobs\/\w+ and answer there\.$/);
});

describeNeeding(DRAFT_NEEDS, 'with ui.origin and ui.allow_approvals', () => {
  it('an approval, a draft and a refused host get a link, and with only one of the two a command', async () => {
    const owner = await withDrafts({ config: { toolsets: ['core', 'jobs'] } });
    const { call } = await serve(owner.home, { env: owner.env });
    const prompt = `RUN:touch new.txt; ${askProxyFor(['refused.example'])}`;
    const draft = (await call('job_start', { prompt, wait_seconds: 60 })).job_id;
    const task = { prompt: 'go', workspace: owner.workspace, mode: 'workspace-write' };
    const write = (await call('codex_submit_task', task)).job_id;
    const repliesWith = (ui) => {
      writeHome(owner.folder, { ...owner.config, ui });
      return Promise.all([call('job_get', { job_id: draft }), call('codex_task_status', { job_id: write })]);
    };
    const link = `${origin}/jobs/${draft}`;

    const linked = await repliesWith(DECIDES);
    expect(linked).toMatchObject([
      { page_url: link, allow_url: link, next: expect.stringContaining(`open ${link} and decide there.`) },
      { next: expect.stringContaining(`open ${origin}/jobs/${write} and answer there.`) },
    ]);
    expect(JSON.stringify(linked)).not.toMatch(/bridge (jobs|workspace|codex-approve)/);

    const commands = [
      { allow_command: expect.stringContaining('refused.example'), next: expect.stringContaining('bridge jobs apply') },
      { next: expect.stringContaining(`run \`bridge codex-approve ${write} --home ${owner.home}\` in a terminal.`) },
    ];
    const readOnly = await repliesWith({ origin });
    expect(readOnly).toMatchObject(commands);
    expect(readOnly[0]).toMatchObject({ page_url: link, next: expect.stringContaining(`read it at ${link} and`) });

    const local = await repliesWith({ allow_approvals: true });
    expect(local).toMatchObject(commands);
    expect(JSON.stringify(local)).not.toContain('/jobs/');
  });
});
