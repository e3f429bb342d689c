import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../../support/cli.js';
import { writeDraftHome } from '../../support/drafts.js';
import { endSupervisors } from '../../support/processes.js';
import { scratch } from '../../support/scratch.js';
import { startScriptedModel } from '../../support/scripted-model.js';
import { closeLater } from '../../support/setups.js';

/** An owner with the real Codex. `cli` runs a command in the workspace, and `read` reads a file there. */
export async function withDrafts(options = {}) {
  const model = await startScriptedModel();
  closeLater(model.close);
  const owner = writeDraftHome(scratch(), model.url, options);
  const { home, env, workspace } = owner;
  closeLater(() => endSupervisors(home));
  return {
    ...owner,
    model,
    cli: (...args) => runCli([...args, '--home', home], { env, cwd: workspace }),
    read: (name) => readFileSync(join(workspace, name), 'utf8'),
  };
}

/** A command that asks the sandbox's proxy for hosts that are not allowed, and so are never looked up. */
export function askProxyFor(hosts) {
  const get = "require('http').get({ host, port, path: 'http://' + name }, (reply) => reply.resume())";
  const script = `const { hostname: host, port } = new URL(process.env.HTTP_PROXY); for (const name of process.argv.slice(1)) ${get}`;
  return `node -e "${script}" ${hosts.join(' ')}`;
}
