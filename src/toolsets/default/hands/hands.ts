// Local Hands: clients list and read files in the owner's workspaces, with no agent in between.
import type { Bridge } from '../../../core/base/bridge/bridge.js';
import type { Config } from '../../../core/base/config/schema.js';
import { BridgeError } from '../../../core/base/errors.js';
import { parseRelativePath } from '../../../core/os/files/beneath.js';
import { type HandsEntry, listFolder } from './list.js';
import { readText } from './read.js';
import { checkWorkspaces, type WorkspaceHealth, withWorkspacePath } from './workspace.js';

export type HandsLimits = Pick<Config['hands'], 'max_read_bytes' | 'max_read_chars' | 'max_list_entries'>;

export type HandsHealth =
  | { ok: true; status: 'disabled'; enabled: false; workspaces: [] }
  | {
      ok: boolean;
      status: 'available' | 'unavailable';
      enabled: true;
      workspaces: WorkspaceHealth[];
      limits: HandsLimits;
    };

export type HandsDisabled = { ok: false; status: 'disabled'; error_code: 'disabled' };
export type HandsListing = { ok: true; workspace: string; path: string; entries: HandsEntry[]; truncated: boolean };
export type HandsFile = {
  ok: true;
  workspace: string;
  path: string;
  content: string;
  bytes: number;
  encoding: 'utf-8';
};

const DISABLED: HandsDisabled = { ok: false, status: 'disabled', error_code: 'disabled' };

export async function handsHealth(bridge: Bridge): Promise<HandsHealth> {
  const { enabled, max_read_bytes, max_read_chars, max_list_entries } = bridge.config.hands;
  if (!enabled) return { ok: true, status: 'disabled', enabled, workspaces: [] };
  const workspaces = await checkWorkspaces(bridge);
  const ok = workspaces.some(({ status }) => status === 'available');
  const limits = { max_read_bytes, max_read_chars, max_list_entries };
  return { ok, status: ok ? 'available' : 'unavailable', enabled, workspaces, limits };
}

export async function listHands(
  bridge: Bridge,
  { workspace, path: written, limit }: { workspace: string; path: string; limit: number },
): Promise<HandsListing | HandsDisabled> {
  const { enabled, max_list_entries } = bridge.config.hands;
  if (!enabled) return DISABLED;
  if (!Number.isInteger(limit) || limit < 1 || limit > max_list_entries) {
    throw new BridgeError('limit_exceeded', `limit ${limit} is out of range.`, `Pass 1 to ${max_list_entries}.`);
  }
  const path = parseRelativePath(written).join('/');
  const { entries, skipped } = await withWorkspacePath(bridge, workspace, path, (folder, hides) =>
    listFolder(folder, limit, hides),
  );
  audit(bridge, 'list', workspace, { returned: entries.length, skipped });
  return { ok: true, workspace, path, entries, truncated: entries.length === limit };
}

export async function readHands(
  bridge: Bridge,
  { workspace, path: written }: { workspace: string; path: string },
): Promise<HandsFile | HandsDisabled> {
  const { hands } = bridge.config;
  if (!hands.enabled) return DISABLED;
  const path = parseRelativePath(written).join('/');
  if (path === '') {
    throw new BridgeError('invalid_argument', 'The path names the workspace itself.', 'Name a file in it.');
  }
  const { content, bytes } = await withWorkspacePath(bridge, workspace, path, (file) => readText(file, hands));
  audit(bridge, 'read', workspace, { bytes });
  return { ok: true, workspace, path, content, bytes, encoding: 'utf-8' };
}

function audit(bridge: Bridge, action: string, workspace: string, details: Record<string, number>): void {
  bridge.audit.record({ component: 'hands', action, subject: workspace, outcome: 'ok', details });
}
