// Makes one call as a process of its own. With `at`, it is killed, or waits for stdin, before its nth change on disk.
// With `only`, just the calls of that function count.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { recordAfter, recordBefore } from '../../../../src/core/workspace/changes/record.js';
import { applyUndo } from '../../../../src/core/workspace/changes/undo.js';

const { call, home, id = 'job', root, at, only, pause } = JSON.parse(process.argv[2]);

let changes = 0;
const WRITES = ['renameSync', 'unlinkSync', 'rmdirSync', 'mkdirSync', 'chmodSync', 'fsyncSync'];
for (const name of only ? [only] : WRITES) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (++changes === at) interrupt();
    return real(...args);
  };
}
syncBuiltinESMExports();

function interrupt() {
  if (!pause) return process.kill(process.pid, 'SIGKILL');
  fs.writeSync(1, '\n');
  fs.readFileSync(0);
}

const calls = {
  before: () => recordBefore(home, id, root),
  after: () => recordAfter(home, id, { names: ['.env'], paths: [] }),
  undo: () => applyUndo(home, id, 'undo'),
};

calls[call]().then(
  (result) => console.log(JSON.stringify({ result })),
  (error) => console.log(JSON.stringify({ error: error.facts })),
);
