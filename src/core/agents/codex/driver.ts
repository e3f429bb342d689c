import { childDriver } from '../../jobs/child/driver.js';
import type { Driver } from '../../jobs/supervision.js';
import { codexCommand } from './command.js';
import { judgeCodex, observeCodex } from './events.js';
import type { CodexJob } from './job.js';
import { clearPlaceholders, freeNames } from './placeholders.js';

const child = childDriver({
  launch: codexCommand,
  stopSignal: 'SIGTERM',
  stderrKind: 'log',
  observe: observeCodex,
  judge: judgeCodex,
});

export const driver: Driver<CodexJob> = {
  async drive(run) {
    const { runtime, job } = run;
    if (job.state === 'queued' && job.spec.mode === 'workspace-write') {
      // Stored first, for a supervisor that takes over.
      job.report.freeNames ??= freeNames(runtime, job);
      run.save();
    }
    const ending = await child.drive(run);
    clearPlaceholders(runtime, job);
    return ending;
  },
};
