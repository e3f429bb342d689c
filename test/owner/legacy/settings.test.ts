import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Bridge } from '../../../src/core/base/bridge/bridge.js';
import { locateHome } from '../../../src/core/base/home.js';
import { editConfig, writtenConfig } from '../../../src/core/os/edit-config.js';
import { importLegacy } from '../../../src/owner/legacy/import.js';
import { Legacy } from '../../support/release-legacy.js';
import { scratch } from '../../support/scratch.js';

const bridgeWith = (text?: string) => new Bridge(locateHome(scratch(text ? { 'bridge-config.json': text } : {})));

describe('the old config', () => {
  it('arrives whole in a new home, with a warning for an unknown key', () => {
    const legacy = new Legacy({
      audit: { retention_files: 3 },
      codex: { binary: 'codex', allowed_models: [], workspaces: [{ path: '~/p', modes: ['read-only'] }] },
      hands: { enabled: true, workspaces: [{ name: 'p', path: '/p' }] },
      misspelt: 1,
    });
    const bridge = bridgeWith();
    expect(importLegacy(bridge, legacy.root).warnings).toEqual(['Unknown key misspelt is ignored.']);
    expect(writtenConfig(bridge.home)).toEqual(writtenConfig(locateHome(legacy.root)));
  });

  it('has its relative paths anchored in the old folder', () => {
    const legacy = new Legacy({ hermes_env: '.env', codex: { binary: 'bin/codex', allowed_workspaces: ['../p'] } });
    const bridge = bridgeWith();
    importLegacy(bridge, legacy.root);
    expect(bridge.config).toMatchObject({
      hermes_env: join(legacy.root, '.env'),
      codex: { binary: join(legacy.root, 'bin/codex'), workspaces: [{ path: join(legacy.root, '../p') }] },
    });
  });

  it('grants no folder that the old bridge ignored', () => {
    const bridge = bridgeWith();
    importLegacy(bridge, new Legacy({ codex: { workspaces: [], allowed_workspaces: ['/ignored'] } }).root);
    expect(bridge.config.codex).toMatchObject({ workspaces: [], allowed_workspaces: [] });
  });

  it("joins a home's own, whose values and comments stay", () => {
    const bridge = bridgeWith(`{
      // Mine
      "api_url": "http://127.0.0.1:2",
      "codex": { "allowed_workspaces": ["/mine", "/both"] },
      "hands": { "workspaces": [{ "name": "P", "path": "/mine" }], "protected_name_patterns": ["*.mine"] }
    }`);
    const legacy = new Legacy({
      codex: { workspaces: [{ path: '/both/', max_concurrency: 2 }, { path: '/old' }] },
      hands: { workspaces: [{ name: 'p', path: '/old' }], protected_name_patterns: ['*.old'] },
    });
    const { settings } = importLegacy(bridge, legacy.root);
    expect(settings.kept).toEqual(['api_url', 'codex.workspaces (/both)', 'hands.workspaces (/old)']);
    expect(bridge.config).toMatchObject({
      api_url: 'http://127.0.0.1:2',
      codex: { workspaces: [{ path: '/mine' }, { path: '/both', max_concurrency: 1 }, { path: '/old' }] },
      hands: { workspaces: [{ path: '/mine' }], protected_name_patterns: ['*.mine', '*.old'] },
    });
    expect(readFileSync(bridge.home.configFile, 'utf8')).toContain('// Mine');
  });

  it('does not bring back a workspace that the owner has removed since', () => {
    const [bridge, legacy] = [bridgeWith(), new Legacy({ codex: { workspaces: [{ path: '/old' }] } })];
    importLegacy(bridge, legacy.root);
    editConfig(bridge.home, [{ key: ['codex', 'workspaces'], value: [] }]);
    importLegacy(bridge, legacy.root);
    expect(bridge.config.codex.workspaces).toEqual([]);
  });
});
