import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** Where the user's programs keep their settings. */
export function userConfigFolder(...parts: string[]): string {
  const chosen = process.env.XDG_CONFIG_HOME ?? '';
  return join(isAbsolute(chosen) ? chosen : join(homedir(), '.config'), ...parts);
}
