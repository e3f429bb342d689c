import { absolutePath, flag, lazySection, list, matching, oneOf, path, section, text } from './fields.js';

/** Each level includes those before it. */
export const OPERATOR_LEVELS = ['read_only', 'cron', 'skills', 'skills_config', 'workspace', 'owner'] as const;

export const OWNER_ACKNOWLEDGEMENT = 'I_UNDERSTAND_THIS_CAN_MUTATE_MY_MACHINE';

const optIn = (meaning: string) => flag().default(false).describe(meaning);

export const operatorSection = lazySection(() => ({
  enabled: optIn('Whether `level` counts. While false, the operator tools only read.'),
  level: oneOf(OPERATOR_LEVELS).default('read_only').describe('What may be changed. Each level includes those before.'),
  apply_mode: oneOf(['dry_run', 'direct'])
    .default('dry_run')
    .describe('`dry_run` only ever shows plans. `direct` applies a call that passes `dry_run=false`.'),
  owner_ack: text(200).optional().describe(`The \`owner\` level needs exactly \`${OWNER_ACKNOWLEDGEMENT}\`.`),
  allowed_profiles: list(matching(/^(\*|[a-z0-9][a-z0-9_-]{0,63})$/, 'a lower-case profile name, or *'))
    .default(['default'])
    .describe('Hermes profiles that may be read and changed. `*` stands for all.'),
  allowed_paths: list(absolutePath()).default([]).describe('Folders that the file, git and test tools may use.'),
  denied_paths: list(absolutePath()).default([]).describe('More files and folders that no operator tool may touch.'),
  switches: section({
    write: optIn('Offers `hermes_write_file` and `hermes_patch`, at the `workspace` level.'),
    memory_write: optIn('Lets `hermes_memory` add, replace and remove, at the `skills` level.'),
    session_search: optIn("Offers `hermes_session_search`, which reads all of a profile's conversations."),
    safe_command: optIn('Offers `hermes_safe_command`.'),
    terminal: optIn('Offers `hermes_run_command`, a shell, at the `owner` level.'),
  }).prefault({}),
  list_all_tools: optIn('Lists every operator tool, also those that would be refused.'),
  hermes_binary: path().default('hermes').describe('The Hermes program: a path, or a name on PATH.'),
}));
