import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BridgeError } from '../../base/errors.js';
import { INSTALL_ROOT } from '../../base/installation.js';
import { BARE_PATH, basicEnvironment, type Environment, proxyVariables } from '../environment.js';
import type { Launch } from '../start.js';
import { limitsCommand, scopeCommand, scopeVariables } from './caps.js';
import { mountArguments } from './mounts.js';
import { isSandboxRunning } from './processes.js';
import { forwarderTarget, type Plan, PROXY, runFolder, type Sandbox } from './sandbox.js';
import { seccompFilter } from './seccomp.js';
import { ownerName } from './system.js';

/** `env` adds to the sandbox's variables. A `file` without a slash is looked up on the job's PATH. */
export type Program = { file: string; args: string[]; env?: Environment };

/** There is no --die-with-parent here: a job must outlive a lost supervisor, unless its sandbox is `tied`. */
const ISOLATION = [
  ...['--unshare-user', '--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
  ...['--cap-drop', 'ALL', '--new-session'],
];

/** bubblewrap takes its filter as an open file. With this fixed line, a launch needs no more than the three streams. */
const OPEN_FILES = 'exec 3<"$0/filter" 4<"$0/arguments" && exec "$@"';

/** Even `npm test` looks for a newer npm. The owner would be told to allow a host that the work never needed. */
const NO_UPDATE_CHECKS = { npm_config_update_notifier: 'false', PIP_DISABLE_PIP_VERSION_CHECK: '1' };

const LANGUAGE = /^(TERM|TZ|LANG|LANGUAGE|LC_[A-Z]+)$/;

/**
 * Prepares the sandbox's folder, and returns the process that runs `program` inside. That process passes on the three
 * streams and the exit code. What the program started may outlive it, so always finish with `endSandbox`.
 */
export function sandboxLaunch(sandbox: Sandbox, program: Program): Launch {
  // A job that still runs could plant a link after the mounts were checked.
  if (isSandboxRunning(sandbox)) {
    throw new BridgeError('conflict', 'An earlier job still runs in this sandbox.', 'Wait for it, or cancel it.');
  }
  const options = [...ISOLATION, ...mountArguments(sandbox), '--chdir', sandbox.cwd];
  if (sandbox.tied) options.push('--die-with-parent');
  if (options.some((option) => option.includes('\0'))) {
    throw new BridgeError('invalid_argument', 'A path of the sandbox holds a NUL character.', 'Correct that path.');
  }
  const plan: Plan = {
    file: program.file,
    args: program.args,
    env: { ...defaultVariables(sandbox), ...sandbox.variables, ...program.env },
    ports: { ...sandbox.ports, [PROXY.name]: PROXY.port },
    entrance: sandbox.entrance,
    held: sandbox.held,
  };
  const write = (folder: string, name: string, content: string | Buffer): void =>
    writeFileSync(join(folder, name), content, { mode: 0o600 });
  write(sandbox.folder, 'arguments', `${options.join('\0')}\0`);
  write(sandbox.folder, 'filter', seccompFilter(process.arch));
  write(runFolder(sandbox), 'plan.json', JSON.stringify(plan));
  write(runFolder(sandbox), 'forwarder.cjs', readFileSync(join(INSTALL_ROOT, 'dist/forwarder.cjs')));

  const command = [
    ...scopeCommand(sandbox),
    ...[sandbox.support.bwrap, '--seccomp', '3', '--args', '4', '--'],
    ...limitsCommand(sandbox),
    ...[process.execPath, forwarderTarget(sandbox)],
  ];
  // The job can read the variables of bubblewrap itself, in /proc/1/environ.
  return {
    file: '/bin/sh',
    args: ['-c', OPEN_FILES, sandbox.folder, ...command],
    env: scopeVariables(sandbox),
    cwd: '/',
  };
}

function defaultVariables({ home, cwd }: Sandbox): Environment {
  const [user, proxy, direct] = [ownerName(), `http://127.0.0.1:${PROXY.port}`, 'localhost,127.0.0.1,::1'];
  return {
    LANG: 'C.UTF-8',
    ...Object.fromEntries(Object.entries(basicEnvironment()).filter(([name]) => LANGUAGE.test(name))),
    ...{ PATH: BARE_PATH, HOME: home, PWD: cwd, USER: user, LOGNAME: user },
    ...proxyVariables(proxy, direct),
    ...{ YARN_HTTP_PROXY: proxy, YARN_HTTPS_PROXY: proxy },
    ...NO_UPDATE_CHECKS,
  };
}
