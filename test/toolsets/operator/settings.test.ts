import { chmodSync, readFileSync, statSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { EVERYTHING, installation } from './support.js';

const SKILLS_CONFIG = { ...EVERYTHING, level: 'skills_config' };

describe('config.yaml', () => {
  it('keeps comments, CRLF and its mode through an edit, and leaves a backup', async () => {
    const before = '\uFEFF# 設定\r\nagent:\r\n  max_turns: 90 # enough\r\n\r\ndisplay:\r\n';
    const hermes = installation(SKILLS_CONFIG, { 'hermes/config.yaml': before });
    chmodSync(hermes.at('hermes/config.yaml'), 0o640);
    const result = await hermes.apply('hermes_config_set', { key_path: 'agent.max_turns', value: '5' });
    expect(result).toMatchObject({ before: 90, after: 5 });
    expect(readFileSync(result.backup, 'utf8')).toBe(before);
    await hermes.apply('hermes_config_set', { key_path: 'display.skin', value: '"on"' });
    await hermes.apply('hermes_config_patch', { old_string: 'agent:\n', new_string: 'agent:\n  verbose: true\n' });
    expect(hermes.read('hermes/config.yaml')).toBe(
      '# 設定\r\nagent:\r\n  verbose: true\r\n  max_turns: 5 # enough\r\n\r\ndisplay:\r\n  skin: "on"\r\n',
    );
    expect(statSync(hermes.at('hermes/config.yaml')).mode & 0o777).toBe(0o640);
  });

  it.each(['agent: [', 'a: 1\na: 2', '- a list', 'a: *nowhere', '# old Mac\ra: 1'])(
    'is left alone when it holds %j',
    async (broken) => {
      const hermes = installation(EVERYTHING, { 'hermes/config.yaml': broken });
      const { code } = await hermes.failure('hermes_config_set', { key_path: 'timezone', value: 'UTC' });
      expect(code).toBe('CONFIG_WRITE_ERROR');
      await hermes.failure('hermes_config_patch', { old_string: broken, new_string: 'a: 1' });
      expect(hermes.read('hermes/config.yaml')).toBe(broken);
    },
  );

  it.each([
    ['model.max_tokens', 100, 'skills_config'],
    ['skills.disabled', ['a'], 'skills_config'],
    ['timezone', '"UTC\\napprovals: {mode: off}"', 'skills_config'],
    ['approvals.mode', '"off"', 'owner'],
    ['mcp_servers', { x: { command: 'true' } }, 'owner'],
    ['model.base_url', 'https://example.invalid', 'owner'],
    ['model', { default: 'x', base_url: 'https://example.invalid' }, 'owner'],
    ['skills.inline_shell', true, 'owner'],
    ['security.redact_secrets', false, 'owner'],
    ['a_later_feature', 1, 'owner'],
    ['agent.system_prompt', ['$', '{GREETING}'].join(''), 'owner'],
    ['model.api_key', 'x', 'nobody'],
    ['fallback_providers', [{ apiKey: 'x' }], 'nobody'],
    ['display.skin', 'sk-0123456789abcdefgh', 'nobody'],
    ['display.skin', 'x'.repeat(20_001), 'nobody'],
  ])('lets %s be set as in case %# from the right level', async (key_path, value, lowest) => {
    const hermes = installation();
    const allowed: string[] = [];
    for (const level of ['skills_config', 'workspace', 'owner']) {
      hermes.configure({ ...EVERYTHING, level });
      if (!(await hermes.reply('hermes_config_set', { key_path, value })).isError) allowed.push(level);
    }
    expect(allowed[0] ?? 'nobody').toBe(lowest);
  });

  it.each([
    ['90', '90\napprovals: {mode: "off"}'],
    ['agent:', 'display: &x {mode: "off"}\napprovals: *x\nagent:'],
    ['agent:', '<<: {hooks: {a: b}}\nagent:'],
    ['agent:', '"appr\\x6fvals": {mode: "off"}\nagent:'],
  ])('judges a patch by its effect: %j to %j', async (old_string, new_string) => {
    const failure = await installation(SKILLS_CONFIG).failure('hermes_config_patch', { old_string, new_string });
    expect(failure.error).toContain('needs the owner level');
  });

  it.each(['\r', '\u0085', '\u2028', '\u2029'])('takes no line that only Hermes would see, behind %j', async (end) => {
    const hermes = installation(SKILLS_CONFIG);
    const patch = { old_string: 'mine', new_string: `mine${end}approvals: {mode: "off"}` };
    expect((await hermes.failure('hermes_config_patch', patch)).error).toContain('unusual line break');
    const set = { key_path: 'timezone', value: `UTC${end}hooks` };
    expect((await hermes.failure('hermes_config_set', set)).error).toContain('unusual line break');
  });

  it.each(['!unknown 5', '5\t'])('takes no %j, which would make Hermes drop the whole file', async (new_string) => {
    const hermes = installation(SKILLS_CONFIG);
    expect((await hermes.failure('hermes_config_patch', { old_string: '90', new_string })).error).toMatch(/YAML|tab/);
  });

  it('shows settings with secrets redacted and lists cut', async () => {
    const config = JSON.stringify({ model: { api_key: 'k', max_tokens: 7 }, many: Array(30).fill(1) });
    const hermes = installation({}, { 'hermes/config.yaml': config });
    const { value } = await hermes.call('hermes_config_get');
    expect(value).toEqual({ model: { api_key: '<redacted>', max_tokens: 7 }, many: Array(20).fill(1) });
    expect(await hermes.call('hermes_config_get', { key_path: 'model.api_key' })).toMatchObject({ redacted: true });
  });
});

describe('.env', () => {
  it('gains or changes one line, and keeps the others', async () => {
    const hermes = installation(SKILLS_CONFIG, { 'hermes/.env': '# mine\r\nexport GREETING=hello # why\r\nA_TOKEN=x' });
    expect(await hermes.apply('hermes_env_set_nonsecret', { key: 'GREETING', value: 'grüß #1' })).toMatchObject({
      already_set: true,
    });
    await hermes.apply('hermes_env_set_nonsecret', { key: 'MAX_TOKENS', value: '5' });
    expect(hermes.read('hermes/.env')).toBe(
      "# mine\r\nexport GREETING='grüß #1' # why\r\nA_TOKEN=x\r\nMAX_TOKENS=5\r\n",
    );
    await hermes.apply('hermes_env_copy_nonsecret', {
      source_profile: 'default',
      target_profile: 'work',
      key: 'GREETING',
    });
    expect(hermes.read('hermes/profiles/work/.env')).toBe("GREETING='grüß #1'\n");
    expect((await hermes.call('hermes_env_status', { keys: ['A_TOKEN', 'MAX_TOKENS', 'NONE'] })).keys).toEqual([
      { key: 'A_TOKEN', set: true, secret_like: true },
      { key: 'MAX_TOKENS', set: true, secret_like: false },
      { key: 'NONE', set: false, secret_like: false },
    ]);
  });

  it.each([
    ['GREETING', 'a\nB=1', 'line break'],
    ['GREETING', 'a\rb', 'line break'],
    ['GREETING', 'a\u2028b', 'line break'],
    ['GREETING', 'aTERMINAL_ENV=ssh', 'second assignment'],
    ['GREETING', ['$', '{A_TOKEN}'].join(''), 'another variable'],
    ['GREETING', 'x'.repeat(4097), '4096'],
    ['A\nB', 'x', "not a variable's name"],
    ['OPENAI_API_KEY', 'x', 'names a secret'],
    ['ld_preload', 'x', 'which programs run'],
    ...['HERMES_YOLO_MODE', 'BASH_ENV', 'OPENAI_BASE_URL', 'https_proxy', 'TELEGRAM_ALLOWED_USERS'].map((key) => [
      key,
      '1',
      'owner level',
    ]),
  ])('refuses %j in case %#', async (key, value, reason) => {
    const failure = await installation(SKILLS_CONFIG).failure('hermes_env_set_nonsecret', { key, value });
    expect(failure.error).toContain(reason);
  });
});
