// How a reply leads the owner to a decision: by a link where their page can take it, and otherwise by a command.
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { decisionLink } from '../../core/base/config/owner-link.js';

/** Completes "Ask the owner to …". Each of `commands` is a list of words, and they are offered as alternatives. */
export function howToAnswer({ config, home }: Bridge, jobId: string, ...commands: string[][]): string {
  const link = decisionLink(config.ui, jobId);
  if (link) return `open ${link} and answer there`;
  return `run ${commands.map((words) => `\`${ownerCommand(home, ...words)}\``).join(' or ')} in a terminal`;
}

export function approvalAdvice(bridge: Bridge, jobId: string, command: string[] = ['approvals']): string {
  return `Nothing runs until the owner approves. Ask them to ${howToAnswer(bridge, jobId, command)}.`;
}
