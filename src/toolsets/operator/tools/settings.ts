import * as z from 'zod';
import { optionalText, text } from '../../declare/arguments.js';
import { boolean, number, objects, string, stringOrNull, strings } from '../../declare/results.js';
import { planPatchConfig, planSetConfig } from '../settings/config-edit.js';
import { getConfig } from '../settings/config-view.js';
import { envStatus, planCopyEnv, planSetEnv } from '../settings/env.js';
import { profile, profilePair, replacement, shortTexts } from './arguments.js';
import { type OperatorTool, operatorTool } from './declare.js';
import { backup } from './results.js';

const reading = { level: 'read_only', mutates: 'never' } as const;
const changing = { level: 'skills_config', mutates: 'always' } as const;
const key = text("The variable's name. It may not name a secret.");
const LIMITED = 'Secrets are refused, and whatever could run code or lift approvals needs the owner level.';

export const settingTools: OperatorTool[] = [
  operatorTool({
    ...reading,
    layer: 'config',
    name: 'hermes_config_get',
    description: "Reads Hermes's config.yaml, or one value of it. Secrets are redacted, and lists are cut at 20 items.",
    input: {
      profile,
      key_path: optionalText('Keys joined by dots, such as agent.max_turns. Default: the whole file.'),
    },
    output: { key_path: stringOrNull, value: z.unknown(), found: boolean.optional(), redacted: boolean.optional() },
    read: (operator, args) => getConfig(operator, operator.profile(args.profile), args.key_path),
  }),
  operatorTool({
    ...changing,
    layer: 'config',
    name: 'hermes_config_set',
    description: `Sets one value in Hermes's config.yaml, keeping comments and a backup. ${LIMITED}`,
    input: {
      profile,
      key_path: text('Keys joined by dots, such as agent.max_turns.'),
      value: z
        .union([string, number, boolean, z.null(), z.array(z.unknown()), z.record(string, z.unknown())], {
          error: 'is required',
        })
        .describe('The value. A string is read as YAML, so "5" is a number; quote a text that holds a colon or #.'),
    },
    output: { key_path: string, before: z.unknown(), after: z.unknown(), backup },
    plan: (operator, args) => planSetConfig(operator, operator.profile(args.profile), args.key_path, args.value),
  }),
  operatorTool({
    ...changing,
    layer: 'config',
    name: 'hermes_config_patch',
    description: `Replaces a piece of text in Hermes's config.yaml, and keeps a backup. ${LIMITED}`,
    input: { profile, ...replacement },
    output: { match_count: number, changed_keys: strings, diff: string, backup },
    plan: (operator, args) => planPatchConfig(operator, operator.profile(args.profile), args),
  }),
  operatorTool({
    ...reading,
    layer: 'env',
    name: 'hermes_env_status',
    description: "Which variables Hermes's .env sets. It never gives their values.",
    input: { profile, keys: shortTexts('Only these names. Default: all in the file.').nullable().default(null) },
    output: { keys: objects },
    read: (operator, args) => envStatus(operator.profile(args.profile), args.keys),
  }),
  operatorTool({
    ...changing,
    layer: 'env',
    name: 'hermes_env_set_nonsecret',
    description: `Sets one variable in Hermes's .env, keeping comments and a backup. ${LIMITED}`,
    input: { profile, key, value: text('One line of text.') },
    output: { key: string, already_set: boolean, backup, note: string },
    plan: (operator, args) => planSetEnv(operator, operator.profile(args.profile), args.key, args.value),
  }),
  operatorTool({
    ...changing,
    layer: 'env',
    name: 'hermes_env_copy_nonsecret',
    description: `Copies one variable from a profile's .env to another's, without showing it. ${LIMITED}`,
    input: { ...profilePair, key },
    output: { key: string, already_set_in_target: boolean, backup, note: string },
    plan: planCopyEnv,
  }),
];
