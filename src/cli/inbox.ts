// `bridge approvals` on a terminal: one question for each request or draft that waits.
import type { Bridge } from '../core/base/bridge/bridge.js';
import { BridgeError } from '../core/base/errors.js';
import { oneLine } from '../core/base/text/terminal.js';
import { type Decision, pendingApproval, pendingApprovals } from '../core/jobs/approvals.js';
import { Listener } from '../core/jobs/bell.js';
import type { Job } from '../core/jobs/job.js';
import { awaitJob, waitUpTo } from '../core/jobs/waiting.js';
import { answerRequest, blockerOf, type Request, waitingRequests } from '../owner/inbox/inbox.js';
import { waitingDraftJobs } from '../owner/jobs/draft-review.js';
import { shortId } from '../owner/jobs/ids.js';
import { formatRequest, formatState } from './approval.js';
import { askLine, discardTypedAhead } from './ask.js';
import { printNotice } from './output.js';

type Answer = Decision | 'skipped' | 'gone' | 'quit';

const ANSWERS = new Map<string, Answer>([
  ['approve', 'approved'],
  ['deny', 'denied'],
  ['', 'skipped'],
]);

const LOOK_AGAIN_MS = 1000;

/** `behind` counts what waits after a request. `mustYield` says whether a request has arrived since a draft came up. */
type Incoming = { request: Request; behind: number } | { draft: Job; mustYield: () => boolean };

/**
 * Yields once each thing that waits. Requests come before drafts, since they expire within minutes, and a draft that
 * yields to one comes up again. With `watch`, it waits for more forever.
 */
export async function* incoming(
  bridge: Bridge,
  { watch, drafts }: { watch: boolean; drafts: boolean },
): AsyncGenerator<Incoming> {
  const listener = new Listener(bridge.home);
  let lastId = 0;
  let idle = false;
  const shown = new Set<string>();
  try {
    for (;;) {
      const [request, ...behind] = (await waitingRequests(bridge)).filter(({ approval }) => approval.id > lastId);
      const unseen = drafts ? (await waitingDraftJobs(bridge)).filter(({ id }) => !shown.has(id)) : [];
      const [draft] = unseen;
      if (idle && (request || draft)) {
        if (process.stderr.isTTY) process.stderr.write('\x07');
        idle = false;
      }
      if (request) {
        lastId = request.approval.id;
        yield { request, behind: behind.length + unseen.length };
      } else if (draft) {
        shown.add(draft.id);
        const mustYield = (): boolean =>
          pendingApprovals(bridge).some(({ id }) => id > lastId) && shown.delete(draft.id);
        yield { draft, mustYield };
      } else if (watch) {
        if (!idle) printNotice('Watching for requests. Press Ctrl-C to leave.');
        idle = true;
        await listener.pause(LOOK_AGAIN_MS);
      } else {
        if (lastId === 0 && shown.size === 0) printNotice('Nothing is waiting for approval.');
        return;
      }
    }
  } finally {
    listener.close();
  }
}

/** Shows a request, and carries out the answer. Returns false if the owner wants to leave. */
export async function askAbout(bridge: Bridge, request: Request, behind: number): Promise<boolean> {
  await discardTypedAhead();
  printNotice(`\n${formatRequest(request)}${behind > 0 ? `\n${behind} more waiting after this one.` : ''}`);
  const answer = await readAnswer(bridge, request);
  if (answer === 'gone') printNotice('\nThat request has expired, or was answered elsewhere.');
  else if (answer === 'skipped') printNotice('Left waiting.');
  else if (answer !== 'quit') await carryOut(bridge, request, answer);
  return answer !== 'quit';
}

async function readAnswer(bridge: Bridge, request: Request): Promise<Answer> {
  const { job, approval } = request;
  const over = new AbortController();
  const isGone = (): boolean => pendingApproval(bridge, job.id)?.id !== approval.id;
  const watching = awaitJob(bridge, job, waitUpTo(Number.POSITIVE_INFINITY, over.signal), isGone).finally(() =>
    over.abort(),
  );
  const question = `Type ${blockerOf(request) ? 'deny' : 'approve or deny'}, or press Enter to skip: `;
  try {
    for (;;) {
      const typed = await askLine(question, over.signal);
      if (typed === undefined) return over.signal.aborted ? 'gone' : 'quit';
      const answer = ANSWERS.get(typed.trim().toLowerCase());
      if (answer) return answer;
    }
  } finally {
    over.abort();
    await watching;
  }
}

/** Prints a refusal instead of throwing it, so that the owner can go on to the other waiting requests. */
async function carryOut(bridge: Bridge, request: Request, decision: Decision): Promise<void> {
  try {
    const job = await answerRequest(bridge, request, decision);
    const { id, outcome } = job;
    const cause = outcome?.neverRan ? ` ${outcome.cause}` : '';
    printNotice(
      oneLine(`${decision === 'approved' ? 'Approved' : 'Denied'}. ${shortId(id)} is ${formatState(job)}.${cause}`),
    );
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    printNotice(oneLine(`${error.message} ${error.action}`));
    process.exitCode = error.exitCode;
  }
}
