import { homedir } from 'node:os';
import { join } from 'node:path';
import { basicEnvironment } from '../../os/environment.js';
import type { Agent } from '../agent.js';
import { codexAuditWords } from './audit-words.js';

export const codex: Agent = {
  title: 'Codex',
  supervisor: () => import('./driver.js'),
  owner: () => import('./owner.js'),
  checks: async (bridge) => (await import('./checks.js')).codexChecks(bridge),
  program: ({ codex }) => ({
    name: codex.binary,
    env: basicEnvironment(['CODEX_HOME']),
    note: `workspaces: ${(codex.workspaces ?? codex.allowed_workspaces).length}`,
  }),
  privatePaths: () => [join(homedir(), '.codex'), process.env.CODEX_HOME],
  auditWords: codexAuditWords,
  couldWrite: (mode) => mode === 'workspace-write',
};
