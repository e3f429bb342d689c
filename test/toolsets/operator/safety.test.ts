import { describe, expect, it } from 'vitest';
import { OPERATOR_LEVELS } from '../../../src/core/base/config/sections/operator.js';
import { tools } from '../../../src/toolsets/operator/tools/toolset.js';
import { auditEvents, connect } from '../../support/bridge.js';
import { ALL_SWITCHES, CHANGES, EVERYTHING, hashTree, installation } from './support.js';

const mutating = tools.filter(({ mutates }) => mutates !== 'never');

describe('every tool that can change something', () => {
  it('has a call in the table, and says so in its annotations', () => {
    expect(Object.keys(CHANGES).sort()).toEqual(mutating.map(({ name }) => name).sort());
    expect(tools.filter(({ annotations }) => !annotations.readOnlyHint)).toEqual(mutating);
  });

  it.each(mutating)('$name changes nothing unless level, mode and call all say so', async (tool) => {
    const hermes = installation();
    const before = hashTree(hermes.folder);
    const consent = (given: boolean) => ('apply' in tool.input.shape ? { apply: given } : given && { dry_run: false });
    const attempt = async (settings: object, asked: boolean) => {
      hermes.configure({ ...EVERYTHING, ...settings });
      return (await hermes.reply(tool.name, { ...CHANGES[tool.name], ...consent(asked) })).structuredContent;
    };

    for (const level of OPERATOR_LEVELS) {
      const reached = OPERATOR_LEVELS.indexOf(level) >= OPERATOR_LEVELS.indexOf(tool.level);
      for (const [apply_mode, asked] of [
        ['dry_run', false],
        ['dry_run', true],
        ['direct', false],
        ['direct', true],
      ] as const) {
        if (reached && asked && apply_mode === 'direct') continue;
        const result = await attempt({ level, apply_mode }, asked);
        const refused = { success: false, code: 'PERMISSION_DENIED' };
        if (tool.name === 'hermes_operator_recover') expect(result).toMatchObject(asked ? refused : { apply: false });
        else expect(result).toMatchObject(reached ? { success: true, dry_run: true, plan: {} } : refused);
        expect(hashTree(hermes.folder), `${level}, ${apply_mode}, ${asked}`).toBe(before);
      }
    }
    const lacking = [
      { enabled: false },
      ...(tool.level === 'owner' ? [{ owner_ack: undefined }, { owner_ack: EVERYTHING.owner_ack.toLowerCase() }] : []),
      ...(tool.switch ? [{ switches: { ...ALL_SWITCHES, [tool.switch]: false } }] : []),
    ];
    for (const settings of lacking) expect(await attempt(settings, true)).toMatchObject({ code: 'PERMISSION_DENIED' });
    expect(hashTree(hermes.folder)).toBe(before);

    // The same call does change the tree once all is in place, so the hashes above prove something.
    await attempt({ level: tool.level }, true);
    expect(hashTree(hermes.folder)).not.toBe(before);
  });
});

describe('the tool list', () => {
  const listed = async (settings: object, env = {}) => {
    const server = await connect(installation(settings).home, { env });
    const { tools } = await server.client.listTools();
    await server.close();
    return tools.map(({ name }) => name);
  };

  it('shows what the level can use, or all 50 tools', async () => {
    const readOnly = await listed({});
    expect(readOnly).toHaveLength(21);
    const cron = await listed({}, { HERMES_GPT_OPERATOR_ENABLED: 'yes', HERMES_GPT_OPERATOR_LEVEL: 'cron' });
    const added = cron.filter((name) => !readOnly.includes(name));
    expect(added).toEqual(['create', 'run', 'pause', 'resume', 'copy', 'move'].map((verb) => `hermes_cron_${verb}`));
    expect(await listed({ list_all_tools: true })).toHaveLength(50);
  });
});

describe('a failure', () => {
  it('has the envelope, with a trace id that the audit log repeats', async () => {
    const hermes = installation({});
    const failure = await hermes.failure('hermes_cron_pause', { job_id: 'daily' });
    const error = 'The operator tools are read-only.';
    expect(failure).toEqual({
      success: false,
      ok: false,
      error,
      safe_message: error,
      layer: 'policy',
      code: 'PERMISSION_DENIED',
      suggested_action: expect.stringContaining('operator.enabled'),
      trace_id: expect.stringMatching(/^[0-9a-f]{16}$/),
    });
    expect(auditEvents(hermes.home)[0]).toMatchObject({ outcome: 'refused', details: { trace_id: failure.trace_id } });
  });

  it.each([
    ['../x', ['*'], 'INVALID_PROFILE'],
    ['root', ['*'], 'INVALID_PROFILE'],
    ['other', ['*'], 'PROFILE_NOT_FOUND'],
    ['work', ['default'], 'PERMISSION_DENIED'],
  ])('for the profile %s among %s is %s', async (profile, allowed_profiles, code) => {
    expect(await installation({ allowed_profiles }).failure('hermes_cron_list', { profile })).toMatchObject({ code });
  });

  it("has the tool's own code for a fault, and no absolute path", async () => {
    const hermes = installation({}, { 'hermes/config.yaml': 'a: [' });
    expect(await hermes.failure('hermes_config_get')).toMatchObject({
      code: 'CONFIG_GET_ERROR',
      error: expect.stringMatching(/^…\/config.yaml is not valid YAML/),
    });
  });
});

describe('the audit log', () => {
  it('tells a call that was turned down from a fault, as the envelope does', async () => {
    const hermes = installation();
    await hermes.failure('hermes_cron_run', { job_id: 'absent' });
    await hermes.failure('hermes_cron_run', { job_id: 'daily' });
    const { records } = await hermes.call('hermes_operator_audit_tail');
    expect(records.map(({ summary }) => summary)).toEqual(['refused', 'failed']);
  });

  it('shows a signed-in client its own records only, and the owner all', async () => {
    const hermes = installation();
    const [phone, laptop, newcomer] = ['phone', 'laptop', 'newcomer'].map(hermes.signedIn);
    await phone.call('hermes_cron_pause', { job_id: 'daily' });
    await laptop.call('hermes_skill_delete', { name: 'greet' });
    await hermes.call('hermes_cron_run', { job_id: 'daily' });
    const seenBy = async ({ call }) =>
      (await call('hermes_operator_audit_tail')).records.map(({ tool, client }) => [tool, client]);
    expect(await seenBy(phone)).toEqual([['hermes_cron_pause', 'phone']]);
    expect(await seenBy(newcomer)).toEqual([]);
    expect(await newcomer.call('hermes_operator_snapshot')).toMatchObject({ last_audit_timestamp: null });
    expect(await seenBy(hermes)).toEqual([
      ['hermes_cron_pause', 'phone'],
      ['hermes_skill_delete', 'laptop'],
      ['hermes_cron_run', undefined],
    ]);
  });

  it('holds lengths and hashes of what was written, and none of the text', async () => {
    const hermes = installation();
    await hermes.call('hermes_cron_create', { name: 'New', schedule: 'every 2h', prompt: 'confidential' });
    await hermes.apply('hermes_workspace_write_file', { path: 'a.txt', content: 'confidential' });
    await hermes.apply('hermes_owner_run_command', { command: 'echo confidential' });
    const sha256 = expect.stringMatching(/^[0-9a-f]{64}$/);
    expect((await hermes.call('hermes_operator_audit_tail')).records).toMatchObject([
      { tool: 'hermes_cron_create', dry_run: true, changed: false, prompt_len: 12, prompt_sha256: sha256 },
      { summary: 'applied', changed: true, content_len: 12, path_summary: 'a.txt (5 characters)' },
      { tool: 'hermes_owner_run_command', level: 'owner', apply_mode: 'direct', content_sha256: sha256 },
    ]);
    expect(JSON.stringify(auditEvents(hermes.home))).not.toContain('confidential');
  });
});
