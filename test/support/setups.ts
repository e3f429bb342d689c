// A bridge with one agent behind it, for tests. All that is started here ends with the test file.
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { connect, writeHome } from './bridge.js';
import { CODEX, writeCodexConfig } from './codex.js';
import { startFakeHermes } from './fake-hermes.js';
import { endSupervisors } from './processes.js';
import { scratch } from './scratch.js';

const cleanups = [];

afterAll(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

export function closeLater(cleanup) {
  cleanups.push(cleanup);
}

export async function serve(home: string, options = {}) {
  const bridge = await connect(home, options);
  closeLater(bridge.close);
  return bridge;
}

/** `hermesConfig` is the text of Hermes's config.yaml. */
export async function withFakeHermes({ config = {}, hermesConfig = '', ...fake } = {}) {
  const hermes = await startFakeHermes(fake);
  closeLater(() => hermes.stop());
  const folder = scratch({ 'hermes/.env': `API_SERVER_KEY=${hermes.key}\n`, 'hermes/config.yaml': hermesConfig });
  const envFile = join(folder, 'hermes/.env');
  const home = writeHome(folder, { api_url: hermes.url, hermes_env: envFile, ...config });
  closeLater(() => endSupervisors(home));
  return { hermes, home, envFile, bridge: await serve(home) };
}

/** `policy` is the workspace's, `codex` the section's, and `owner` holds keys of the owner's config.toml. */
export async function withCodex(modelUrl: string, { policy = {}, codex = {}, owner = {}, files = {}, env = {} } = {}) {
  const folder = scratch();
  const workspace = scratch(files);
  const fullEnv = { ...writeCodexConfig(folder, modelUrl, { config: owner }), ...env };
  const config = { codex: { binary: CODEX, workspaces: [{ path: workspace, ...policy }], ...codex } };
  const home = writeHome(folder, config);
  return { folder, workspace, config, home, env: fullEnv, bridge: await serve(home, { env: fullEnv }) };
}
