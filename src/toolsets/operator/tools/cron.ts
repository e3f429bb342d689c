import { flag, integer, text } from '../../declare/arguments.js';
import { anyObject, boolean, number, objects, string, strings } from '../../declare/results.js';
import { planCreate, planPause, planResume, planRun } from '../cron/actions.js';
import { cronStatus, cronStatusFields, listJobs } from '../cron/jobs.js';
import { planCopy, planMove } from '../cron/transfer.js';
import { profile, profilePair, shortTexts } from './arguments.js';
import { type OperatorTool, operatorTool } from './declare.js';
import { backup, outcome } from './results.js';

const reading = { level: 'read_only', mutates: 'never', layer: 'cron' } as const;
const changing = { level: 'cron', mutates: 'always', layer: 'cron' } as const;
const job_id = text("A job's id or name, from hermes_cron_list.");
const copied = { new_target_job_id: string, new_job: anyObject, warnings: strings, backup };

export const cronTools: OperatorTool[] = [
  operatorTool({
    ...reading,
    name: 'hermes_cron_list',
    description: "Hermes's scheduled jobs, 40 at a time, with their last outcomes and without their prompts.",
    input: {
      profile,
      include_disabled: flag(false, 'Also list paused jobs.'),
      offset: integer([0, Number.MAX_SAFE_INTEGER], 0, 'How many jobs to pass over.'),
    },
    output: { count: number, jobs: objects, truncated: boolean },
    read: (operator, args) => listJobs(operator, operator.profile(args.profile), args.include_disabled, args.offset),
  }),
  operatorTool({
    ...reading,
    name: 'hermes_cron_status',
    description: 'Counts the scheduled jobs and their errors, and tells when the scheduler last looked for due ones.',
    input: { profile },
    output: cronStatusFields,
    read: (operator, args) => cronStatus(operator.profile(args.profile)),
  }),
  operatorTool({
    ...changing,
    name: 'hermes_cron_create',
    description: 'Schedules a prompt, which Hermes will run with its own tools while its gateway is up. May take 60 s.',
    input: {
      profile,
      name: text('What to call the job.').trim(),
      schedule: text('"every 2h", a cron expression like "0 9 * * *", or an ISO time for a single run.').trim(),
      prompt: text('The whole task, in at most 5000 characters.').trim(),
      deliver: text('Where results go: local keeps them in cron/output; or a platform, such as telegram.').default(
        'local',
      ),
      skills: shortTexts('Skills to load for it, from hermes_skill_list.').default([]),
      repeat: integer([0, 1_000_000], 0, 'How many times it runs. 0 means without end.'),
    },
    output: { job_id: string, job: anyObject },
    plan: (operator, args) => planCreate(operator, operator.profile(args.profile), args),
  }),
  operatorTool({
    ...changing,
    name: 'hermes_cron_run',
    description:
      'Runs a scheduled job now, and waits up to 120 s for it. A slower one goes on, with still_running set.',
    input: { profile, job_id },
    output: { ...outcome, job: anyObject.nullable(), still_running: boolean },
    plan: (operator, args) => planRun(operator, operator.profile(args.profile), args.job_id),
  }),
  operatorTool({
    ...changing,
    name: 'hermes_cron_pause',
    description: 'Keeps a scheduled job from running until hermes_cron_resume.',
    input: { profile, job_id, reason: text('Why. It is stored with the job.').default('') },
    output: { ...outcome, job: anyObject, backup },
    plan: (operator, args) => planPause(operator, operator.profile(args.profile), args.job_id, args.reason),
  }),
  operatorTool({
    ...changing,
    name: 'hermes_cron_resume',
    description: 'Lets a paused job run again from its next time. May take 60 s.',
    input: { profile, job_id },
    output: { ...outcome, job: anyObject },
    plan: (operator, args) => planResume(operator, operator.profile(args.profile), args.job_id),
  }),
  operatorTool({
    ...changing,
    name: 'hermes_cron_copy',
    description: 'Copies a scheduled job to another profile, enabled and without its history.',
    input: { ...profilePair, job_id },
    output: copied,
    plan: planCopy,
  }),
  operatorTool({
    ...changing,
    name: 'hermes_cron_move',
    description: 'Copies a scheduled job to another profile and pauses the original. A trial run may take 120 s.',
    input: {
      ...profilePair,
      job_id,
      pause_source: flag(true, 'Pause the original. It is never deleted.'),
      test_run_target: flag(
        false,
        'Run the copy once first. If that fails, the copy is paused and the original is not.',
      ),
    },
    output: { ...copied, partial: boolean, pause_result: anyObject.nullable(), test_run_result: anyObject.nullable() },
    plan: planMove,
  }),
];
