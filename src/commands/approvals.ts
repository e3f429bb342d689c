import { Flags } from '@oclif/core';
import { formatRequest } from '../cli/approval.js';
import { BridgeCommand } from '../cli/command.js';
import { askAboutDraft } from '../cli/draft-question.js';
import { formatDraft, formatDraftCommands } from '../cli/draft-text.js';
import { askAbout, incoming } from '../cli/inbox.js';
import { printText } from '../cli/output.js';
import { blockerOf, type Request, waitingRequests } from '../owner/inbox/inbox.js';
import { reviewOf, waitingDraftJobs } from '../owner/jobs/draft-review.js';
import { toRow } from '../owner/jobs/jobs.js';

export default class Approvals extends BridgeCommand {
  static override summary = 'Show what waits for your approval or review, and answer it.';
  static override description = 'It asks only on a terminal. Elsewhere, and with --json, it lists.';
  static override examples = ['bridge approvals', 'bridge approvals --watch', 'bridge approvals --json'];
  static override flags = {
    watch: Flags.boolean({
      char: 'w',
      summary: 'Stay open, and ring the bell at a new request. With --json, print one line for each, and no drafts.',
    }),
  };

  async run(): Promise<object | undefined> {
    const { bridge, flags } = await this.open(Approvals);
    if (flags.json && !flags.watch) {
      const drafts = (await waitingDraftJobs(bridge)).map((job) => ({
        ...toRow(bridge, job),
        draft: reviewOf(bridge, job),
      }));
      return { approvals: (await waitingRequests(bridge)).map(toJson), drafts };
    }
    // Scripts take each line of `--watch --json` for a request, so no draft is printed there.
    for await (const next of incoming(bridge, { watch: flags.watch, drafts: !flags.json })) {
      if ('draft' in next) {
        const { draft, mustYield } = next;
        if (!process.stdin.isTTY) printText(`${formatDraft(bridge, draft)}\n\n${formatDraftCommands(bridge, draft)}\n`);
        else if ((await askAboutDraft(bridge, draft, mustYield)) === 'quit') break;
      } else if (flags.json) printText(JSON.stringify(toJson(next.request)));
      else if (!process.stdin.isTTY) printText(formatRequest(next.request));
      else if (!(await askAbout(bridge, next.request, next.behind))) break;
    }
    return undefined;
  }
}

function toJson(request: Request): object {
  const { approval, job, facts, prompt } = request;
  const { subject, created, expires } = approval;
  const { agent, caller, client, workspace } = job;
  const command = subject.kind === 'command' && { command: subject.command, flagged_as: subject.description };
  return {
    job_id: job.id,
    kind: subject.kind,
    agent,
    caller,
    client,
    workspace,
    facts,
    prompt,
    ...command,
    deny_only: blockerOf(request),
    created,
    expires,
  };
}
