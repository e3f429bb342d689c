import { BridgeError } from '../../base/errors.js';
import type { LaunchLine } from '../launch-line.js';

export type UnitSettings = { description: string; launch: LaunchLine; environmentFile: string };

/** The text of a systemd user unit that keeps a launch line running. */
export function formatUnit({ description, launch, environmentFile }: UnitSettings): string {
  return [
    '[Unit]',
    `Description=${literal(description)}`,
    'StartLimitIntervalSec=0',
    '',
    '[Service]',
    'Type=simple',
    `ExecStart=${commandLine(launch)}`,
    ...Object.entries(launch.env).map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`),
    // This path is read as a pattern, and takes no quotes.
    `EnvironmentFile=-${literal(environmentFile.replace(/[\\*?[]/g, '\\$&'))}`,
    'Restart=always',
    'RestartSec=5',
    '# Jobs run under supervisors of their own, which must outlive a stop or restart.',
    'KillMode=process',
    '# A job that runs out of memory must not take the service with it.',
    'OOMPolicy=continue',
    'NoNewPrivileges=true',
    '',
    '[Install]',
    'WantedBy=default.target',
    '',
  ].join('\n');
}

/** systemd refuses a program whose path holds a quote or a backslash, however it is escaped. `env` can start one. */
function commandLine({ command, args }: LaunchLine): string {
  const needsEnv = /["'\\]/.test(command);
  if (needsEnv && command.includes('=')) {
    const message = `systemd cannot start ${command}, since its path has both an equals sign and a quote or backslash.`;
    throw new BridgeError('invalid_argument', message, 'Use a Node in another folder.');
  }
  const [program, ...rest] = needsEnv ? ['/usr/bin/env', command, ...args] : [command, ...args];
  // The colon switches off the expansion of $NAME.
  return [`:${program}`, ...rest].map(quote).join(' ');
}

function quote(word: string): string {
  return `"${literal(word).replace(/["\\]/g, '\\$&')}"`;
}

function literal(text: string): string {
  if (!/\p{Cc}/u.test(text)) return text.replaceAll('%', '%%');
  const message = `A systemd unit cannot hold ${JSON.stringify(text)}, which has a control character.`;
  throw new BridgeError('invalid_argument', message, 'Use a path without one.');
}
