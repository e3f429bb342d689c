import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { hermesFiles } from '../../core/base/config/hermes-files.js';
import { findUsableProgram } from '../../core/os/find.js';
import { formatLaunchLine, launchLine } from '../../core/os/launch-line.js';
import { agentPrograms } from '../../toolsets/agents.js';
import { workingCommand } from './command-link.js';

/** What a person who starts `serve` by hand needs to know. It starts no program and contacts nothing. */
export function greeting(bridge: Bridge, toolCount: number): string {
  const { home, config } = bridge;
  const hermes = hermesFiles(home, config);
  const hasHermes = Object.values(hermes).some((file) => existsSync(file));
  const programs = agentPrograms(config).map(({ title, name, note }) => {
    const path = findUsableProgram(home, name);
    return `  ${title.padEnd(11)} ${path ? [path, note].filter(Boolean).join(', ') : 'not found'}`;
  });
  return [
    `bridge is serving ${toolCount} MCP tools on stdio. Ctrl-C stops it; running jobs go on.`,
    '',
    `  Config      ${home.configFile}`,
    `  Hermes      ${hasHermes ? `settings in ${dirname(hermes.env)}` : 'not found'}`,
    ...programs,
    `  Hands       ${config.hands.enabled ? `workspaces: ${config.hands.workspaces.length}` : 'off'}`,
    '',
    'Next, press Ctrl-C and run the guided set-up, which chooses workspaces and connects your clients:',
    `  ${workingCommand(home, 'install')}`,
    '',
    'A client starts the bridge by itself. To add it by hand, give it this command:',
    `  ${formatLaunchLine(launchLine(home, 'serve'))}`,
  ].join('\n');
}
