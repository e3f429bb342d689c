// Hermes's files without Hermes, and the operator tools called in this process, for tables of cases.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { OWNER_ACKNOWLEDGEMENT } from '../../../src/core/base/config/sections/operator.js';
import { locateHome } from '../../../src/core/base/home.js';
import { replyToCall } from '../../../src/mcp/call.js';
import { tools } from '../../../src/toolsets/operator/tools/toolset.js';
import { toolCalls, writeHome } from '../../support/bridge.js';
import { scratch } from '../../support/scratch.js';

export const ALL_SWITCHES = {
  write: true,
  memory_write: true,
  session_search: true,
  safe_command: true,
  terminal: true,
};

export const EVERYTHING = {
  enabled: true,
  level: 'owner',
  apply_mode: 'direct',
  owner_ack: OWNER_ACKNOWLEDGEMENT,
  allowed_profiles: ['*'],
  switches: ALL_SWITCHES,
};

export const skill = (name: string, body = 'Say hello.') =>
  `---\nname: ${name}\ndescription: About ${name}\n---\n${body}\n`;

export const job = (id: string, name: string, more = {}) => ({
  id,
  name,
  prompt: 'a private prompt',
  enabled: true,
  state: 'scheduled',
  last_run_at: null,
  schedule: { kind: 'interval', minutes: 60 },
  schedule_display: 'every 60m',
  ...more,
});

const FILES = {
  'hermes/config.yaml': '# mine\nagent:\n  max_turns: 90 # enough\n',
  'hermes/.env': '# mine\nGREETING=hello\n',
  'hermes/cron/jobs.json': JSON.stringify({
    jobs: [job('aaaaaaaaaaaa', 'Daily'), job('bbbbbbbbbbbb', 'Resting', { enabled: false, state: 'paused' })],
  }),
  'hermes/skills/social/greet/SKILL.md': skill('greet'),
  'hermes/memories/MEMORY.md': 'likes tea\n§\nlives by the sea',
  'hermes/profiles/work/config.yaml': 'timezone: UTC\n',
  'hermes/profiles/work/skills/report/SKILL.md': skill('report'),
  'project/notes.txt': 'one\ntwo\n',
  'project/package.json': '{"version":"1.0.0"}',
  // Like Hermes's CLI when it fails, each exits 0. It leaves a trace, which shows that it was started.
  'bin/hermes': '#!/bin/sh\necho "$@" >> "$HERMES_HOME/started"\necho Failed to do that\n',
  'bin/npm': '#!/bin/sh\necho "$@" >> tested\n',
};

export function installation(operator: object = EVERYTHING, files: Record<string, string | Uint8Array> = {}) {
  const folder = scratch({ ...FILES, ...files });
  const at = (path: string) => join(folder, path);
  for (const program of readdirSync(at('bin'))) chmodSync(at(`bin/${program}`), 0o755);
  const configure = (settings: object) =>
    writeHome(folder, {
      toolsets: ['operator'],
      hermes_env: at('hermes/.env'),
      operator: { allowed_paths: [at('project')], hermes_binary: at('bin/hermes'), ...settings },
    });
  const home = configure(operator);
  const env = { HOME: at('user'), PATH: `${at('bin')}:${ORIGINAL_PATH}` };
  const callTool = async ({ name, arguments: args }: { name: string; arguments: object }, client?: string) => {
    for (const [variable, value] of Object.entries(env)) vi.stubEnv(variable, value);
    const reply = await replyToCall(name, args, {
      bridge: new Bridge(locateHome(home), client),
      tools,
      caller: 'test',
    });
    const declared = tools.find((tool) => tool.name === name);
    if (!reply.isError) expect(declared?.output().safeParse(reply.structuredContent).error).toBeUndefined();
    return reply;
  };
  const { call, reply } = toolCalls({ callTool });
  return {
    folder,
    home,
    env,
    at,
    configure,
    call,
    reply,
    /** The same tools, as a signed-in remote client calls them. */
    signedIn: (client: string) => toolCalls({ callTool: (request) => callTool(request, client) }),
    read: (path: string) => readFileSync(at(path), 'utf8'),
    apply: (name: string, args: object) => call(name, { ...args, dry_run: false }),
    /** The envelope of a call that must fail. */
    async failure(name: string, args: object = {}) {
      const { isError, structuredContent } = await reply(name, { ...args, dry_run: false });
      expect(isError, JSON.stringify(structuredContent)).toBe(true);
      return structuredContent;
    },
  };
}

const ORIGINAL_PATH = process.env.PATH;

/** Covers every name, mode and content, but for the bridge's own home with its audit log. */
export function hashTree(folder: string) {
  const hash = createHash('sha256');
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
    if (name.startsWith('bridge-home')) continue;
    const stats = lstatSync(join(folder, name));
    hash.update(`${name}\0${stats.mode}\0`).update(stats.isFile() ? readFileSync(join(folder, name)) : '');
  }
  return hash.digest('hex');
}

export function git(cwd: string, ...args: string[]) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  return execFileSync('git', [...identity, ...args], { cwd, env: { PATH: ORIGINAL_PATH, HOME: cwd }, stdio: 'pipe' });
}

export function commitAll(cwd: string) {
  git(cwd, 'init', '-q', '-b', 'main');
  git(cwd, 'add', '-f', '.');
  git(cwd, 'commit', '-qm', 'First');
}

const pair = { source_profile: 'default', target_profile: 'work' };
const notes = { path: 'notes.txt', content: 'new\n', old_string: 'one', new_string: 'uno' };

/** For each tool that can change something, a call that would. */
export const CHANGES: Record<string, object> = {
  hermes_gateway_restart: {},
  hermes_operator_recover: {},
  hermes_release_doctor: { workdir: '.', full_tests: true },
  hermes_cron_create: { name: 'New', schedule: 'every 2h', prompt: 'Say hello' },
  hermes_cron_run: { job_id: 'daily' },
  hermes_cron_pause: { job_id: 'daily' },
  hermes_cron_resume: { job_id: 'resting' },
  hermes_cron_copy: { ...pair, job_id: 'daily' },
  hermes_cron_move: { ...pair, job_id: 'daily' },
  hermes_skill_create: { name: 'fresh', content: skill('fresh') },
  hermes_skill_edit: { name: 'greet', content: skill('greet', 'Wave.') },
  hermes_skill_patch: { name: 'greet', old_string: 'hello', new_string: 'hi' },
  hermes_skill_write_file: { name: 'greet', file_path: 'references/more.md', file_content: 'More.' },
  hermes_skill_copy: { ...pair, name: 'greet' },
  hermes_skill_sync_to_default: { source_profile: 'work', name: 'report' },
  hermes_skill_delete: { name: 'greet' },
  hermes_memory: { action: 'add', content: 'owns a boat' },
  hermes_config_set: { key_path: 'agent.max_turns', value: '5' },
  hermes_config_patch: { old_string: '90', new_string: '5' },
  hermes_env_set_nonsecret: { key: 'GREETING', value: 'hi' },
  hermes_env_copy_nonsecret: { ...pair, key: 'GREETING' },
  hermes_write_file: notes,
  hermes_patch: notes,
  hermes_workspace_write_file: notes,
  hermes_workspace_patch: notes,
  hermes_owner_write_file: notes,
  hermes_owner_patch: notes,
  hermes_workspace_run_test: { command: 'npm test' },
  hermes_owner_run_command: { command: 'touch made' },
  hermes_run_command: { command: 'echo > made' },
};
