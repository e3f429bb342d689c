import { createHash } from 'node:crypto';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { replaceText } from '../../../src/core/jobs/texts.js';
import { chooseToolsets } from '../../../src/toolsets/worker/trusted/toolsets.js';
import { auditEvents, LAUNCHER, writeHome } from '../../support/bridge.js';
import { runCli } from '../../support/cli.js';
import { HERMES, hermesMissing } from '../../support/hermes.js';
import { describeUnless } from '../../support/needs.js';
import { isRunning, killSupervisor, query } from '../../support/processes.js';
import { runOnTerminal } from '../../support/pty.js';
import { scratch } from '../../support/scratch.js';
import { startScriptedModel } from '../../support/scripted-model.js';
import { closeLater } from '../../support/setups.js';
import { hermesPid, untilEnded, withWorker } from './support.js';

const TOOL = 'delegate_trusted_full_task';
const TASK = { instructions: 'SAY:done', authorization: 'explicit_user_authorized', wait_seconds: 0 };

const model = await startScriptedModel();
closeLater(model.close);

async function withTrusted(policy = {}, worker = {}, env = {}) {
  const workspace = scratch({ 'old.txt': 'old' });
  const trusted_full = { enabled: true, working_roots: [workspace], ...policy };
  return { workspace, ...(await withWorker({ worker: { base_url: model.url, trusted_full, ...worker }, env })) };
}

async function approve(home: string) {
  const terminal = runOnTerminal(process.execPath, [LAUNCHER, 'approvals', '--home', home], {
    env: { HOME: scratch() },
  });
  await terminal.waitFor('Type approve');
  terminal.type('approve\r');
  await terminal.exited;
  return terminal.output();
}

describe('a trusted task', async () => {
  const { bridge, workspace, home } = await withTrusted();
  symlinkSync(scratch(), join(workspace, 'way-out'));

  it.each([
    [{ authorization: 'yes' }, 'policy_denied', 'authorization'],
    [{ working_directory: '..' }, 'policy_denied', 'working roots'],
    [{ working_directory: 'way-out' }, 'policy_denied', 'working roots'],
    [{ toolsets: ['web'] }, 'policy_denied', 'use the network: web'],
    [{ include_optional_tools: true }, 'policy_denied', 'use the network'],
    [{ toolsets: ['all'] }, 'invalid_argument', 'no toolset'],
    [{ instructions: 'x'.repeat(16_001) }, 'limit_exceeded', '16000'],
    [{ max_steps: 31 }, 'invalid_argument', '1 to 30'],
    [{ timeout_seconds: 1801 }, 'invalid_argument', '5 to 1800'],
  ])('is refused in case %#', async (args, code, words) => {
    expect(await bridge.refusal(TOOL, { ...TASK, ...args })).toMatchObject({
      code,
      message: expect.stringContaining(words),
    });
  });

  it('shortens a page of its result that JSON would spell at length', async () => {
    const { job_id } = await bridge.call(TOOL, TASK);
    const runtime = new Bridge(locateHome(home));
    runtime.db.transaction(() => replaceText(runtime, job_id, 'answer', '\x01'.repeat(12_000)));
    const page = await bridge.call('get_local_job_summary', { job_id });
    await bridge.call('cancel_local_job', { job_id });
    expect(JSON.stringify(page, null, 2).length).toBeLessThan(40_000);
    expect(page.next_offset).toBe(page.result.length);
  });

  it('gets network toolsets only when they are allowed', () => {
    const choice = { toolsets: [], includeOptional: false };
    expect(chooseToolsets({ ...choice, allowNetwork: false })).not.toContain('web');
    expect(chooseToolsets({ ...choice, allowNetwork: true })).toContain('web');
  });

  it('is refused while twenty wait or run', async () => {
    const { job_id } = await bridge.call(TOOL, TASK);
    const copy = `INSERT INTO jobs (id, agent, state, caller, fingerprint, slot, spec, max_runtime_seconds, created)
      SELECT ?, agent, 'denied', 'copy', '', slot, spec, 600, created FROM jobs WHERE id = ?`;
    for (let n = 1; n < 20; n++) query(home, copy, `copy_${n}`, job_id);
    // Each copy has an open request before it counts as waiting, so the server leaves it alone.
    const ask = `INSERT INTO approvals (job_id, state, subject, created, expires)
      SELECT id, 'pending', '{}', 0, 1e10 FROM jobs WHERE caller = 'copy'`;
    query(home, ask);
    query(home, "UPDATE jobs SET state = 'awaiting_approval' WHERE caller = 'copy'");
    const refusal = await bridge.refusal(TOOL, TASK);
    const file = join(home, 'bridge-config.json');
    const config = readFileSync(file, 'utf8');
    const ui = { origin: 'https://box.example', allow_approvals: true };
    writeFileSync(file, JSON.stringify({ ...JSON.parse(config), ui }));
    const withPage = await bridge.refusal(TOOL, TASK);
    writeFileSync(file, config);
    query(home, "DELETE FROM jobs WHERE caller = 'copy'");
    await bridge.call('cancel_local_job', { job_id });
    expect(refusal).toMatchObject({ code: 'busy', action: expect.stringContaining('`bridge approvals`') });
    expect(withPage.action).toBe('Ask the owner to answer at https://box.example/, or cancel some.');
  });

  it('cannot be approved or sent once the owner has switched the mode off', async () => {
    const { job_id } = await bridge.call(TOOL, TASK);
    writeHome(dirname(home), { toolsets: ['worker'] });
    expect(await approve(home)).toContain('switched off');
    expect((await bridge.refusal(TOOL, TASK)).code).toBe('not_configured');
    expect(await bridge.call('cancel_local_job', { job_id })).toMatchObject({ status: 'cancelled' });
  });
});

describeUnless(hermesMissing, 'a trusted task on the real Hermes', () => {
  it('waits for the owner, runs without the key, and can be undone', async () => {
    const { bridge, workspace, home } = await withTrusted(
      {},
      { hermes_binary: HERMES },
      { LMSTUDIO_API_KEY: 'k-123456' },
    );
    const instructions = 'RUN:env > new.txt; rm -rf old.txt\nBIG:70000';
    const { job_id, status } = await bridge.call(TOOL, { ...TASK, instructions, wait_seconds: 60 });
    expect(status).toBe('pending_local_approval');
    expect(model.requests).toEqual([]);
    expect(await approve(home)).toMatch(/rm -rf old.txt.*no sandbox.*can still reach it/s);

    const done = await untilEnded(bridge, job_id);
    expect(done).toMatchObject({ status: 'completed', changes: { added: 1, deleted: 1 }, output_truncated: true });
    const last = await bridge.call('get_local_job_summary', { job_id, offset: 59_998 });
    expect(last).toMatchObject({ result: 'x…', next_offset: null });
    expect(readFileSync(join(workspace, 'new.txt'), 'utf8')).not.toContain('k-123456');
    const [, tempFolder] = readFileSync(join(workspace, 'new.txt'), 'utf8').match(/^TMPDIR=(.*)/m);
    expect([join(tempFolder, '..'), existsSync(tempFolder)]).toEqual([join(home, 'state/tmp'), false]);
    const offered = model.requests[0].body.tools.map((tool) => tool.function.name);
    expect(offered).toEqual(expect.arrayContaining(['terminal', 'mcp__codex_worker_tools__search_text']));
    expect(offered.join()).not.toMatch(/web_|browser_/);
    const events = () => auditEvents(home).filter(({ subject }) => subject === job_id);
    // The supervisor audits the end after it has stored it.
    await expect.poll(() => events().map(({ action }) => action)).toEqual(['submit', 'approve', 'start', 'finish']);
    const instructions_sha256 = createHash('sha256').update(instructions).digest('hex');
    expect(events()[0].details).toMatchObject({
      working_directory: workspace,
      allow_network: false,
      instructions_sha256,
    });

    expect((await runCli(['jobs', 'undo', job_id, '--yes', '--home', home])).exitCode).toBe(0);
    expect(['old.txt', 'new.txt'].map((name) => existsSync(join(workspace, name)))).toEqual([true, false]);
  });

  it.each([
    ['cancelled', (bridge, _home, job_id) => bridge.call('cancel_local_job', { job_id })],
    ['failed', (_bridge, home) => killSupervisor(home)],
  ])('ends its commands, and is not sent again, when it is cut short as %s', async (status, interrupt) => {
    const { bridge, workspace, home } = await withTrusted({ require_approval: false }, { hermes_binary: HERMES });
    const instructions = `RUN:echo $$ > pid.tmp; mv pid.tmp pid; sleep 600 # ${status}`;
    const { job_id } = await bridge.call(TOOL, { ...TASK, instructions, toolsets: ['terminal'] });
    await expect.poll(() => existsSync(join(workspace, 'pid')), { timeout: 100_000 }).toBe(true);
    await interrupt(bridge, home, job_id);
    expect(await untilEnded(bridge, job_id)).toMatchObject({ status, changes: { added: 1 } });
    expect([hermesPid(home, job_id), Number(readFileSync(join(workspace, 'pid')))].filter(isRunning)).toEqual([]);
    expect(model.requestsWith(`# ${status}`)).toHaveLength(1);
  });
});
