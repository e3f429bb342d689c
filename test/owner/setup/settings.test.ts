import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { apiPort, apiSetting, approvalSettings, isApiServerOn } from '../../../src/core/agents/hermes/settings.js';
import { readSetting, unsetSetting, writeSetting } from '../../../src/owner/setup/settings.js';
import { addWorkspace, listWorkspaces, removeWorkspace } from '../../../src/owner/setup/workspaces.js';
import { scratch } from '../../support/scratch.js';
import { serve } from '../../support/setups.js';
import { newOwner } from './owner.js';

describe('bridge config', () => {
  it('sets, gets, validates and finds the file', async () => {
    const owner = newOwner({ config: { colour: 'blue' } });
    expect((await owner.run(['config', 'set', 'toolsets', 'core, ask'])).stdout).toBe(
      'toolsets is now ["core","ask"].',
    );
    expect((await owner.run(['config', 'get', 'toolsets[1]'])).stdout).toBe('ask');
    expect((await owner.run(['config', 'validate'])).stdout).toBe('Unknown key colour is ignored.');
    expect((await owner.run(['config', 'path'])).stdout).toBe(join(owner.home, 'bridge-config.json'));
  });

  it('says that a running server keeps its toolsets', async () => {
    const owner = newOwner({ config: {} });
    expect((await owner.run(['config', 'set', 'toolsets', 'jobs'])).stderr).toContain('keeps its toolsets');
    expect((await owner.run(['config', 'set', 'hermes.enabled', 'false'])).stderr).toBe('');
  });

  it.each([
    ['hermes.enabled', 'false', false],
    ['audit.max_bytes', '40000', 40_000],
    ['codex.binary', '123', '123'],
    ['codex.binary', '/opt/a,b/codex', '/opt/a,b/codex'],
    ['codex.allowed_models', 'gpt-5', ['gpt-5']],
    ['codex.allowed_models', '["a,b"]', ['a,b']],
  ])('reads %s %s as the key needs it', (key, typed, value) => {
    const bridge = newOwner().enter();
    writeSetting(bridge.home, key, typed);
    expect(readSetting(bridge, key)).toEqual(value);
  });

  it.each([
    ['hermes.enabeld', 'false', 'There is no setting hermes.enabeld'],
    ['hermes', '{"enabeld": false}', 'Unknown key hermes.enabeld'],
    ['hermes.enabled', 'no', 'must be true or false'],
    ['toolsets', 'core,nope', 'must be one of core'],
    ['hermes..enabled', 'true', 'is not a key'],
    ['__proto__.x', '1', /setting|key/],
  ])('refuses %s %s, and changes nothing', (key, typed, message) => {
    const owner = newOwner({ config: {} });
    expect(() => writeSetting(owner.enter().home, key, typed)).toThrow(message);
    expect(owner.config()).toEqual({ schema_version: 1 });
  });

  it('mends a config that a bad value made unusable', () => {
    const bridge = newOwner({ config: { audit: { max_bytes: 1 } } }).enter();
    expect(unsetSetting(bridge.home, 'audit.max_bytes').changed).toBe(true);
    expect(readSetting(bridge, 'audit.max_bytes')).toBe(1_000_000);
  });

  it('refuses a file of more than 4 MiB', () => {
    const bridge = newOwner({ config: `{}${' '.repeat(4 * 1024 * 1024)}` }).enter();
    expect(() => readSetting(bridge, 'toolsets')).toThrow('at most 4 MiB');
  });
});

describe('bridge workspace', () => {
  it('opens a folder to a running server, read-only, and closes it again', async () => {
    const owner = newOwner({ files: { 'Café plan/notes.txt': 'hello' } });
    const bridge = await serve(owner.home, { env: owner.env });
    const path = join(owner.user, 'Café plan');
    expect((await owner.run(['workspace', 'add', 'Café plan', '--json'])).json().workspaces).toMatchObject([
      { path, exists: true, codex: ['read-only'], hands: 'Cafe-plan', opencode: false },
    ]);
    expect((await bridge.call('hands_read', { workspace: 'Cafe-plan', path: 'notes.txt' })).content).toBe('hello');
    const write = { prompt: 'x', workspace: path, mode: 'workspace-write' };
    expect((await bridge.refusal('codex_submit_task', write)).code).toBe('policy_denied');

    expect((await owner.run(['workspace', 'remove', 'Cafe-plan'])).stdout).toContain('There is no workspace.');
    expect((await bridge.call('hands_health')).status).toBe('disabled');
  });

  it('knows a folder again through a link, and changes its modes only when told', () => {
    const owner = newOwner({ files: { 'app/a': '' } });
    const bridge = owner.enter();
    symlinkSync('app', join(owner.user, 'link'));
    addWorkspace(bridge, { folder: '~/app', write: true });
    expect(addWorkspace(bridge, { folder: '~/link' }).changed).toBe(false);
    addWorkspace(bridge, { folder: '~/link', write: false });
    expect(listWorkspaces(bridge)).toMatchObject([{ codex: ['read-only'] }]);
  });

  it('gives every folder a name of its own', () => {
    const bridge = newOwner({ files: { 'a/app/x': '', 'b/App/x': '', '項目/x': '' } }).enter();
    for (const folder of ['~/a/app', '~/b/App', '~/項目']) addWorkspace(bridge, { folder });
    expect(listWorkspaces(bridge).map(({ hands }) => hands)).toEqual(['app', 'App-2', 'workspace']);
  });

  it('keeps the folders of a legacy allowed_workspaces', () => {
    const bridge = newOwner({ files: { 'new/x': '' }, config: { codex: { allowed_workspaces: ['~/old'] } } }).enter();
    addWorkspace(bridge, { folder: '~/new' });
    expect(listWorkspaces(bridge).map(({ codex }) => codex)).toEqual([['read-only', 'workspace-write'], ['read-only']]);
  });

  it('leaves Hands off where the owner switched it off', () => {
    const hands = { enabled: false, workspaces: [{ name: 'old', path: '~/old' }] };
    const bridge = newOwner({ files: { 'new/x': '' }, config: { hands } }).enter();
    addWorkspace(bridge, { folder: '~/new' });
    expect(bridge.config.hands.enabled).toBe(false);
  });

  it('takes a folder that is gone away from OpenCode too', () => {
    const execution = { enabled: true, allowed_workspaces: ['~/app'], allowed_models: ['a/b'] };
    const owner = newOwner({ config: { opencode: { enabled: true, binary: '/none', execution } } });
    const bridge = owner.enter();
    mkdirSync(join(owner.user, 'app'));
    addWorkspace(bridge, { folder: '~/app' });
    rmSync(join(owner.user, 'app'), { recursive: true });
    removeWorkspace(bridge, '~/app');
    expect(listWorkspaces(bridge)).toEqual([]);
  });

  it.each([
    [{ folder: '~/missing' }, 'is not a folder'],
    [{ folder: '' }, 'is not a folder'],
    [{ folder: '~/.ssh' }, 'is protected'],
    [{ folder: '~', write: true }, "overlaps the bridge's home"],
    [{ folder: '~', name: 'no spaces' }, 'up to 64 letters'],
  ])('refuses %o', (request, message) => {
    const bridge = newOwner({ files: { '.ssh/x': '' } }).enter();
    expect(() => addWorkspace(bridge, request)).toThrow(message);
    expect(listWorkspaces(bridge)).toEqual([]);
  });
});

describe("Hermes's own settings", () => {
  const filesOf = (env: string, config = '') => {
    const folder = scratch({ '.env': env, 'config.yaml': config });
    return { env: join(folder, '.env'), config: join(folder, 'config.yaml') };
  };

  it.each([
    ['API_SERVER_KEY=ab#cd\n', 'ab#cd'],
    ['API_SERVER_KEY=abcd # a comment\n', 'abcd'],
    ['API_SERVER_KEY="ab #cd"# a comment\n', 'ab #cd'],
    ["\uFEFFexport API_SERVER_KEY = 'abcd'\r\n", 'abcd'],
    ['##API_SERVER_KEY=old\nAPI_SERVER_KEY=first\nAPI_SERVER_KEY=last', 'last'],
    [`SHARED=abcd\nAPI_SERVER_KEY=\${SHARED}-1`, 'abcd-1'],
  ])('reads the key in %j', (env, key) => {
    expect(apiSetting(filesOf(env), 'key')).toBe(key);
  });

  it("reads the older gateway.json, and lets an administrator's settings win", () => {
    const platforms = { api_server: { enabled: true, extra: { key: 'old', port: 8 } } };
    const files = filesOf('', 'approvals: {mode: manual, timeout: 900}');
    writeFileSync(join(dirname(files.env), 'gateway.json'), JSON.stringify({ platforms }));
    expect([isApiServerOn(files), apiSetting(files, 'key'), apiPort(files)]).toEqual([true, 'old', 8]);
    const pinned = scratch({ '.env': 'API_SERVER_KEY=pinned', 'config.yaml': 'approvals: {mode: smart}' });
    vi.stubEnv('HERMES_MANAGED_DIR', pinned);
    expect(apiSetting(files, 'key')).toBe('pinned');
    expect(approvalSettings(files)).toEqual({ mode: 'smart', timeoutSeconds: 900 });
  });

  it('takes a map where a word or number belongs for no value', () => {
    const odd = '{toString: 1, valueOf: 1}';
    const config = `approvals: {mode: ${odd}, timeout: ${odd}}\nplatforms: {api_server: {enabled: ${odd}, extra: {key: k}}}`;
    expect(approvalSettings(filesOf('', config))).toEqual({ mode: 'manual', timeoutSeconds: 60 });
    expect(isApiServerOn(filesOf('', config))).toBe(false);
  });

  it("does not guess at a key that comes from Hermes's environment", () => {
    expect(() => apiSetting(filesOf(`API_SERVER_KEY=\${ELSEWHERE}`), 'key')).toThrow('refers to ELSEWHERE');
  });

  it.each([
    ['API_SERVER_KEY=k\nAPI_SERVER_PORT=1', 'platforms: {api_server: {extra: {port: 2}}}', true, 1],
    ['', 'platforms: {api_server: {enabled: yes, extra: {key: k, port: 2}}}', true, 2],
    ['', 'platforms: {api_server: {extra: {key: k, port: "2"}}}', false, 2],
    ['', 'gateway: {api_server: {enabled: true, key: k, port: 3}}', true, 3],
    ['API_SERVER_ENABLED=true\nAPI_SERVER_PORT=4', '', false, 4],
    ['', 'API_SERVER_KEY: k\nAPI_SERVER_PORT: 5\nplatforms: {api_server: {extra: {port: 2}}}', true, 5],
    ['API_SERVER_PORT=1', 'API_SERVER_KEY: k\nAPI_SERVER_PORT: 5', true, 1],
    ['API_SERVER_KEY=', 'API_SERVER_KEY: k', false, 8642],
    ['API_SERVER_PORT=1', 'platforms: {api_server: {enabled: true, extra: {key: k, port: 2}}}', true, 2],
    ['P=6', `API_SERVER_ENABLED: true\nAPI_SERVER_PORT: \${P}\nplatforms: {api_server: {extra: {key: k}}}`, true, 6],
    ['', 'api_server: {enabled: true}\ngateway: {platforms: {api_server: {extra: {key: k, port: 7}}}}', true, 7],
  ])('finds the API server in %j and %j', (env, config, on, port) => {
    const files = filesOf(env, config);
    expect([isApiServerOn(files), apiPort(files)]).toEqual([on, port]);
  });

  it.each([
    ['', 'smart', 60],
    ['approvals: {mode: off}', 'off', 60],
    ['# mine\rapprovals:\r  mode: manual\r', 'manual', 60],
    ['approvals: {mode: " Manual", timeout: "900"}', 'manual', 900],
    ['approvals: {timeout: 900.9, mode: }', 'manual', 900],
    ['approvals: {timeout: ""}', 'smart', 60],
    ['approvals: {timeout: "9e2"}', 'smart', 60],
  ])('reads the approvals in %j', (config, mode, timeoutSeconds) => {
    expect(approvalSettings(filesOf('', config))).toEqual({ mode, timeoutSeconds });
  });
});
