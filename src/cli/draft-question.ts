// Shows a draft on the terminal, asks what to do with it, and does that.
import type { Bridge } from '../core/base/bridge/bridge.js';
import { BridgeError } from '../core/base/errors.js';
import { oneLine } from '../core/base/text/terminal.js';
import { fateOf } from '../core/jobs/fate.js';
import type { Job } from '../core/jobs/job.js';
import { applyJob } from '../owner/jobs/draft-apply.js';
import { discardJob } from '../owner/jobs/draft-close.js';
import { patchToRead } from '../owner/jobs/patch.js';
import { askLine, discardTypedAhead } from './ask.js';
import { formatApplied, formatDraft, formatDraftCommands } from './draft-text.js';
import { printNotice } from './output.js';
import { formatPatch } from './patch-text.js';

/** `refused` has been printed, and has set the exit code. `interrupted` means that the question was withdrawn. */
export type DraftAnswer = 'applied' | 'discarded' | 'skipped' | 'quit' | 'refused' | 'interrupted';

const LOOK_AGAIN_MS = 500;

/** The diff comes first, so that a long one cannot push the notes off the screen. All of it goes to stderr. */
function showDraft(bridge: Bridge, job: Job): void {
  process.stderr.write(`\n${formatPatch(patchToRead(bridge, job))}\n`);
  printNotice(`${formatDraft(bridge, job)}\n`);
}

/** Needs a terminal. The question is withdrawn if the draft is closed elsewhere, or once `mustYield` returns true. */
export async function askAboutDraft(bridge: Bridge, job: Job, mustYield?: () => boolean): Promise<DraftAnswer> {
  await discardTypedAhead();
  showDraft(bridge, job);
  const isGone = (): boolean => !fateOf(bridge, job)?.open;
  const word = await readWord(() => isGone() || Boolean(mustYield?.()));
  if (word === 'apply' || word === 'discard') return carryOut(bridge, job, word);
  if (word === 'skipped') printNotice(`Left waiting.\n${formatDraftCommands(bridge, job)}`);
  if (word === 'interrupted') printNotice(isGone() ? `\n${fateOf(bridge, job)?.message}` : '\nLeft waiting for now.');
  return word;
}

async function readWord(isOver: () => boolean): Promise<'apply' | 'discard' | 'skipped' | 'quit' | 'interrupted'> {
  const over = new AbortController();
  const timer = setInterval(() => isOver() && over.abort(), LOOK_AGAIN_MS);
  try {
    for (;;) {
      const typed = await askLine('Type apply or discard, or press Enter to skip: ', over.signal);
      if (typed === undefined) return over.signal.aborted ? 'interrupted' : 'quit';
      const word = typed.trim().toLowerCase();
      if (word === 'apply' || word === 'discard') return word;
      if (word === '' || word === 'skip') return 'skipped';
      printNotice('Please type the whole word, so that a stray key cannot decide.');
    }
  } finally {
    clearInterval(timer);
  }
}

/** Prints a refusal instead of throwing it, so that the owner can go on to whatever else waits. */
async function carryOut(bridge: Bridge, job: Job, word: 'apply' | 'discard'): Promise<DraftAnswer> {
  try {
    if (word === 'apply') printNotice(formatApplied(bridge, job, await applyJob(bridge, job, {})));
    else printNotice((await discardJob(bridge, job, { asShown: true })).message);
    return word === 'apply' ? 'applied' : 'discarded';
  } catch (error) {
    if (!(error instanceof BridgeError)) throw error;
    printNotice(`${oneLine(`${error.message} ${error.action}`)}\n${formatDraftCommands(bridge, job)}`);
    process.exitCode = error.exitCode;
    return 'refused';
  }
}
