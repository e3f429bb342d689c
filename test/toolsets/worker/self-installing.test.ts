// The launchers are laid out as upstream's hermes_cli/_launchers.py writes them. No such Hermes is run.
import { chmodSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { planner } from '../../../src/core/agents/hermes/draft/planner.js';
import { runner } from '../../../src/core/agents/hermes/draft/runner.js';
import { refuseSelfInstalling } from '../../../src/core/agents/hermes/self-installing.js';
import { scratch } from '../../support/scratch.js';
import { numbered, TASK, withWorker } from './support.js';

function script(file, body) {
  writeFileSync(file, `#!/bin/sh\n${body}\n`);
  chmodSync(file, 0o755);
  return file;
}

const folder = scratch({ 'my agent/pm/environments.py': '', 'my agent/.hermes/bin/hermes': '' });
const launcher = script(join(folder, 'my agent/.hermes/bin/hermes'), `touch '${folder}/ran'`);
const onPath = script(join(folder, 'hermes'), `exec '${launcher}' "$@"`);

it('knows the launcher of an install from source, also behind a link or a script', () => {
  symlinkSync(onPath, join(folder, 'link'));
  for (const program of [launcher, onPath, join(folder, 'link')]) {
    expect(() => refuseSelfInstalling(program)).toThrow(`${folder}/my agent keeps its packages in its own home`);
  }
  const loop = script(join(folder, 'loop'), `exec ${folder}/loop`);
  for (const program of [loop, process.execPath]) expect(() => refuseSelfInstalling(program)).not.toThrow();
});

it('refuses it with the way out, in a batch, a trusted task, the health check and a draft', async () => {
  const trusted_full = { enabled: true, working_roots: [scratch()] };
  const { bridge } = await withWorker({ worker: { hermes_binary: onPath, trusted_full } });
  const trusted = { instructions: 'Go.', authorization: 'explicit_user_authorized' };
  const said = [
    await bridge.refusal('submit_local_job', TASK),
    await bridge.refusal('delegate_trusted_full_task', trusted),
    (await bridge.call('hermes_health')).problems,
  ];
  for (const words of said) expect(JSON.stringify(words)).toMatch(/in its own home.*set worker.hermes_binary/);
  await expect(planner.plan(onPath, {})).rejects.toThrow('in its own home');
  expect(existsSync(join(folder, 'ran'))).toBe(false);
});

it('forbids any other private Hermes to install itself', async () => {
  const seen = join(scratch(), 'seen');
  const hermes_binary = script(join(scratch(), 'hermes'), `echo "$1 $HERMES_DISABLE_LAZY_INSTALLS" >> ${seen}`);
  const { run, bridge } = await withWorker({ files: { 'in.jsonl': numbered(1) }, worker: { hermes_binary } });
  await run();
  await bridge.call('hermes_health');
  expect(readFileSync(seen, 'utf8')).toBe('gateway 1\nacp 1\n');
  const draft = runner.launch({ program: 'python', modules: '/m' }, { home: '/h', workspace: '/w', session: null });
  expect(draft.env.HERMES_DISABLE_LAZY_INSTALLS).toBe('1');
});
