// Installs the real agents that tests and benchmarks run, into test/agents.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { installOnce, root, step } from './project.js';

const folder = join(root, 'test/agents');

export async function installAgents() {
  // A process of its own, so that pip and npm work side by side.
  const hermes = spawn(process.execPath, ['scripts/install-hermes.js'], { cwd: root, stdio: ['ignore', 2, 2] });
  installNpmAgents();
  const [status] = await once(hermes, 'exit');
  if (status !== 0) process.exit(status ?? 1);
}

export function installNpmAgents() {
  installOnce(join(folder, 'node_modules'), join(folder, 'package-lock.json'), () => {
    console.error('Installing the agents for the tests.');
    // This keeps to the lockfile too. `npm ci` refuses it, for lacking some of OpenCode's builds for other platforms.
    step('npm', ['install', '--no-save', '--no-audit', '--no-fund'], { cwd: folder });
  });
}
