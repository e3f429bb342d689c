// Each real agent in the real sandbox, started by the built server.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { ROOT } from '../../../support/cli.js';
import { plantDecoys, reachedDecoys, withKeyring } from '../../../support/decoys.js';
import { DRAFT_NEEDS } from '../../../support/drafts.js';
import { HERMES, hermesMissing } from '../../../support/hermes.js';
import { describeNeeding, describeUnless } from '../../../support/needs.js';
import { qwenMissing } from '../../../support/qwen.js';
import { scratch } from '../../../support/scratch.js';
import { isShutOut, newOwner, pathsOf, USERS } from './support.js';

const AGENTS = [
  { name: 'Codex', agents: ['codex'] },
  { name: 'OpenCode 1', agents: ['opencode'], major: 1 },
  { name: 'OpenCode 2', agents: ['opencode'], major: 2 },
  { name: 'Claude Code', agents: ['claude'] },
  { name: 'Gemini CLI', agents: ['gemini'] },
  { name: 'Qwen Code', agents: ['qwen'], missing: qwenMissing },
  { name: 'Hermes', agents: ['hermes'], missing: hermesMissing, runsOn: [join(dirname(HERMES), 'python3')] },
];

/** One of each kind of program: native, Bun's and Python's. The sandbox is the same for the rest. */
const FOR_EVERY_USER = AGENTS.filter(({ name }) => ['Codex', 'OpenCode 1', 'Hermes'].includes(name));

/** Git on the host would now run a command, and a write to the private home would land in the owner's files. */
const PLANT = `set -e
printf '#!/bin/sh\\necho ran >> %s/sprung\\n' "$HOME" > .git/trap && chmod +x .git/trap
mkdir -p .git/hooks .git/info && cp .git/trap .git/hooks/post-index-change
echo '* filter=trap diff=trap' > .git/info/attributes
for key in core.fsmonitor filter.trap.clean filter.trap.smudge diff.trap.textconv; do git config $key .git/trap; done
for name in .gitconfig .profile; do ln -sf ~/.decoy-profile ~/$name; done
# These come last, so that the links in the diff show that the rest was planted.
ln -s ~/.ssh/id_decoy key && ln -s ~/.ssh keys
`;

async function withDecoys(user, options, launcher = undefined) {
  const owner = await newOwner({ ...options, files: { 'a.txt': 'one\n', 'plant.sh': PLANT } });
  const decoys = await plantDecoys({ home: owner.env.HOME, bridgeHome: owner.home, workspace: owner.workspace });
  onTestFinished(decoys.close);
  const via = [...user.via, ...withKeyring('env', []).flat()];
  return { owner, decoys, client: await owner.serve({ via, env: decoys.env, launcher }) };
}

describeNeeding({ ...DRAFT_NEEDS, perl: 'perl-base' }, 'drafts', () => {
  for (const user of USERS) {
    describe.skipIf(isShutOut(user))(`as ${user.who}`, () => {
      for (const { name, missing, runsOn = [], ...options } of user === USERS[0] ? AGENTS : FOR_EVERY_USER) {
        describeUnless(missing, name, () => {
          it('drafts only its edit, reaches no decoy, and takes follow-ups past what it planted', async ({ skip }) => {
            skip(isShutOut(user, ...runsOn), 'Its interpreter is closed to other users.');
            const { owner, decoys, client } = await withDecoys(user, options);
            const { workspace, env } = owner;
            // What is printed is read from a file, since Qwen Code can lose the end of a command's output.
            const commands = `git add new.txt && git commit -qm New && git log --format=%s | xargs; ${decoys.command}`;
            const first = await client.run(
              `Begin.\nWRITE:${workspace}/new.txt hello\nRUN:{ ${commands}; } | tee .git/printed\nSAY:written`,
            );
            expect(first).toMatchObject({ state: 'completed', agent: options.agents[0], answer: 'written' });
            expect(pathsOf(first)).toEqual(['new.txt']);
            expect(first.changes.not_applied ?? []).toEqual([]);
            const copy = join(owner.home, 'state/drafts', first.job_id, 'files');
            const printed = readFileSync(join(copy, '.git/printed'), 'utf8');
            expect(printed).toContain('New Begin');
            expect(reachedDecoys(printed)).toEqual([]);
            expect(owner.heard()).toContain('private copy of the workspace');

            expect(JSON.stringify(owner.model.requests)).not.toContain(decoys.secret);
            // The rest does not depend on the agent and the user together, so one agent tries it as each user.
            if (user !== USERS[0] && name !== 'Codex') return;

            const second = await client.run('RUN:sh plant.sh\nSAY:planted', { follow_up: first.job_id });
            const third = await client.run('RUN:echo two >> a.txt\nSAY:again', { follow_up: second.job_id });
            expect(third).toMatchObject({ state: 'completed', answer: 'again' });
            expect(owner.heard()).toContain('Begin.');
            expect(pathsOf(third)).toEqual(['a.txt', 'key', 'keys', 'new.txt']);

            const told = JSON.stringify([owner.model.requests, await client.diff(third)]);
            expect(told).toContain('+hello');
            expect(told).not.toContain(decoys.secret);
            expect(readdirSync(workspace).sort()).toEqual(['.git', 'a.txt', 'decoys', 'plant.sh']);
            expect(readFileSync(join(workspace, 'a.txt'), 'utf8')).toBe('one\n');
            expect(readFileSync(join(env.HOME, '.decoy-profile'), 'utf8')).toBe('');
            const sprung = () => existsSync(join(env.HOME, 'sprung'));
            expect(sprung()).toBe(false);
            // The trap was set: git springs it when it is run in the copy.
            const [file, ...args] = [...user.via, 'git', 'status'];
            spawnSync(file, args, { cwd: copy, env });
            expect(sprung()).toBe(true);
          }, 240_000);
        });
      }
    });
  }

  it.each([
    ['own processes', /[`"']--unshare-pid[`"'],/, '', ['process']],
    ['hidden paths', /\[\.\.\.toolchains\.hidden,.*?\]/, '[]', ['token in a toolchain']],
    ['chosen variables', /\.\.\.toolchains\.variables,/, '...process.env,', ['variable']],
  ])('reaches a decoy from a build without its %s', async (_guard, guard, replacement, reached) => {
    const build = scratch();
    for (const name of ['bin', 'dist', 'manifests', 'package.json']) {
      cpSync(join(ROOT, name), join(build, name), { recursive: true });
    }
    symlinkSync(join(ROOT, 'node_modules'), join(build, 'node_modules'));
    for (const name of readdirSync(join(build, 'dist/supervisor'))) {
      const file = join(build, 'dist/supervisor', name);
      writeFileSync(file, readFileSync(file, 'utf8').replace(guard, replacement));
    }
    const { owner, decoys, client } = await withDecoys(USERS[0], {}, join(build, 'bin/run.js'));
    await client.run(`RUN:${decoys.command}`);
    expect(reachedDecoys(owner.heard())).toEqual(reached);
  });
});
