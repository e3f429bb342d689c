// Makes one call as a process of its own, which is killed before its nth change on disk outside a scratch folder.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { applyDraft } from '../../../../src/core/workspace/drafts/apply.js';
import { openCopy } from '../../../../src/core/workspace/drafts/copy.js';

const { call, home, at, request } = JSON.parse(process.argv[2]);

let steps = 0;
function count(module, name) {
  const real = module[name];
  module[name] = (...args) => {
    const isScratch = name !== 'renameSync' && String(args[0]).startsWith(home.state);
    const counts = name === 'spawn' ? args[1].includes('update-ref') : !isScratch;
    if (counts && ++steps === at) process.kill(process.pid, 'SIGKILL');
    return real(...args);
  };
}
for (const name of ['renameSync', 'unlinkSync', 'rmdirSync', 'chmodSync']) count(fs, name);
count(fs.promises, 'copyFile');
count(childProcess, 'spawn');
syncBuiltinESMExports();

if (call === 'apply') applyDraft(home, 'job', request);
else openCopy(home, 'draft', { ...request, canOverlay: () => true }).then(({ storeBase }) => storeBase());
