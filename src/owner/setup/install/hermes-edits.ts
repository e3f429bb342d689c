// The two changes that `install` offers to make in Hermes's own files, and their undoing.
import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { apiSetting, approvalSettings, MIN_KEY_CHARS } from '../../../core/agents/hermes/settings.js';
import { HermesSources, readHermesFile, scalarText } from '../../../core/agents/hermes/sources.js';
import type { HermesFiles } from '../../../core/base/config/hermes-files.js';
import { writeSettingsFile } from '../../../core/base/config/write-file.js';
import type { Home } from '../../../core/base/home.js';
import { whileEditingNow } from '../../../core/os/flock.js';
import { backUp } from '../backup.js';
import { fingerprint, type HermesEdit, updateInstalled } from '../installed.js';
import { HERMES_FORMATS } from './hermes-formats.js';

const APPROVAL_SECONDS = 900;

/** Also saves a key or port that Hermes got from the shell until now, so that its other clients keep working. */
export function switchOnApiServer(home: Home, files: HermesFiles, port?: number): boolean {
  const usable = (key?: string): string | undefined => (key && key.length >= MIN_KEY_CHARS ? key : undefined);
  // An empty API_SERVER_KEY in `.env` hides the one that `hermes config set` has put in `config.yaml`.
  const hiddenKey = (): string | undefined => scalarText(new HermesSources(files).expandedSetting('API_SERVER_KEY'));
  const newKey = (): string =>
    usable(hiddenKey()) ?? usable(process.env.API_SERVER_KEY?.trim()) ?? randomBytes(32).toString('hex');
  return editFile(home, { file: files.env, format: 'env', summary: "Hermes's API server" }, () => ({
    API_SERVER_ENABLED: 'true',
    API_SERVER_KEY: usable(apiSetting(files, 'key')) ? undefined : newKey(),
    API_SERVER_PORT: port?.toString() ?? (apiSetting(files, 'port') ? undefined : process.env.API_SERVER_PORT),
  }));
}

export function switchToManualApprovals(home: Home, files: HermesFiles): boolean {
  return editFile(home, { file: files.config, format: 'yaml', summary: "Hermes's manual approvals" }, () => ({
    'approvals.mode': 'manual',
    'approvals.timeout': Math.max(APPROVAL_SECONDS, approvalSettings(files).timeoutSeconds),
  }));
}

/** Returns false, leaving the file alone, if any of the edited settings has changed since the edit. */
export function undoHermesEdit(home: Home, edit: HermesEdit): boolean {
  const { get, set, remove } = HERMES_FORMATS[edit.format];
  return whileEditingNow(edit.file, () => {
    let text = readHermesFile(edit.file);
    const isAsWritten = edit.settings.every(({ name, written }) => fingerprint(get(text, name)) === written);
    if (isAsWritten) {
      for (const { name, before } of edit.settings)
        text = before === undefined ? remove(text, name) : set(text, name, before);
      backUp(home, edit.file);
      writeSettingsFile(edit.file, text);
    }
    updateInstalled(home, ({ hermesEdits }) => ({
      hermesEdits: hermesEdits.filter((other) => !isDeepStrictEqual(other, edit)),
    }));
    return isAsWritten;
  });
}

/** The undo data names settings and not lines, since Hermes rewrites its files and nearby lines hold secrets. */
function editFile(home: Home, edit: Omit<HermesEdit, 'settings'>, values: () => Record<string, unknown>): boolean {
  const { get, set } = HERMES_FORMATS[edit.format];
  return whileEditingNow(edit.file, () => {
    const text = readHermesFile(edit.file);
    const changes = Object.entries(values()).filter(([name, value]) => value && value !== get(text, name));
    if (changes.length === 0) return false;
    const edited = changes.reduce((partial, [name, value]) => set(partial, name, value), text);
    backUp(home, edit.file);
    writeSettingsFile(edit.file, edited);
    const settings = changes.map(([name]) => ({
      name,
      before: get(text, name),
      written: fingerprint(get(edited, name)),
    }));
    updateInstalled(home, ({ hermesEdits }) => ({ hermesEdits: [...hermesEdits, { ...edit, settings }] }));
    return true;
  });
}
