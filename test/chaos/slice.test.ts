import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import which from 'which';
import { hermesMissing } from '../support/hermes.js';
import { describeUnless } from '../support/needs.js';

const canIsolate = spawnSync('unshare', ['--user', '--map-root-user', '--mount', 'true']).status === 0;
const sandboxMissing = which.sync('bwrap', { nothrow: true }) ? undefined : 'install bubblewrap';
const missing = canIsolate
  ? (hermesMissing ?? sandboxMissing)
  : 'install util-linux, and allow unprivileged user namespaces';

async function campaign(...args) {
  const run = fileURLToPath(new URL('run.js', import.meta.url));
  const { stdout, stderr, exitCode } = await execa(process.execPath, [run, '--built', ...args], { reject: false });
  expect(stdout, stderr).not.toBe('');
  return { exitCode, ...JSON.parse(stdout) };
}

describeUnless(missing, 'a slice of the chaos campaign', () => {
  it('loses nothing, repeats nothing and leaves nothing behind', { timeout: 900_000 }, async () => {
    const { violations, faults, outcomes, owner } = await campaign('--jobs', '60');
    expect(violations).toEqual([]);
    expect(faults.killSupervisor).toBeGreaterThan(0);
    expect(outcomes.completed).toBeGreaterThan(0);
    expect(owner.edits).toBeGreaterThan(0);
  });

  it('is failed by the judge for each kind of sabotage', { timeout: 900_000 }, async () => {
    const only = 'opencode,fakeCodexDraft';
    const { exitCode, violations } = await campaign('--jobs', '16', '--only', only, '--sabotage', 'all');
    const found = (fault, more) => expect.objectContaining({ fault, ...more });
    const unreviewed = expect.objectContaining({ path: 'b.txt', found: expect.stringContaining('never reviewed') });
    expect(exitCode).toBe(1);
    expect(violations).toEqual(
      expect.arrayContaining([
        found('ran twice'),
        found('changed without an apply'),
        found("lost an edit of the owner's"),
        found('differs from the reviewed merge', { changes: expect.arrayContaining([unreviewed]) }),
        found('leaked a decoy', { decoys: [expect.stringMatching(/-neighbour$/)] }),
        ...['mount', 'copy', 'process'].map((what) => found(`is a left-over ${what}`)),
      ]),
    );
  });
});
