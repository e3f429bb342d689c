import { flag, optionalText } from '../../declare/arguments.js';
import { numberOrNull } from '../../declare/results.js';
import { planReleaseTests, readinessFields, releaseDoctor } from '../health/release.js';
import {
  doctor,
  doctorFields,
  planRecovery,
  recover,
  recoveryFields,
  snapshot,
  snapshotFields,
} from '../health/reports.js';
import { planRestart } from '../hermes-daemon/restart.js';
import { daemonStatus, daemonStatusFields } from '../hermes-daemon/status.js';
import { profile, timeout } from './arguments.js';
import { type OperatorTool, operatorTool } from './declare.js';
import { outcome } from './results.js';

const reading = { level: 'read_only', mutates: 'never', input: { profile } } as const;

export const healthTools: OperatorTool[] = [
  operatorTool({
    ...reading,
    layer: 'gateway',
    name: 'hermes_gateway_status',
    description: "Whether Hermes's gateway, the process that runs its scheduler and chat platforms, is alive.",
    output: daemonStatusFields,
    read: (operator, args) => daemonStatus(operator, operator.profile(args.profile)),
  }),
  operatorTool({
    name: 'hermes_gateway_restart',
    description: "Restarts or starts Hermes's gateway, which cuts off whatever it is running. May take 120 s.",
    level: 'workspace',
    mutates: 'always',
    layer: 'gateway',
    input: { profile },
    output: { ...outcome, gateway_pid: numberOrNull },
    plan: (operator, args) => planRestart(operator, operator.profile(args.profile)),
  }),
  operatorTool({
    ...reading,
    layer: 'operator',
    name: 'hermes_operator_doctor',
    description:
      "Checks a profile's gateway, config, env, scheduled jobs and skills, and says what to do about a fault.",
    output: doctorFields,
    read: (operator, args) => doctor(operator, operator.profile(args.profile)),
  }),
  operatorTool({
    ...reading,
    layer: 'operator',
    name: 'hermes_operator_snapshot',
    description:
      'A one-page overview of a profile: its gateway, counts of jobs, variables and skills, and known issues.',
    output: snapshotFields,
    read: (operator, args) => snapshot(operator, operator.profile(args.profile)),
  }),
  operatorTool({
    name: 'hermes_operator_recover',
    description: 'Checks a profile layer by layer. With apply, also restarts a gateway that is unwell. May take 120 s.',
    level: 'workspace',
    mutates: 'sometimes',
    when: ({ apply }) => apply,
    layer: 'operator',
    input: { profile, apply: flag(false, 'Make the repair. It needs the workspace level and direct mode.') },
    output: recoveryFields,
    read: (operator, args) => recover(operator, operator.profile(args.profile), false),
    plan: (operator, args) => planRecovery(operator, operator.profile(args.profile)),
  }),
  operatorTool({
    name: 'hermes_release_doctor',
    description:
      'Whether a project looks ready for release: secrets, version, tag, changelog. Its tests may take 600 s.',
    level: 'workspace',
    mutates: 'sometimes',
    when: ({ full_tests }) => full_tests,
    layer: 'release',
    input: {
      workdir: optionalText("The project, within the allowed folders. Default: the bridge's own installation."),
      full_tests: flag(false, "Also run the project's tests. It needs the workspace level and dry_run=false."),
      timeout: timeout(180, 600),
    },
    output: readinessFields,
    read: (operator, { workdir }) => releaseDoctor(operator, workdir),
    plan: (operator, args) => planReleaseTests(operator, args.workdir, args.timeout),
  }),
];
