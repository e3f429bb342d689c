import { Flags } from '@oclif/core';
import { BridgeCommand } from '../cli/command.js';
import { askAboutDraft } from '../cli/draft-question.js';
import { formatCautions, formatDraft, formatDraftCommands } from '../cli/draft-text.js';
import { requiredArg } from '../cli/flags.js';
import { formatQuote } from '../cli/format.js';
import { INTERRUPTED_EXIT_CODE, startAndFollow } from '../cli/job-progress.js';
import { printNotice, printText } from '../cli/output.js';
import { formatPatch } from '../cli/patch-text.js';
import { canAsk } from '../cli/prompts.js';
import { draftAgents } from '../core/agents/drafts/agents.js';
import type { DraftJob } from '../core/agents/drafts/job.js';
import { type DraftSubmission, draftIntake } from '../core/agents/drafts/submit.js';
import type { Bridge } from '../core/base/bridge/bridge.js';
import { ownerCommand } from '../core/base/config/owner-command.js';
import { BridgeError } from '../core/base/errors.js';
import { oneLine } from '../core/base/text/terminal.js';
import { fateOf } from '../core/jobs/fate.js';
import { changesOf } from '../core/jobs/job-changes.js';
import { submitJob } from '../core/jobs/submit.js';
import { currentWorkspace } from '../owner/jobs/current-workspace.js';
import { expireDrafts } from '../owner/jobs/draft-close.js';
import { findByPrefix, shortId } from '../owner/jobs/ids.js';
import { describeJob } from '../owner/jobs/jobs.js';
import { patchOf, patchToRead } from '../owner/jobs/patch.js';

export default class Run extends BridgeCommand {
  static override summary = 'Have an agent work in a sandboxed copy of this workspace, then review the diff.';
  static override description =
    'Without a terminal, or with --json, it asks nothing and leaves the draft waiting. Ctrl-C cancels the job, which keeps what it wrote. Exits 1 unless the job completes, and 130 after Ctrl-C.';
  static override examples = [
    'bridge run "Fix the failing test"',
    'bridge run --agent hermes --read "How does sign-in work?"',
    'bridge run --follow-up 4f2a "Also update the README"',
  ];
  static override args = { prompt: requiredArg('The whole task, in quotes.') };
  static override flags = {
    agent: Flags.string({ helpValue: 'NAME', summary: 'One that `bridge agents add` chose. Default: the first.' }),
    model: Flags.string({ helpValue: 'NAME', summary: "Default: the one in the agent's own settings." }),
    effort: Flags.string({ helpValue: 'LEVEL', summary: 'Reasoning effort, such as low or high.' }),
    read: Flags.boolean({ summary: 'Only get an answer, and throw the copy away.' }),
    'follow-up': Flags.string({ helpValue: 'ID', summary: "Continue this job's conversation, in its copy." }),
  };

  async run(): Promise<object> {
    const { bridge, args, flags } = await this.open(Run);
    const { agent = null, model = null, effort = null, read } = flags;
    const followUp = flags['follow-up'] === undefined ? null : findByPrefix(bridge, flags['follow-up']).id;
    const workspace = followUp === null ? currentWorkspace(bridge, process.cwd(), { writes: !read }) : null;
    checkChosen(bridge, agent);
    // An owner who uses only this command has no server that would free old copies.
    await expireDrafts(bridge);
    const asked = { prompt: args.prompt, agent, model, effort, workspace, followUp, title: null };
    const { job, interrupted } = await startAndFollow(bridge, () =>
      start(bridge, { ...asked, mode: read ? 'read' : 'draft', caller: 'owner', requestId: null }),
    );
    if (job.state !== 'completed') {
      printNotice(oneLine(job.outcome?.cause ?? `The job is ${job.state}.`));
      process.exitCode = 1;
    }
    if (interrupted) process.exitCode = INTERRUPTED_EXIT_CODE;

    const details = await describeJob(bridge, job);
    if (flags.json) return { ...details, patch: details.changes && (await patchOf(bridge, job)) };
    if (details.answer) printText(read ? details.answer : `Answer:\n${formatQuote(details.answer)}`);
    await review(bridge, job, interrupted);
    return details;
  }
}

/** The policy checks this too, but words its refusal for a client. */
function checkChosen({ home, config }: Bridge, agent: string | null): void {
  const chosen = config.jobs.agents;
  if (agent === null ? chosen.length > 0 : chosen.includes(agent)) return;
  const known = Object.keys(draftAgents()).sort();
  const add = (name: string): string => `Run \`${ownerCommand(home, 'agents', 'add', name)}\``;
  if (agent !== null && known.includes(agent)) {
    throw new BridgeError('not_configured', `You have not chosen ${agent} for drafts.`, `${add(agent)}.`);
  }
  const message = agent === null ? 'No agent is chosen for drafts.' : `There is no agent named ${agent}.`;
  const action = chosen.length > 0 ? `Use ${chosen.join(' or ')}.` : `${add('NAME')} with one of ${known.join(', ')}.`;
  throw new BridgeError('not_configured', message, action);
}

async function start(bridge: Bridge, submission: DraftSubmission): Promise<DraftJob> {
  const { job } = await submitJob(bridge, draftIntake, submission);
  printNotice(oneLine(`${shortId(job.id)}: ${job.spec.agent}, in a copy of ${job.workspace}. Ctrl-C cancels it.`));
  return job;
}

async function review(bridge: Bridge, job: DraftJob, interrupted: boolean): Promise<void> {
  const fate = fateOf(bridge, job);
  if (!fate?.waits || !changesOf(bridge, job)) {
    for (const line of [...(fate ? [fate.message] : []), ...formatCautions(bridge, job)]) printNotice(`\n${line}`);
  } else if (interrupted) {
    printNotice(`What it wrote so far waits as a draft.\n${formatDraftCommands(bridge, job)}`);
  } else if (!canAsk()) {
    process.stdout.write(`\n${formatPatch(patchToRead(bridge, job))}\n`);
    printText(`${formatDraft(bridge, job)}\n\n${formatDraftCommands(bridge, job)}`);
  } else if ((await askAboutDraft(bridge, job)) === 'quit') {
    printNotice(`\nLeft waiting.\n${formatDraftCommands(bridge, job)}`);
    process.exitCode = INTERRUPTED_EXIT_CODE;
  }
}
