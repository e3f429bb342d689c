import { randomBytes } from 'node:crypto';
import { toBridgeError } from '../../../core/base/errors.js';
import { INSTALL_ROOT } from '../../../core/base/installation.js';
import { digString, type JsonObject } from '../../../core/base/text/json.js';
import { readBuildStamp } from '../../../release/provenance.js';
import {
  anyObject,
  boolean,
  type Fields,
  number,
  objects,
  string,
  stringOrNull,
  strings,
} from '../../declare/results.js';
import { recentEvents } from '../audit.js';
import type { Change } from '../change.js';
import { cronStatus } from '../cron/jobs.js';
import { planRestart } from '../hermes-daemon/restart.js';
import { daemonStatus } from '../hermes-daemon/status.js';
import type { Operator } from '../operator.js';
import type { Profile } from '../profiles.js';
import { envStatus } from '../settings/env.js';
import { skillsOf } from '../skills/find.js';
import { gitIn, repoStatus } from '../workspace/git.js';
import { CHECK_NAMES, type CheckName, type Diagnosis, diagnose } from './diagnose.js';

type CheckView = Pick<Diagnosis, 'status' | 'layer' | 'code'> & { message: string; suggested_action: string | null };

export const doctorFields = {
  ok: boolean,
  overall_status: string,
  checks: anyObject,
  failed_checks: strings,
  warnings: strings,
  unsupported: strings,
  recommended_action: string,
  trace_id: string,
};

type DoctorReport = Fields<typeof doctorFields> & { checks: Record<string, CheckView> };

/** A part that cannot be read holds only `error`. */
export const snapshotFields = {
  version: string,
  profile_exists: boolean,
  gateway: anyObject,
  cron: anyObject,
  env: anyObject,
  skills: anyObject,
  last_audit_timestamp: stringOrNull,
  repo_status: anyObject,
  known_issues: strings,
  recommended_next_action: string,
};

export const recoveryFields = {
  ok: boolean,
  apply: boolean,
  steps: objects,
  failed_steps: strings,
  mutations_attempted: number,
  mutations_performed: number,
};

type Recovery = Fields<typeof recoveryFields> & { changed: boolean };

const RESTART = 'restart_gateway_if_needed';

const RECOVERY_STEPS: Record<string, CheckName> = {
  read_config: 'config_readable',
  validate_env: 'env_readable',
  [RESTART]: 'gateway_status',
  connector_routes: 'connector_api_bridge',
  recheck_cron: 'cron_registry',
  recheck_skill_index: 'skills_registry',
};

export async function doctor(operator: Operator, profile: Profile): Promise<DoctorReport> {
  const all = await Promise.all(CHECK_NAMES.map((name) => diagnose(operator, profile, name)));
  const having = (status: Diagnosis['status']): Diagnosis[] => all.filter((one) => one.status === status);
  const namesOf = (status: Diagnosis['status']): string[] => having(status).map(({ name }) => name);
  const [worst] = [...having('FAIL'), ...having('WARN')];
  return {
    ok: worst?.status !== 'FAIL',
    overall_status: worst?.status ?? 'PASS',
    checks: Object.fromEntries(all.map((one) => [one.name, viewOf(one)])),
    failed_checks: namesOf('FAIL'),
    warnings: namesOf('WARN'),
    unsupported: namesOf('UNSUPPORTED'),
    recommended_action: worst?.fix ?? 'Nothing needs doing.',
    trace_id: randomBytes(8).toString('hex'),
  };
}

export async function snapshot(operator: Operator, profile: Profile): Promise<Fields<typeof snapshotFields>> {
  const { checks, failed_checks, warnings, recommended_action } = await doctor(operator, profile);
  const countEnv = () => {
    const { keys } = envStatus(profile, null);
    return { keys_count: keys.length, secret_like_count: keys.filter(({ secret_like }) => secret_like).length };
  };
  return {
    version: readBuildStamp().version,
    profile_exists: true,
    gateway: await orError(() => daemonStatus(operator, profile)),
    cron: await orError(() => cronStatus(profile)),
    env: await orError(countEnv),
    skills: await orError(() => ({ count: skillsOf(operator, profile).length })),
    last_audit_timestamp: digString(recentEvents(operator.bridge, 1)[0], 'timestamp') ?? null,
    repo_status: await orError(async () => repoStatus(await gitIn(INSTALL_ROOT))),
    known_issues: [...failed_checks, ...warnings].map((name) => checks[name]?.message ?? name),
    recommended_next_action: recommended_action,
  };
}

export function planRecovery(operator: Operator, profile: Profile): Change {
  return { plan: { would_recover: true }, apply: () => recover(operator, profile, true) };
}

/** Checks each layer in turn. The only repair is to restart Hermes's daemon if its check does not pass. */
export async function recover(operator: Operator, profile: Profile, apply: boolean): Promise<Recovery> {
  const steps: (JsonObject & { step: string; status: string })[] = [];
  const mutations = { mutations_attempted: 0, mutations_performed: 0 };
  for (const [step, name] of Object.entries(RECOVERY_STEPS)) {
    const found = await diagnose(operator, profile, name);
    const would_restart = step === RESTART && found.status !== 'PASS';
    if (!would_restart || !apply) {
      steps.push({ step, ...viewOf(found), ...(would_restart && { would_restart }) });
      continue;
    }
    const restart = await orError(() => planRestart(operator, profile).apply());
    mutations.mutations_attempted++;
    if ('success' in restart && restart.success) mutations.mutations_performed++;
    steps.push({ step, ...viewOf(await diagnose(operator, profile, name)), found: found.code, restart });
  }
  const recorded = operator.bridge.config.audit.enabled;
  const message = recorded ? 'A recovery with apply=true is recorded in the audit log.' : 'The audit log is off.';
  steps.push({ step: 'write_audit_record', status: recorded ? 'PASS' : 'WARN', message });
  const failed_steps = steps.filter(({ status }) => status === 'FAIL').map(({ step }) => step);
  return {
    ok: failed_steps.length === 0,
    apply,
    changed: mutations.mutations_attempted > 0,
    steps,
    ...mutations,
    failed_steps,
  };
}

function viewOf({ status, layer, code, detail, fix }: Diagnosis): CheckView {
  return { status, layer, code, message: detail, suggested_action: fix ?? null };
}

/** One broken part must not hide the others. */
async function orError<T extends JsonObject>(read: () => T | Promise<T>): Promise<T | { error: string }> {
  try {
    return await read();
  } catch (cause) {
    return { error: toBridgeError(cause).message };
  }
}
