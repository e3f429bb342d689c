import { childDriver } from '../../jobs/child/driver.js';
import type { Driver } from '../../jobs/supervision.js';
import { inheritedEnvironment } from '../../os/environment.js';
import type { Launch } from '../../os/start.js';
import { observeOpenCode } from './events.js';
import type { OpenCodeJob } from './job.js';
import { isInWrongSession, judgeOpenCode } from './judge.js';

export const driver: Driver<OpenCodeJob> = childDriver({
  launch: openCodeCommand,
  // Only after this signal may version 2 mark the session as ended. `jobDatabase` is the guard that always holds.
  stopSignal: 'SIGINT',
  stderrKind: 'stderr',
  observe: observeOpenCode,
  mustEnd: (job) => Boolean(job.report.askedPermission) || isInWrongSession(job),
  judge: judgeOpenCode,
});

function openCodeCommand({ id, spec, workspace }: OpenCodeJob, tempFolder: string): Launch {
  const cwd = String(workspace);
  const args = [
    'run',
    // Without it, version 2 hands the job to a shared service, which no cancel reaches.
    ...(spec.major === 2 ? ['--standalone'] : []),
    '--format',
    'json',
    '--model',
    spec.model,
    // A title saves the model request that would think of one.
    ...(spec.resumesJob ? [] : ['--title', `bridge ${id}`]),
    ...(spec.nativeSession ? ['--session', spec.nativeSession] : []),
  ];
  const env = {
    ...inheritedEnvironment(),
    TMPDIR: tempFolder,
    // OpenCode trusts this over its real working directory.
    PWD: cwd,
    ...(spec.database && { OPENCODE_DB: spec.database }),
    ...(spec.ignoreProjectConfig && { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }),
  };
  return { file: spec.binary, args, env, cwd };
}
