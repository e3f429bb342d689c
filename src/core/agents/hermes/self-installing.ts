// From about 0.21.5, Hermes's installer keeps its Python and packages in the Hermes home (pm/environments.py).
// Started in another home, such a Hermes installs them again there, and then rewrites the checkout's launcher to
// use that copy. A private home is deleted afterwards, which would break the owner's `hermes`.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../../base/attempt.js';
import { readSettingsFile } from '../../base/config/settings-file.js';
import { BridgeError } from '../../base/errors.js';
import { realPath } from '../../base/paths.js';

/** With this, Hermes neither installs packages nor rewrites its launcher when it starts, however it was installed. */
export const NO_SELF_INSTALL = { HERMES_DISABLE_LAZY_INSTALLS: '1' };

const LAUNCHER_FOLDER = '/.hermes/bin';
const MAX_WRAPPERS = 4;

/** Under NO_SELF_INSTALL such a Hermes would only fail for lack of its packages, so this says why beforehand. */
export function refuseSelfInstalling(program: string): void {
  const checkout = managedCheckout(program, MAX_WRAPPERS);
  if (!checkout) return;
  const message = `The Hermes in ${checkout} keeps its packages in its own home, so it cannot run in a private one.`;
  const action =
    "Add a second Hermes with `python3 -m venv ~/hermes-venv && ~/hermes-venv/bin/pip install 'hermes-agent[mcp]' aiohttp`, then run `bridge config set worker.hermes_binary ~/hermes-venv/bin/hermes`.";
  throw new BridgeError('unavailable', message, action);
}

/** The installer's launcher is CHECKOUT/.hermes/bin/hermes. The one on PATH is a link to it, or a script that runs it. */
function managedCheckout(program: string, wrappersLeft: number): string | undefined {
  const file = realPath(program);
  const checkout = join(file, '../../..');
  if (dirname(file).endsWith(LAUNCHER_FOLDER) && existsSync(join(checkout, 'pm'))) return checkout;
  const script = attempt(() => readSettingsFile(file)) ?? '';
  const inner = /^\s*exec (?:'(\/[^']+)'|"(\/[^"]+)"|(\/\S+))/m.exec(script)?.slice(1).find(Boolean);
  return inner && wrappersLeft > 0 ? managedCheckout(inner, wrappersLeft - 1) : undefined;
}
