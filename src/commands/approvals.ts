import { Flags } from '@oclif/core';
import { formatRequest } from '../cli/approval.js';
import { BridgeCommand } from '../cli/command.js';
import { askAbout, incomingRequests } from '../cli/inbox.js';
import { printText } from '../cli/output.js';
import { blockerOf, type Request, waitingRequests } from '../owner/inbox/inbox.js';

export default class Approvals extends BridgeCommand {
  static override summary = 'Show what waits for your approval, and answer it.';
  static override description = 'It asks only on a terminal. Elsewhere, and with --json, it lists.';
  static override examples = ['bridge approvals', 'bridge approvals --watch', 'bridge approvals --json'];
  static override flags = {
    watch: Flags.boolean({
      char: 'w',
      summary: 'Stay open, and ring the bell at a new request. With --json, print one line for each.',
    }),
  };

  async run(): Promise<object | undefined> {
    const { bridge, flags } = await this.open(Approvals);
    if (flags.json && !flags.watch) return { approvals: (await waitingRequests(bridge)).map(toJson) };
    for await (const [request, behind] of incomingRequests(bridge, flags.watch)) {
      if (flags.json) printText(JSON.stringify(toJson(request)));
      else if (!process.stdin.isTTY) printText(formatRequest(request));
      else if (!(await askAbout(bridge, request, behind))) break;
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
