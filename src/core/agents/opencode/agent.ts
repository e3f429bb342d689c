import { homedir } from 'node:os';
import { join } from 'node:path';
import { inheritedEnvironment } from '../../os/environment.js';
import type { Agent } from '../agent.js';
import { openCodeAuditWords } from './audit-words.js';

export const opencode: Agent = {
  title: 'OpenCode',
  supervisor: () => import('./driver.js'),
  owner: () => import('./owner.js'),
  checks: async (bridge) => (await import('./checks.js')).opencodeChecks(bridge),
  program: ({ opencode: { binary } }) => ({
    name: binary ?? 'opencode',
    env: inheritedEnvironment(),
    saveAs: binary ? undefined : ['opencode', 'binary'],
  }),
  folders: ({ opencode: { execution } }) => ({
    key: 'opencode.execution.allowed_workspaces',
    folders: execution.allowed_workspaces,
    writes: true,
    enabled: execution.enabled,
    noSubfolders: true,
    needsOne: true,
  }),
  privatePaths() {
    const { XDG_CONFIG_HOME, XDG_DATA_HOME } = process.env;
    const parents = [join(homedir(), '.config'), join(homedir(), '.local/share'), XDG_CONFIG_HOME, XDG_DATA_HOME];
    return parents.map((parent) => parent && join(parent, 'opencode'));
  },
  auditWords: openCodeAuditWords,
  couldWrite: () => true,
};
