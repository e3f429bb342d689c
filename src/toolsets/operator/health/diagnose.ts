// The checks behind hermes_operator_doctor, the snapshot, recovery and `bridge doctor`.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readHermesConfig } from '../../../core/agents/hermes/sources.js';
import { type Check, check, type Finding } from '../../../core/base/check.js';
import { now } from '../../../core/base/clock.js';
import { findUsableProgram } from '../../../core/os/find.js';
import { recentEvents } from '../audit.js';
import { cronStatus } from '../cron/jobs.js';
import { ineffectiveSettings, reaches } from '../gate.js';
import { daemonStatus, hasApi, ownApi, sharedDaemonFolder } from '../hermes-daemon/status.js';
import type { Operator } from '../operator.js';
import type { Profile } from '../profiles.js';
import { readEnv } from '../settings/env.js';
import { skillsOf } from '../skills/find.js';

export type Diagnosis = Check & { layer: string; code: string };

type Found = Finding | (Exclude<Finding, string> & { code: string });
type Probe = { layer: string; examine(operator: Operator, profile: Profile): Found | Promise<Found> };

const STALE_HEARTBEAT_SECONDS = 300;
const RECOVER = 'Call hermes_operator_recover with apply=true, or run `hermes gateway run`.';

const PROBES = {
  operator_runtime: { layer: 'operator', examine: examineRuntime },
  gateway_status: { layer: 'gateway', examine: examineDaemon },
  config_readable: {
    layer: 'config',
    examine: (_, { files }) =>
      readHermesConfig(files) ? 'config.yaml parses.' : missing('config.yaml', '`hermes setup`'),
  },
  env_readable: {
    layer: 'env',
    examine: (_, profile) =>
      existsSync(profile.files.env)
        ? `.env sets ${readEnv(profile).size} variables.`
        : missing('.env', '`hermes setup`'),
  },
  cron_registry: { layer: 'cron', examine: (_, profile) => `${cronStatus(profile).jobs_count} scheduled jobs.` },
  skills_registry: { layer: 'skills', examine: examineSkills },
  operator_policy: { layer: 'policy', examine: examinePolicy },
  last_audit_record: {
    layer: 'audit',
    examine({ bridge }) {
      const [last] = recentEvents(bridge, 1);
      return last ? `Written at ${last.timestamp}.` : missing('audit record', 'A first preview or change');
    },
  },
  connector_api_bridge: {
    layer: 'connector',
    examine: () => ({
      status: 'UNSUPPORTED',
      detail: 'No API can refresh the tool list that a chat client has stored.',
      fix: 'Reconnect the connector after the level has changed.',
    }),
  },
} satisfies Record<string, Probe>;

export type CheckName = keyof typeof PROBES;

export const CHECK_NAMES = Object.keys(PROBES) as CheckName[];

export async function diagnose(operator: Operator, profile: Profile, name: CheckName): Promise<Diagnosis> {
  const { layer, examine }: Probe = PROBES[name];
  const found = await check(name, () => examine(operator, profile));
  return { layer, code: `${layer.toUpperCase()}_${found.status === 'PASS' ? 'OK' : found.status}`, ...found };
}

function examineRuntime({ bridge, settings }: Operator): Found {
  const absent = [settings.hermes_binary, 'flock', 'git'].filter((program) => !findUsableProgram(bridge.home, program));
  const search = findUsableProgram(bridge.home, 'rg') ? '' : ' Without ripgrep, a search covers ignored files too.';
  if (absent.length === 0) return `Node ${process.versions.node}; hermes, flock and git are there.${search}`;
  const fix = 'Install what is missing. operator.hermes_binary can name the path of hermes.';
  return { status: 'WARN', detail: `Not found: ${absent.join(', ')}.`, fix };
}

async function examineDaemon(operator: Operator, profile: Profile): Promise<Found> {
  const { gateway_pid: pid, gateway_running, ticker_heartbeat_mtime: beat } = daemonStatus(operator, profile);
  const fail = (code: string, detail: string): Found => ({ status: 'FAIL', code, detail, fix: RECOVER });
  if (pid === null) return fail('GATEWAY_UNREACHABLE', 'No gateway runs.');
  if (!gateway_running) return fail('GATEWAY_DEAD_PID', `The gateway, process ${pid}, has died.`);
  if (hasApi(profile) && !sharedDaemonFolder(operator, profile) && !(await ownApi(profile))) {
    return fail('GATEWAY_UNREACHABLE', `The gateway runs as process ${pid}, but its API does not answer.`);
  }
  const age = Math.round(now() - (beat ?? now()));
  if (age <= STALE_HEARTBEAT_SECONDS) return `The gateway runs as process ${pid}.`;
  const detail = `The scheduler has not looked for due jobs in ${age} s.`;
  return { status: 'WARN', code: 'GATEWAY_STALE_HEARTBEAT', detail, fix: RECOVER };
}

function examineSkills(operator: Operator, profile: Profile): Found {
  const folder = join(profile.folder, 'skills');
  if (!existsSync(folder)) return missing('skills folder', 'The first skill');
  return readdirSync(folder).length > 0 ? `${skillsOf(operator, profile).length} skills.` : 'No skills yet.';
}

function examinePolicy({ settings }: Operator): Found {
  const problems = ineffectiveSettings(settings);
  if (problems.length > 0) return { status: 'WARN', detail: problems.join(' '), fix: 'See docs/operator.md.' };
  return reaches(settings, 'cron') ? `Level ${settings.level}, in ${settings.apply_mode} mode.` : 'Read-only.';
}

function missing(what: string, maker: string): Found {
  return { status: 'WARN', detail: `There is no ${what}.`, fix: `${maker} creates it.` };
}
