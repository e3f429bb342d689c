// Answers an ask by running the owner's own command. The prompt is passed in a file, and stdout is the reply.
import { rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { PROMPT_FILE } from '../../core/base/config/sections/ask.js';
import type { ChildAgent } from '../../core/jobs/child/agent.js';
import { childDriver } from '../../core/jobs/child/driver.js';
import type { Ending } from '../../core/jobs/job.js';
import { endAgent } from '../../core/jobs/launch.js';
import type { Driver } from '../../core/jobs/supervision.js';
import { readText, replaceText } from '../../core/jobs/texts.js';
import { spoolFile } from '../../core/jobs/work-files.js';
import { inheritedEnvironment } from '../../core/os/environment.js';
import type { CommandAsk } from './job.js';

const UNSEEN: Ending = {
  state: 'unknown',
  actor: 'worker_recovery',
  reason: 'worker_ended_without_terminal_record',
  cause: 'The command lost its supervisor, so nobody saw how it ended.',
};

export const driver: Driver<CommandAsk> = {
  async drive(run) {
    const { runtime, job } = run;
    const promptFile = spoolFile(runtime.home, job.id, 'prompt');
    if (job.state === 'queued' && job.report.launched) {
      // A lost supervisor launched the command, which had its prompt file from the start and may have acted on it.
      await endAgent(job, null, 'SIGKILL');
      return UNSEEN;
    }
    if (job.state === 'queued') writeFileSync(promptFile, readText(runtime, job.id, 'prompt'), { mode: 0o600 });
    job.report.launched = true;
    run.save();
    try {
      const ending = await childDriver(commandAgent(promptFile)).drive(run);
      replaceText(runtime, job.id, 'answer', readText(runtime, job.id, 'log').trim());
      return ending;
    } finally {
      rmSync(promptFile, { force: true });
    }
  },
};

function commandAgent(promptFile: string): ChildAgent<CommandAsk> {
  return {
    launch({ spec }) {
      const [file, ...words] = spec.argv;
      const args = words.map((word) => word.replaceAll(PROMPT_FILE, () => promptFile));
      return {
        workFolder: homedir(),
        access: { sandbox: 'none', variables: inheritedEnvironment(), writes: [] },
        command: () => ({ file, args }),
      };
    },
    stopSignal: 'SIGTERM',
    stderrKind: 'stderr',
    observe: () => undefined,
    judge(_job, exitCode) {
      if (exitCode === null) return UNSEEN;
      const observed = { actor: 'worker', reason: 'process_exit_observed' };
      if (exitCode === 0) return { state: 'completed', ...observed };
      return { state: 'failed', ...observed, cause: `The command exited with code ${exitCode}.` };
    },
  };
}
