// The events of hermes-mcp-bridge's audit log, with their subjects, outcomes and details.
import { expect, it } from 'vitest';
import { jobEvents } from '../../../src/core/jobs/audit.js';
import { gate, withWriteJobs } from '../../commands/jobs/support.js';
import { auditEvents, confirmOnTerminal } from '../../support/bridge.js';
import { withFakeHermes } from '../../support/setups.js';

const eventsOf = (home, id) => auditEvents(home).filter(({ subject }) => subject === id);
const words = (events) => events.map(({ action, outcome }) => `${action}: ${outcome}`);

it('files a Hermes run under its run id', async () => {
  const { bridge, home } = await withFakeHermes();
  const { run_id } = await bridge.call('hermes_submit_task', { prompt: 'go 😀', request_id: 'one', model: 'm' });
  await bridge.call('hermes_cancel_task', { run_id });

  await expect
    .poll(() => words(eventsOf(home, run_id)).sort())
    .toEqual(['cancel: stopping', 'finish: cancelled', 'submit: started']);
  const { details } = eventsOf(home, run_id).find(({ action }) => action === 'submit');
  expect(details).toMatchObject({ request_id: 'one', prompt_chars: 4, model_override: true, provider_override: false });
  expect(words(eventsOf(home, details.job_id))).toEqual(['admit: queued', 'start: running']);
});

it('follows a Codex job that is approved by a short id, then cancelled', async () => {
  const { client, home, project, submit } = await withWriteJobs();
  const workspace = project();
  const job_id = await submit(workspace, `HOLD:${gate().path}`);
  expect((await confirmOnTerminal(home, ['codex-approve', job_id.slice(0, 14)], 'APPROVE')).exit).toBe(0);
  await client.call('codex_cancel_task', { job_id });

  await expect.poll(() => eventsOf(home, job_id)).toHaveLength(6);
  const mode = 'workspace-write';
  const facts = { workspace, policy_root: expect.any(String), mode, model: null, reasoning_effort: null };
  const pids = { worker_pid: expect.any(Number), child_pid: expect.any(Number) };
  expect(Object.fromEntries(eventsOf(home, job_id).map((event) => [event.action, event]))).toMatchObject({
    submit: { outcome: 'pending_local_approval', details: { ...facts, prompt_chars: expect.any(Number) } },
    approve: { outcome: 'accepted', details: { mode } },
    start: { outcome: 'running', details: { ...facts, ...pids } },
    cancel_pending: { outcome: 'running', details: { mode } },
    cancel: { outcome: 'cancelled', details: { mode } },
    finish: { outcome: 'cancelled', details: { transition_reason: 'cancellation_requested' } },
  });
});

it.each([
  ['codex', 'finish', 'expired', 'approval_expired', ['approval_expired: expired', 'finish: expired']],
  ['codex', 'finish', 'failed', 'failed_to_spawn', ['start_failed: failed', 'finish: failed']],
  ['codex', 'finish', 'failed', 'process_exit_observed', ['finish: failed']],
  ['codex', 'finish', 'timed_out', 'runtime_limit_exceeded', ['cancel: timed_out', 'finish: timed_out']],
  ['codex', 'finish', 'unknown', null, ['finish: unknown_exit']],
  ['opencode', 'submit', 'queued', null, ['submit: pending']],
  ['opencode', 'finish', 'timed_out', 'runtime_limit_exceeded', ['finish: failed']],
  ['opencode', 'finish', 'failed', 'native_permission_request', ['finish: permission_required']],
  ['ask', 'finish', 'unknown', null, ['finish: unknown']],
])("words %s's %s %s (%s)", (agent, action, outcome, transition_reason, expected) => {
  const job = { id: 'job', agent, spec: {} };
  expect(words(jobEvents(job, { action, outcome, details: { transition_reason } }))).toEqual(expected);
});

it("gives the reason for OpenCode's deadline as its tools do", () => {
  const job = { id: 'oct_1', agent: 'opencode', spec: {} };
  const details = { transition_actor: 'watchdog', transition_reason: 'runtime_limit_exceeded' };
  expect(jobEvents(job, { action: 'finish', outcome: 'timed_out', details })).toMatchObject([
    { outcome: 'failed', details: { transition_actor: 'worker', transition_reason: 'runtime_deadline' } },
  ]);
});
