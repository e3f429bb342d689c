import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../../../src/core/base/config/load.js';
import { writeHome } from '../../../support/bridge.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { serve } from '../../../support/setups.js';

const parse = (written) => parseConfig(JSON.stringify({ schema_version: 1, ...written }), 'the.json');

describe('the config', () => {
  it('takes every key of hermes-mcp-bridge as it is', () => {
    const limits = {
      max_prompt_chars: 900,
      max_runtime_seconds: 60,
      allowed_models: ['m'],
      allowed_reasoning_efforts: ['ultra'],
    };
    const written = {
      api_url: 'http://127.0.0.1:9000/',
      hermes_env: '~/.hermes/.env',
      hermes_config: '/etc/hermes.yaml',
      hermes: { stale_run_seconds: 1, approval_stale_seconds: 86_400 },
      audit: { enabled: false, max_bytes: 32_768, retention_files: 30 },
      contexts: { soft_cap: 5 },
      codex: {
        ...limits,
        binary: 'codex',
        allowed_workspaces: ['relative'],
        watchdog_interval_seconds: 5,
        approval_ttl_seconds: 60,
        workspaces: [
          { ...limits, path: '/a', modes: ['read-only'], max_concurrency: 8, deny_prompt_patterns: ['drop'] },
        ],
      },
      hands: {
        enabled: true,
        workspaces: [{ name: 'a', path: '/a' }],
        max_read_bytes: 1024,
        max_read_chars: 1_048_576,
        max_list_entries: 1,
        protected_name_patterns: ['*.tfstate'],
        protected_paths: ['/a/b'],
      },
      opencode: {
        enabled: true,
        binary: '/bin/opencode',
        version_timeout_seconds: 120,
        max_output_bytes: 1024,
        execution: {
          enabled: true,
          allowed_workspaces: ['/b'],
          allowed_models: ['p/m#high'],
          max_prompt_chars: 131_072,
          max_runtime_seconds: 14_400,
          max_output_bytes: 65_536,
        },
      },
    };
    const warnings = [expect.stringContaining('codex.allowed_workspaces is ignored')];
    expect(parse(written)).toMatchObject({ config: written, warnings });
  });

  it.each([
    [{ schema_version: 2 }, 'schema_version must be 1'],
    [{ api_url: 'http://localhost:8642' }, 'api_url must be http://127.0.0.1'],
    [{ audit: { max_bytes: true } }, 'audit.max_bytes must be a whole number from 32768 to 10000000'],
    [
      { codex: { workspaces: [{ path: '/a', modes: ['danger-full-access'] }] } },
      'codex.workspaces[0].modes[0] must be one of',
    ],
    [{ hands: { enabled: true } }, 'hands.workspaces must'],
    [{ toolsets: ['all'] }, 'toolsets[0] must be one of core, jobs, ask'],
  ])('names the file, the key and what is allowed for %j', (written, words) => {
    expect(() => parse(written)).toThrow(`In the.json, ${words}`);
  });

  it('warns of an unknown key without its value', () => {
    expect(parse({ codex: { api_key: 'secret' } }).warnings).toEqual(['Unknown key codex.api_key is ignored.']);
  });

  it('warns of a folder in allowed_workspaces that workspaces overrides', () => {
    const warnings = (...paths) =>
      parse({ codex: { allowed_workspaces: ['/a'], workspaces: paths.map((path) => ({ path })) } }).warnings;
    expect(warnings('/b')).toEqual([expect.stringContaining('codex.allowed_workspaces is ignored')]);
    expect(warnings('/a', '/b')).toEqual([]);
  });

  it('applies an edit from the next call, and survives a broken one', async () => {
    const hands = { enabled: true, workspaces: [{ name: 'a', path: scratch() }] };
    const home = writeHome(scratch(), { hands });
    const bridge = await serve(home);
    expect((await bridge.call('hands_health')).enabled).toBe(true);

    writeFiles(home, { 'bridge-config.json': '{\n"hands": oops' });
    expect((await bridge.refusal('hands_health')).message).toContain('line 2');
    writeFiles(home, { 'bridge-config.json': '\ufeff{\r\n// off for now\r\n"hands": {"enabled": false,},\r\n}\r\n' });
    expect((await bridge.call('hands_health')).enabled).toBe(false);
  });
});
