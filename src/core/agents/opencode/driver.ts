import { childDriver } from '../../jobs/child/driver.js';
import type { Command } from '../../jobs/launch.js';
import type { Driver } from '../../jobs/supervision.js';
import { inheritedEnvironment } from '../../os/environment.js';
import { observeOpenCode } from './events.js';
import type { OpenCodeJob } from './job.js';
import { isInWrongSession, judgeOpenCode } from './judge.js';

export const driver: Driver<OpenCodeJob> = childDriver({
  launch(job) {
    const workFolder = String(job.workspace);
    return {
      workFolder,
      access: { sandbox: 'none', variables: inheritedEnvironment(), writes: [workFolder] },
      command: () => openCodeCommand(job),
    };
  },
  // On SIGINT, version 2 may mark the session as ended. If it does not, `jobDatabase` keeps the session from resuming.
  stopSignal: 'SIGINT',
  stderrKind: 'stderr',
  observe: observeOpenCode,
  mustEnd: (job) => Boolean(job.report.askedPermission) || isInWrongSession(job),
  judge: judgeOpenCode,
});

function openCodeCommand({ id, spec }: OpenCodeJob): Command {
  const args = [
    'run',
    // Without this flag, version 2 hands the job to a shared background service, where a cancel cannot stop it.
    ...(spec.major === 2 ? ['--standalone'] : []),
    '--format',
    'json',
    '--model',
    spec.model,
    // Without a title, OpenCode spends a model request on making one up.
    ...(spec.resumesJob ? [] : ['--title', `bridge ${id}`]),
    ...(spec.nativeSession ? ['--session', spec.nativeSession] : []),
  ];
  const env = {
    ...(spec.database && { OPENCODE_DB: spec.database }),
    ...(spec.ignoreProjectConfig && { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }),
  };
  return { file: spec.binary, args, env };
}
