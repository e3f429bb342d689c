import { describe, expect, it } from 'vitest';
import { checkApprovable } from '../../../../src/owner/inbox/inbox.js';
import { confirmOnTerminal, LAUNCHER } from '../../../support/bridge.js';
import { killSupervisor, query } from '../../../support/processes.js';
import { runOnTerminal } from '../../../support/pty.js';
import { withFakeHermes } from '../../../support/setups.js';

async function asking(version) {
  const { hermes, bridge, home } = await withFakeHermes({ version, hermesConfig: 'approvals: {timeout: 600}' });
  const { run_id } = await bridge.call('hermes_submit_task', { prompt: 'tidy up', request_id: 'one' });
  const run = await hermes.nextRun();
  await run.watched();
  run.emit({ event: 'tool.started', tool: 'terminal' });
  run.askApproval('rm -rf first');
  const status = () => bridge.call('hermes_task_status', { run_id, wait_seconds: 60 });
  expect((await status()).status).toBe('waiting_for_approval');
  const approve = () => runOnTerminal(process.execPath, [LAUNCHER, 'approve', run_id, '--home', home]);
  const pending = () => query(home, "SELECT * FROM approvals WHERE state = 'pending'")[0];
  return { home, run, status, approve, pending };
}

describe('bridge approve', () => {
  it.each(['0.19.0', '0.21.5', '0.23.1'])('answers once, for that one command, on Hermes %s', async (version) => {
    const { home, run } = await asking(version);
    const { exit, output } = await confirmOnTerminal(home, ['approve', run.id], 'APPROVE');
    expect([exit, output]).toEqual([0, expect.stringContaining('│ rm -rf first')]);
    expect(run.answers).toMatchObject([{ choice: 'once', command: 'rm -rf first' }]);
  });

  it('ends the wait of a client that has been told of the request', async () => {
    const { home, run, status } = await asking('0.21.5');
    const waiting = status();
    expect((await confirmOnTerminal(home, ['approve', run.id], 'approve')).exit).toBe(0);
    expect((await waiting).status).toBe('running');
  });

  it.each(['0.19.0', '0.21.5'])('refuses a request that was superseded while it was shown, on %s', async (version) => {
    const { run, approve, pending } = await asking(version);
    const terminal = approve();
    await terminal.waitFor('to confirm');
    run.expireApproval();
    run.emit({ event: 'tool.completed', tool: 'terminal' });
    run.emit({ event: 'tool.started', tool: 'terminal' });
    run.askApproval('rm -rf second');
    terminal.type('APPROVE\r');

    expect(await terminal.exited).toBe(1);
    expect(run.answers).toEqual([]);
    await expect.poll(() => pending()?.subject).toContain('rm -rf second');
  });

  it.each([
    ['the event stream is lost', ({ run }) => run.dropStream(), 'event stream is lost'],
    ['the supervisor that read the stream is lost', ({ home }) => killSupervisor(home), 'event stream is lost'],
    ['two commands wait', ({ run }) => void run.askApproval('rm -rf second'), 'More than one command'],
  ])('can only deny on 0.19.0 once %s', async (_title, fault, words) => {
    const setup = await asking('0.19.0');
    await fault(setup);
    await expect.poll(() => setup.status().then(() => setup.pending()?.blocker)).toContain(words);

    const terminal = setup.approve();
    expect([await terminal.exited, terminal.output()]).toEqual([
      1,
      expect.stringContaining('cannot be approved safely'),
    ]);
    expect((await confirmOnTerminal(setup.home, ['deny', setup.run.id], 'DENY')).exit).toBe(0);
    expect(setup.run.answers).toMatchObject([{ choice: 'deny' }]);
  });

  it('refuses when expiry is seconds away', () => {
    const expiringIn = (seconds) => () =>
      checkApprovable({
        approval: { subject: { kind: 'command' }, blocker: null, expires: Date.now() / 1000 + seconds },
      });
    expect(expiringIn(4)).toThrow('expires within seconds');
    expect(expiringIn(600)).not.toThrow();
  });
});
