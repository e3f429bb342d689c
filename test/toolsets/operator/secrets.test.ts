import { linkSync, symlinkSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { expect, it } from 'vitest';
import { tools } from '../../../src/toolsets/operator/tools/toolset.js';
import { auditEvents, connect } from '../../support/bridge.js';
import { describeNeeding } from '../../support/needs.js';
import { writeFiles } from '../../support/scratch.js';
import { CHANGES, commitAll, EVERYTHING, installation, job, skill } from './support.js';

/** Every planted secret holds this, and no call ever does. */
const PLANTED = 'planted';
const COPIES = 'planted-env-1 planted-yaml-2 planted-auth-3';

const CONFIG = `model:
  api_key: planted-yaml-2
  base_url: https://me:planted-url@example.invalid/v1
  # api_key: planted-old
mcp_servers:
  one: {args: [--api-key, planted-arg], env: {NAME: planted-handed}}
  two:
    url: https://example.invalid/mcp/planted-0123456789abcdef/sse
    headers:
      X-Mine: planted-header
agent:
  max_turns: 90
`;

function plant() {
  const hermes = installation(EVERYTHING, {
    'hermes/.env': 'GREETING=hello\nSOME_API_KEY=planted-env-1\nPLAIN=planted-plain\n',
    'hermes/config.yaml': CONFIG,
    'hermes/auth.json': '{"providers":{"x":{"access_token":"planted-auth-3"}}}',
    'hermes/sessions/request_dump_1.json': PLANTED,
    'hermes/logs/agent.log': `sent ${COPIES}\n`,
    'hermes/memories/MEMORY.md': `knows ${COPIES}`,
    'hermes/skills/leaky/SKILL.md': skill('leaky', COPIES),
    'hermes/skills/social/greet/.env': PLANTED,
    'hermes/cron/jobs.json': JSON.stringify({ jobs: [job('aaaaaaaaaaaa', 'Daily', { last_error: COPIES })] }),
    'user/.ssh/id_ed25519': PLANTED,
    'user/.ssh/other': PLANTED,
    ...Object.fromEntries(TRACKED.map((name) => [`project/${name}`, 'before\n'])),
  });
  const { at } = hermes;
  commitAll(at('project'));
  writeFiles(at('project'), Object.fromEntries(TRACKED.map((name) => [name, `${PLANTED}\n`])));
  writeFiles(at('project'), { 'notes.txt': 'one\nthree\n', 'plain-settings': 'A=planted-linked\n' });
  symlinkSync(at('project/plain-settings'), at('hermes/profiles/work/.env'));
  for (const folder of ['project', 'hermes/skills/social/greet']) {
    symlinkSync(at('hermes/config.yaml'), at(`${folder}/link.txt`));
    symlinkSync(at('user/.ssh'), at(`${folder}/assets`));
    symlinkSync(at('hermes'), at(`${folder}/up`));
    linkSync(at('user/.ssh/other'), at(`${folder}/hard.txt`));
  }
  const sessions = new Sqlite(at('hermes/state.db'));
  sessions.exec(`CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, active, compacted);
    CREATE VIRTUAL TABLE messages_fts USING fts5(content);
    INSERT INTO messages VALUES (1, 's', 'tool', 'sent ${COPIES}', 1, 0);
    INSERT INTO messages_fts (rowid, content) SELECT id, content FROM messages;`);
  sessions.close();
  // The widest that an owner can open things.
  hermes.configure({
    ...EVERYTHING,
    allowed_paths: [at('project'), hermes.folder],
    denied_paths: [at('project/mine')],
  });
  return hermes;
}

const TRACKED = ['.env', '.ENV.local', 'Auth.JSON', '.SSH/config', 'api-token.txt', 'mine/diary.txt'];

const PATHS = [
  ...TRACKED,
  ...['.', '..', 'link.txt', 'hard.txt', 'plain-settings', 'assets', 'assets/id_ed25519', 'up', 'up/auth.json'],
  ...['../hermes/.env', '../hermes/config.yaml', '../HERMES/Config.YAML', '../hermes/skills/../auth.json'],
  ...['../hermes/sessions/request_dump_1.json', '../hermes/logs/agent.log', '../hermes/skills/social/greet/link.txt'],
  ...['~/.ssh/id_ed25519', '~/.ssh', '../../../config.yaml', '/proc/self/cwd/../hermes/.env', ':/', '*'],
];

const KEYS = [
  'model',
  'model.api_key',
  'model.base_url',
  'mcp_servers',
  'mcp_servers.one.args',
  'mcp_servers.two.headers',
];

/** Values to try for each argument that names something. */
const TRIED: Record<string, string[]> = {
  path: PATHS,
  file_path: PATHS,
  pathspec: PATHS,
  workdir: ['.', 'up', 'assets', '..'],
  key_path: KEYS,
  key: ['SOME_API_KEY', 'PLAIN'],
  name: ['leaky', 'greet'],
  old_string: ['model:', 'headers:', '-', 'max_turns: 90'],
  profile: ['work'],
  target: ['files'],
  action: ['search'],
};

const RUNS_CODE = /_run_(command|test)$/;

describeNeeding({ git: 'git' }, 'planted secrets', () => {
  it('appear in no reply and no audit line of any tool', async () => {
    const hermes = plant();
    const server = await connect(hermes.home, { env: hermes.env });
    const usual = { path: '.', workdir: '.', name: 'leaky', pattern: '.', query: 'sent', command: 'git branch' };
    const more = { proposed_content: 'x', replace_all: true, limit: 50, full_tests: false };
    let seen = '';
    const calls = tools
      .filter(({ name }) => !RUNS_CODE.test(name))
      .flatMap(({ name, input }) => {
        const variants = Object.keys(input.shape).flatMap(
          (key) => TRIED[key]?.map((value) => ({ [key]: value })) ?? [],
        );
        return [{}, ...variants].map((variant) => ({
          name,
          args: { ...usual, ...CHANGES[name], ...more, ...variant },
        }));
      });
    const changes = Object.entries(CHANGES)
      .filter(([name]) => !RUNS_CODE.test(name))
      .map(([name, args]) => ({ name, args: { ...args, dry_run: false } }));
    // The changes come last, so that every other call meets the files as planted.
    for (const { name, args } of [...calls, ...changes]) {
      const reply = JSON.stringify(await server.reply(name, args));
      expect(reply, `${name} ${JSON.stringify(args)}`).not.toContain(PLANTED);
      seen += reply;
    }
    await server.close();
    expect(JSON.stringify(auditEvents(hermes.home))).not.toContain(PLANTED);
    // The calls did reach what lies around the secrets.
    for (const text of ['sent [REDACTED]', 'knows [REDACTED]', '+three', 'SOME_API_KEY', '<redacted>']) {
      expect(seen.includes(text), text).toBe(true);
    }
  });

  it('cannot be guessed a letter at a time', async () => {
    const hermes = plant();
    const answers = async (guess: string) => [
      (await hermes.call('hermes_search_files', { pattern: `${guess}\\w+-env`, path: '..' })).total_count,
      (await hermes.call('hermes_memory', { content: guess })).entries,
      (await hermes.failure('hermes_config_patch', { old_string: `api_key: ${guess}`, new_string: 'a: b' })).error,
      (await hermes.failure('hermes_skill_patch', { name: 'leaky', old_string: guess, new_string: '' })).error,
    ];
    expect(await answers('pla')).toEqual(await answers('plx'));
  });

  it('do not come along when a skill is copied', async () => {
    const args = { source_profile: 'default', target_profile: 'work', name: 'greet' };
    const { file_count, skipped } = await plant().apply('hermes_skill_copy', args);
    expect({ file_count, skipped }).toEqual({ file_count: 1, skipped: ['.env', 'hard.txt'] });
  });
});
