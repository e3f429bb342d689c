// Whether a Hermes can run in the bridge's sandbox, which must show all the files that it needs and no others.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { attempt } from '../../../core/base/attempt.js';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import type { Home } from '../../../core/base/home.js';
import { isWithin, realPath } from '../../../core/base/paths.js';
import type { Support } from '../../../core/os/sandbox/sandbox.js';
import { shebangOf } from '../../../core/os/trust.js';

/** `folders` hold Hermes and its Python. */
export type Confinement = { support: Support; folders: string[] };

/** What the sandbox needs for this Hermes, or else a sentence on why it cannot have one. */
export async function findConfinement(home: Home, binary: string): Promise<Confinement | string> {
  const folders = foldersOf(realPath(binary));
  if (!folders) return 'Hermes is not a plain package in a virtual environment, as pipx and venv make them.';
  const { probeSandbox } = await import('../../../core/os/sandbox/probe.js');
  const probe = await probeSandbox(home);
  return probe.works ? { support: probe.support, folders } : probe.problem;
}

/** Undefined for a wrapper script, an editable install or one into the system's Python: any file may be part of those. */
function foldersOf(program: string): string[] | undefined {
  const venv = join(program, '../..');
  const settings = attempt(() => readSettingsFile(join(venv, 'pyvenv.cfg'))) ?? '';
  const pythonFolder = /^home = (\/.*)$/m.exec(settings)?.[1];
  const versions = attempt(() => readdirSync(join(venv, 'lib'))) ?? [];
  const holdsHermes = versions.some((name) => existsSync(join(venv, 'lib', name, 'site-packages/hermes_cli')));
  if (!pythonFolder || !holdsHermes || /^include-system-site-packages = true/m.test(settings)) return undefined;
  // The launcher and the environment may each reach their folder by a link, so it is needed under both names.
  const named = shebangOf(program).filter((word) => word.startsWith('/') && realPath(join(word, '../..')) === venv);
  const python = dirname(pythonFolder);
  const folders = [...new Set([venv, ...named.map((word) => join(word, '../..')), python, realPath(python)])];
  const logins = realPath(join(homedir(), '.local/share'));
  return folders.some((folder) => isWithin(folder, logins)) ? undefined : folders;
}
