import type { Bridge } from '../../../core/base/bridge/bridge.js';
import type { Check } from '../../../core/base/check.js';
import type { CheckName } from './diagnose.js';

/** The operator checks that the rest of `bridge doctor` does not already cover. */
const GENERAL: Partial<Record<CheckName, string>> = {
  operator_runtime: 'Operator programs',
  operator_policy: 'Operator policy',
};

export async function operatorChecks(bridge: Bridge): Promise<Check[]> {
  if (!bridge.config.toolsets.includes('operator')) return [];
  const [{ Operator }, { diagnose }] = await Promise.all([import('../operator.js'), import('./diagnose.js')]);
  const operator = new Operator(bridge);
  const [first] = operator.allowedProfiles;
  if (!first) {
    const detail = `No allowed profile exists in ${operator.root}.`;
    return [{ name: 'Operator', status: 'WARN', detail, fix: 'Check hermes_env and operator.allowed_profiles.' }];
  }
  const wanted = [
    ...Object.entries(GENERAL).map(([check, name]) => ({ check: check as CheckName, name, profile: first })),
    ...operator.allowedProfiles.flatMap((profile) => [
      { check: 'config_readable' as const, name: `Hermes config (${profile.name})`, profile },
      { check: 'cron_registry' as const, name: `Hermes cron (${profile.name})`, profile },
    ]),
  ];
  return Promise.all(
    wanted.map(async ({ check, name, profile }) => {
      const { status, detail, fix } = await diagnose(operator, profile, check);
      return { name, status, detail, fix };
    }),
  );
}
