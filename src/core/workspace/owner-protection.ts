import type { Bridge } from '../base/bridge/bridge.js';
import { hermesFiles } from '../base/config/hermes-files.js';
import { configuredPath } from '../base/config/load.js';
import { buildProtection, type Protection } from './protection.js';

/**
 * What is protected now. Ask again for each call, since settings and symlinks change. At approval, pass what the job was
 * submitted with, since the approver's process may not know the server's CODEX_HOME or HERMES_HOME.
 */
export function protectionOf(bridge: Bridge, submitted?: Protection): Protection {
  const { home, config } = bridge;
  const now = buildProtection(home, Object.values(hermesFiles(home, config)), configuredProtection(bridge));
  return { ...now, paths: [...new Set([...now.paths, ...(submitted?.paths ?? [])])] };
}

/** What the config adds to the built-in rules: the owner's choices, and the files that hold the bridge's secrets. */
export function configuredProtection({ home, config }: Bridge): Protection {
  const { hands, auth, http, claude, worker, gateway } = config;
  const keyFiles = [
    auth.token_file,
    auth.preset_client.secret_file,
    http.tls_key,
    claude.api_key_file,
    worker.api_key_file,
    gateway.broker.key_file,
    gateway.client.ssh.identity_file,
  ];
  return {
    names: hands.protected_name_patterns,
    paths: [...hands.protected_paths, ...keyFiles].flatMap((path) => (path ? configuredPath(home, path) : [])),
    exemptNames: hands.exempt_names,
  };
}
