// The tools that report the operator's own policy, status and audit events.
import { OPERATOR_LEVELS } from '../../../core/base/config/sections/operator.js';
import { readSettingsFile } from '../../../core/base/config/settings-file.js';
import { variablesInUse } from '../../../core/base/config/variables.js';
import { INSTALL_ROOT } from '../../../core/base/installation.js';
import { realPath } from '../../../core/base/paths.js';
import { findUsableProgram } from '../../../core/os/find.js';
import { integer } from '../../declare/arguments.js';
import { anyObject, boolean, number, objects, string, stringOrNull, strings } from '../../declare/results.js';
import { recentEvents } from '../audit.js';
import { ineffectiveSettings, reaches, type Settings } from '../gate.js';
import { type OperatorTool, operatorTool } from './declare.js';

const SUMMARY_LENGTH = 8;

const reading = { level: 'read_only', mutates: 'never' } as const;
const postureFields = { enabled: boolean, level: string, apply_mode: string, owner_mode_ready: boolean };

export const policyTools: OperatorTool[] = [
  operatorTool({
    ...reading,
    layer: 'policy',
    name: 'hermes_operator_policy',
    description: 'What the owner lets you read and change in Hermes: level, mode, profiles and folders. Call it first.',
    input: {},
    output: {
      ...postureFields,
      allowed_profiles: strings,
      existing_profiles: strings,
      mutation_allowed: boolean,
      allowed_paths_count: number,
      allowed_paths_summary: strings,
      denied_paths_count: number,
      denied_paths_summary: strings,
      available_capability_groups: strings,
      switches: anyObject,
      variables: strings,
      warnings: strings,
    },
    read({ settings, access, allowedProfiles }) {
      const denied = [...new Set([...settings.denied_paths, ...access.protection.names, ...access.protection.paths])];
      return {
        ...postureOf(settings),
        allowed_profiles: settings.allowed_profiles,
        existing_profiles: allowedProfiles.map(({ name }) => name),
        allowed_paths_count: access.roots.length,
        allowed_paths_summary: access.roots.slice(0, SUMMARY_LENGTH),
        denied_paths_count: denied.length,
        denied_paths_summary: denied.slice(0, SUMMARY_LENGTH),
        mutation_allowed: reaches(settings, 'cron') && settings.apply_mode === 'direct',
        available_capability_groups: OPERATOR_LEVELS.filter((level) => reaches(settings, level)),
        switches: settings.switches,
        variables: variablesInUse(),
        warnings: ineffectiveSettings(settings),
      };
    },
  }),
  operatorTool({
    ...reading,
    layer: 'operator',
    name: 'hermes_operator_status',
    description: 'Where the bridge, Hermes and the audit log are, and which operator tools you were offered.',
    input: {},
    output: {
      ...postureFields,
      hermes_gpt_project_path: string,
      hermes_agent_root: stringOrNull,
      default_hermes_root: string,
      active_profile: string,
      registered_operator_tools: strings,
      audit_log_path: string,
    },
    read: ({ bridge, settings, root }, _args, { tools }) => ({
      ...postureOf(settings),
      hermes_gpt_project_path: INSTALL_ROOT,
      hermes_agent_root: installationOf(findUsableProgram(bridge.home, settings.hermes_binary)),
      default_hermes_root: root,
      active_profile: readSettingsFile(`${root}/active_profile`)?.match(/^[\w-]{1,64}$/m)?.[0] ?? 'default',
      registered_operator_tools: tools.filter((tool) => 'mutates' in tool).map(({ name }) => name),
      audit_log_path: bridge.audit.path,
    }),
  }),
  operatorTool({
    ...reading,
    layer: 'audit',
    name: 'hermes_operator_audit_tail',
    description:
      'The latest changes, previews and refusals, the newest last. They hold lengths and hashes, not content.',
    input: { limit: integer([1, 60], 20, 'How many records, 1 to 60.') },
    output: { count: number, records: objects },
    read({ bridge }, { limit }) {
      const events = recentEvents(bridge, limit);
      return { count: events.length, records: events };
    },
  }),
];

function postureOf(settings: Settings) {
  const { enabled, level, apply_mode } = settings;
  return { enabled, level, apply_mode, owner_mode_ready: reaches(settings, 'owner') };
}

/** The folder above the program's `bin`, or above its virtual environment. */
function installationOf(program: string | undefined): string | null {
  return program ? realPath(program).replace(/(\/\.?venv)?\/bin\/[^/]+$/, '') : null;
}
