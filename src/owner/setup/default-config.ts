import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { hermesFiles, hermesRoot } from '../../core/base/config/hermes-files.js';
import { readSettingsFile } from '../../core/base/config/settings-file.js';
import { type Change, editConfig } from '../../core/os/edit-config.js';
import { findUsableProgram } from '../../core/os/find.js';

/** Writes a config if there is none, and says whether it did. */
export function writeDefaultConfig(bridge: Bridge): boolean {
  return !existsSync(bridge.home.configFile) && editConfig(bridge.home, agentPlaces(bridge));
}

/** Settings that locate the agents by absolute path, since clients trim PATH. A setting that works is left alone. */
export function agentPlaces({ home, config }: Bridge): Change[] {
  const hermesKnown = config.hermes_env !== undefined && existsSync(dirname(hermesFiles(home, config).env));
  const hermesHome = activeHermesHome();
  const codexKnown = config.codex.binary.includes('/') && findUsableProgram(home, config.codex.binary) !== undefined;
  const codex = findUsableProgram(home, config.codex.binary) ?? findUsableProgram(home, 'codex');
  return [
    ...(!hermesKnown && existsSync(hermesHome) ? [{ key: ['hermes_env'], value: join(hermesHome, '.env') }] : []),
    ...(!codexKnown && codex ? [{ key: ['codex', 'binary'], value: codex }] : []),
  ];
}

/** After `hermes profile use NAME`, `hermes gateway run` serves that profile. */
function activeHermesHome(): string {
  const name = readSettingsFile(join(hermesRoot(), 'active_profile'))?.trim() ?? '';
  const profile = join(hermesRoot(), 'profiles', name);
  return /^[a-z0-9][\w-]*$/.test(name) && existsSync(profile) ? profile : hermesRoot();
}
