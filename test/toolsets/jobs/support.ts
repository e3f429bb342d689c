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
