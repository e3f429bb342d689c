// The last line of `bridge doctor`. It goes by the config alone, since an agent that is down now may be up tomorrow.
import { draftGrants } from '../../core/agents/drafts/policy.js';
import type { Bridge } from '../../core/base/bridge/bridge.js';
import type { ToolsetName } from '../../core/base/config/schema.js';
import { allowsWriting, listGrants } from '../../core/workspace/grants.js';
import { listExtras } from '../setup/extras.js';

type Offers = (toolset: ToolsetName) => boolean;

const list = (items: string[]): string => new Intl.ListFormat('en').format(items);

const present = (items: (string | false)[]): string[] => items.filter((item) => item !== false);

export function worstCase(bridge: Bridge): string {
  const offers: Offers = (toolset) => bridge.config.toolsets.includes(toolset);
  const routes = unsandboxedRoutes(bridge, offers);
  const open = routes.filter(({ asks }) => !asks).map(({ name }) => name);
  if (open.length > 0) return `At worst, a client can run any command as you, with no approval, through ${list(open)}.`;
  const powers = present([
    routes.length > 0 &&
      `run any command as you through ${list(routes.map(({ name }) => name))} once you approve its prompt`,
    offers('gateway') && "run any command as your server's Hermes",
    ...inPlaceCodex(bridge, offers),
    offers('operator') && "read Hermes's settings and memory and the operator's folders",
    offers('worker') && "read the worker's folders",
    offers('core') && listGrants(bridge, 'hands').some(({ enabled }) => enabled) && "read Hands' folders",
    ...drafts(bridge, offers),
  ]);
  return powers.length > 0
    ? `At worst, a client can ${list(powers)}.`
    : 'A client can start no agent and read no folder.';
}

/** `asks` is whether the bridge waits for the owner first. Hermes asks only about commands that it takes for dangerous. */
function unsandboxedRoutes({ config }: Bridge, offers: Offers): { name: string; asks: boolean }[] {
  const { hermes, ask, opencode, operator, worker } = config;
  const operates = operator.enabled && operator.apply_mode === 'direct' && operator.level !== 'read_only';
  const { execution } = opencode;
  const { trusted_full: trusted } = worker;
  return [
    { name: 'Hermes', on: hermes.enabled && (offers('core') || (offers('ask') && !ask.cli_argv)), asks: false },
    { name: 'ask.cli_argv', on: offers('ask') && Boolean(ask.cli_argv), asks: false },
    { name: 'OpenCode', on: offers('core') && opencode.enabled && execution.enabled, asks: execution.require_approval },
    { name: 'the operator tools', on: offers('operator') && operates, asks: false },
    { name: "the worker's trusted tasks", on: offers('worker') && trusted.enabled, asks: trusted.require_approval },
  ].filter(({ on }) => on);
}

function inPlaceCodex(bridge: Bridge, offers: Offers): string[] {
  const { codex } = bridge.config;
  const grants = listGrants(bridge, 'codex');
  if (!offers('core') || !codex.enabled || grants.length === 0) return [];
  const writable = grants.filter(allowsWriting);
  const online = writable.some(({ index }) => codex.workspaces?.[index]?.network);
  const change = online ? "change a workspace and use the network and this machine's services" : 'change a workspace';
  return present([
    `have Codex read ${codex.hide_protected_paths ? 'any file of yours outside the protected folders' : 'any file of yours, keys included'}`,
    writable.length > 0 && `${change} once you approve its prompt`,
  ]);
}

function drafts(bridge: Bridge, offers: Offers): string[] {
  const { jobs, codex } = bridge.config;
  const hasAgent = (offers('jobs') && jobs.agents.length > 0) || (offers('core') && codex.enabled);
  const grants = draftGrants(bridge);
  if (grants.length === 0) return [];
  if (!hasAgent) return offers('jobs') ? ['read your workspaces and their git history'] : [];
  const extras = listExtras(bridge);
  const hosts = [...new Set(extras.flatMap((entry) => entry.allowed_hosts))];
  const shares = extras.some((entry) => entry.shared_paths.length + entry.shared_variables.length > 0);
  return present([
    `read your workspaces with the whole history of their repositories${shares ? ' and what you share with them' : ''}`,
    "spend your models' quota",
    hosts.length > 0 &&
      `send data to ${hosts.some((host) => /^\*(:|$)/.test(host)) ? 'any public host' : 'the hosts that you allow'}`,
    grants.some(allowsWriting) && 'propose changes that only you can apply',
  ]);
}
