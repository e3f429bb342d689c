import { plannerOf } from '../../core/agents/drafts/agents.js';
import { draftGrants } from '../../core/agents/drafts/policy.js';
import { capsOf } from '../../core/agents/drafts/settings.js';
import { sessionInSandbox, versionInSandbox } from '../../core/agents/drafts/trial.js';
import { versionChecks } from '../../core/agents/versions.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import { type Check, check, type Finding } from '../../core/base/check.js';
import { ownerCommand } from '../../core/base/config/owner-command.js';
import { describeCaps } from '../../core/os/sandbox/caps.js';
import { type Probe, probeSandbox } from '../../core/os/sandbox/probe.js';
import { allowsWriting } from '../../core/workspace/grants.js';
import { agentTitle } from '../../toolsets/agents.js';
import { agentStatus, obstacleForClients, PASS_VARIABLES, switchOnJobs } from '../setup/agents.js';
import { listExtras, secretsAmong } from '../setup/extras.js';

export async function draftChecks(bridge: Bridge): Promise<Check[]> {
  const { jobs, codex, toolsets } = bridge.config;
  const chosen = jobs.agents.length > 0 || toolsets.includes('jobs');
  const throughCodex = toolsets.includes('core') && codex.enabled && draftGrants(bridge).some(allowsWriting);
  if (!chosen && !throughCodex) return [];
  const probe = await probeSandbox(bridge.home);
  // An owner who never asked for drafts has a set-up that works without them.
  const sandbox = sandboxChecks(bridge, probe, chosen ? 'FAIL' : 'WARN');
  const agents = await Promise.all(
    jobs.agents.map((name) => check(`${agentTitle(name)} in drafts`, () => tryAgent(bridge, name, probe))),
  );
  return [...sandbox, ...agents, ...(chosen ? choiceChecks(bridge) : []), ...loginChecks(bridge)];
}

function sandboxChecks({ config }: Bridge, probe: Probe, failure: Check['status']): Check[] {
  if (!probe.works) {
    return [{ name: 'Sandbox', status: failure, detail: `Drafts are refused. ${probe.problem}`, fix: probe.remedy }];
  }
  const large = probe.support.overlays ? 'overlaid' : 'copied, which is slower: overlays do not work here';
  const caps = describeCaps({ caps: capsOf(config), support: probe.support });
  return [
    { name: 'Sandbox', status: 'PASS', detail: `It starts. Large ignored folders are ${large}.` },
    ...caps.map(
      ({ cap, holds, text }): Check => ({
        name: `Cap on ${cap}`,
        status: holds ? 'PASS' : 'UNSUPPORTED',
        detail: text,
      }),
    ),
  ];
}

async function tryAgent(bridge: Bridge, name: string, probe: Probe): Promise<Finding> {
  const status = await agentStatus(bridge, name);
  if (!status.ready) return { status: 'FAIL', detail: status.reason, fix: status.action };
  const planner = await plannerOf(name, bridge);
  let detail = `Ready, at ${status.program}`;
  const { product, opensSession } = planner;
  if ((product || opensSession) && probe.works) {
    const printed = await (opensSession ? sessionInSandbox : versionInSandbox)(bridge, planner, probe.support);
    const [doubt] = product ? versionChecks(product, printed) : [];
    detail += `. It runs inside the sandbox${printed && `: ${printed}`}`;
    if (doubt) return { status: doubt.status, detail: `${detail}. ${doubt.detail}`, fix: doubt.fix };
  }
  const obstacle = await obstacleForClients(bridge, name);
  return obstacle ? { status: 'WARN', detail: `${detail}. ${obstacle}`, fix: PASS_VARIABLES } : detail;
}

function choiceChecks(bridge: Bridge): Check[] {
  const { home, config } = bridge;
  if (config.jobs.agents.length === 0) {
    const fix = ownerCommand(home, 'agents', 'add', 'NAME');
    return [{ name: 'Agents', status: 'WARN', detail: 'None is chosen, so the jobs toolset can start nothing.', fix }];
  }
  if (config.toolsets.includes('jobs')) return [];
  const detail = 'It is off, so clients cannot use the chosen agents.';
  return [{ name: 'Toolset jobs', status: 'WARN', detail, fix: switchOnJobs(bridge) }];
}

/** No agent needs its login inside the sandbox, so only the owner's shares can bring one in. */
function loginChecks(bridge: Bridge): Check[] {
  const exposed = listExtras(bridge).flatMap((entry) =>
    secretsAmong(bridge, entry).map((secret): Check => {
      const what = secret.startsWith('/') ? [secret] : ['--env', secret];
      return {
        name: 'Logins',
        status: 'WARN',
        detail: `The commands of jobs in ${entry.path} can read ${secret}, which is named like a login or a secret.`,
        fix: ownerCommand(bridge.home, 'workspace', 'share', entry.path, ...what, '--remove'),
      };
    }),
  );
  const detail = "Agents' logins stay outside the sandbox, and nothing that you share is named like one.";
  return exposed.length > 0 ? exposed : [{ name: 'Logins', status: 'PASS', detail }];
}
