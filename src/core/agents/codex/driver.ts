import { childDriver } from '../../jobs/child/driver.js';
import type { Driver } from '../../jobs/supervision.js';
import { codexLaunch } from './command.js';
import { judgeCodex, observeCodex } from './events.js';
import type { CodexJob } from './job.js';
import { clearPlaceholders, freeNames } from './placeholders.js';

const child = childDriver<CodexJob>({
  launch: (job) => codexLaunch(job, String(job.workspace)),
  stopSignal: 'SIGTERM',
  stderrKind: 'log',
  observe: observeCodex,
  judge: judgeCodex,
});

export const driver: Driver<CodexJob> = {
  async drive(run) {
    const { runtime, job } = run;
    if (job.state === 'queued' && job.spec.mode === 'workspace-write') {
      // Stored before Codex starts, so that a supervisor that takes over can clear the placeholders too.
      job.report.freeNames ??= freeNames(runtime, job);
      run.save();
    }
    const ending = await child.drive(run);
    clearPlaceholders(runtime, job);
    return ending;
  },
};
