import { join } from 'node:path';
import type { DraftAgentJob, DraftRunner } from '../../draft-agent.js';
import { judgeCodex, observeCodex } from '../events.js';
import type { CodexJob } from '../job.js';
import { transcribeCodex } from '../transcript.js';
import { unwrapCommand } from './command.js';
import { codexFiles } from './home.js';
import type { CodexPlan } from './plan.js';
import { codexRoute } from './route.js';

export const runner: DraftRunner<CodexPlan> = {
  route: codexRoute,
  files: codexFiles,
  launch: ({ program }, { home, workspace, relay, session }) => ({
    file: program,
    args: [
      ...['exec', '--json', '--skip-git-repo-check', '-C', workspace],
      // Codex's own sandbox blocks what tests need, and cannot start inside the draft's.
      ...['--sandbox', 'danger-full-access', '-c', 'approval_policy="never"'],
      ...(session ? ['resume', session] : []),
      '-',
    ],
    // After a 401 Codex tries to renew its stand-in login, which is no business of the real issuer's.
    env: { CODEX_HOME: join(home, '.codex'), CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${relay}/oauth/token` },
    cwd: workspace,
  }),
  stopSignal: 'SIGTERM',
  transcribe: (event) =>
    transcribeCodex(event).map((entry) =>
      entry.kind === 'command' ? { ...entry, text: unwrapCommand(entry.text) } : entry,
    ),
  observe(job, event) {
    const codexJob = asCodexJob(job);
    const answer = observeCodex(codexJob, event);
    if (codexJob.sessionId) job.report.session = codexJob.sessionId;
    return answer;
  },
  judge: (job, exitCode) => judgeCodex(asCodexJob(job), exitCode),
};

/** The readers use only the report, which the two jobs share, and the session. */
function asCodexJob({ report }: DraftAgentJob): CodexJob {
  return { report, sessionId: null } as CodexJob;
}
