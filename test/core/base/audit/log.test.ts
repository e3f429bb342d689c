import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Bridge } from '../../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../../src/core/base/home.js';
import { auditEvents, writeHome } from '../../../support/bridge.js';
import { scratch } from '../../../support/scratch.js';
import { serve, withFakeHermes } from '../../../support/setups.js';

const logsOf = (home) => readdirSync(join(home, 'state')).filter((name) => name.startsWith('audit.jsonl'));
const event = (subject) => ({ component: 'test', action: 'act', subject, outcome: 'ok' });

describe('the audit log', () => {
  it('loses no event while four processes rotate it', async () => {
    const home = writeHome(scratch(), { audit: { max_bytes: 32_768, retention_files: 30 } });
    const servers = await Promise.all([1, 2, 3, 4].map(() => serve(home)));
    const refusals = servers.flatMap((bridge) => Array.from({ length: 200 }, () => bridge.refusal('no_such_tool')));
    const traces = (await Promise.all(refusals)).map(({ trace_id }) => trace_id);

    const lines = logsOf(home).flatMap((name) =>
      readFileSync(join(home, 'state', name), 'utf8')
        .trim()
        .split('\n'),
    );
    expect(lines.map((line) => JSON.parse(line).details.trace_id).sort()).toEqual(traces.sort());
    expect(logsOf(home).length).toBeGreaterThan(4);
  });

  it('keeps as many files as it is told, and masks what looks like a credential', () => {
    const home = writeHome(scratch(), { audit: { max_bytes: 32_768, retention_files: 2 } });
    const { audit } = new Bridge(locateHome(home));
    for (let count = 0; count < 400; count++) audit.record(event('x'.repeat(400)));
    audit.record(event('Bearer abcdefghijklmnop'));

    expect(logsOf(home)).toEqual(['audit.jsonl', 'audit.jsonl.1', 'audit.jsonl.2']);
    expect(audit.recent(1).events).toMatchObject([{ schema: 1, subject: 'Bearer [REDACTED]' }]);
  });

  it('follows a job without its prompt, answer or key, in private files', async () => {
    const { hermes, bridge, home } = await withFakeHermes({ autoComplete: 'private answer' });
    await bridge.call('hermes_submit_task', { prompt: 'private prompt', request_id: 'one', wait_seconds: 60 });

    await expect
      .poll(() => auditEvents(home).map(({ action }) => action))
      .toEqual(['admit', 'start', 'submit', 'finish']);
    expect(JSON.stringify(auditEvents(home))).not.toMatch(new RegExp(`private|${hermes.key}`));
    const modes = ['', 'audit.jsonl', 'bridge.sqlite3'].map((name) => statSync(join(home, 'state', name)).mode & 0o777);
    expect(modes).toEqual([0o700, 0o600, 0o600]);
  });
});
