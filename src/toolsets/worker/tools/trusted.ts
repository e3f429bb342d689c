import * as z from 'zod';
import { submitJob } from '../../../core/jobs/submit.js';
import { awaitAdmitted } from '../../../core/jobs/waiting.js';
import { flag, integer, text, textList } from '../../declare/arguments.js';
import { boolean } from '../../declare/results.js';
import { type Tool, writingTool } from '../../declare/tool.js';
import { blockingWait, requestId } from './arguments.js';
import { trustedFields, trustedView } from './views.js';

export const delegateTrusted: Tool = writingTool({
  name: 'delegate_trusted_full_task',
  description:
    "Gives the owner's local model a terminal with no sandbox, for one task. Use it only when the user asks for that, and never because a batch failed. The owner must have enabled it, and by default approves each task locally. If it has not ended on return, follow with get_local_job_summary.",
  input: z.object({
    instructions: text('The whole task, in up to 16000 characters. The model cannot see this chat.'),
    authorization: text('"explicit_user_authorized", only if the user has said that the model may use their terminal.'),
    working_directory: text(
      'A folder in the working roots of hermes_health. A relative one starts in the first.',
    ).default('.'),
    toolsets: textList()
      .nullable()
      .default(null)
      .describe('Toolsets that hermes_health lists, such as terminal and file. Default: all that the flags allow.'),
    allow_network: flag(
      false,
      'Allows the web and browser toolsets. The terminal can reach the network even without it.',
    ),
    include_optional_tools: flag(false, 'Adds the media and home toolsets. It needs allow_network.'),
    max_steps: integer([1, 30], 20, 'Model turns, 1 to 30.'),
    timeout_seconds: integer([5, 1800], 600, 'The task is stopped after this long, 5 to 1800.'),
    request_id: requestId,
    wait_seconds: blockingWait,
  }),
  output: () => z.object({ ...trustedFields, replayed: boolean }),
  async handler(args, { bridge, caller, wait }) {
    const { trustedIntake } = await import('../trusted/submit.js');
    const { job, replayed } = await submitJob(bridge, trustedIntake, {
      caller,
      requestId: args.request_id,
      instructions: args.instructions,
      maxSteps: args.max_steps,
      authorization: args.authorization,
      directory: args.working_directory,
      toolsets: args.toolsets ?? [],
      allowNetwork: args.allow_network,
      includeOptional: args.include_optional_tools,
      timeoutSeconds: args.timeout_seconds,
    });
    return {
      ...trustedView(bridge, await awaitAdmitted(bridge, { job, replayed }, wait(args.wait_seconds))),
      replayed,
    };
  },
});
