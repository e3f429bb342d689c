import type { Tool } from '../../declare/tool.js';
import * as bridge from './bridge.js';
import { codexTools } from './codex.js';
import { contextTools } from './contexts.js';
import { handsTools } from './hands.js';
import { hermesHealth, hermesModelInfo, hermesModels } from './hermes-info.js';
import { hermesCancel, hermesRecent, hermesResult, hermesStatus, hermesSubmit } from './hermes-runs.js';
import { hermesUsageExport, hermesUsageSummary } from './hermes-usage.js';
import { opencodeTools } from './opencode.js';

/** The tools of hermes-mcp-bridge, in its order. */
export const tools: Tool[] = [
  hermesHealth,
  bridge.version,
  bridge.diagnostics,
  bridge.status,
  ...contextTools,
  ...handsTools,
  bridge.auditRecent,
  hermesModelInfo,
  hermesModels,
  hermesSubmit,
  hermesStatus,
  hermesResult,
  hermesRecent,
  hermesUsageSummary,
  hermesUsageExport,
  hermesCancel,
  ...codexTools,
  ...opencodeTools,
];

const opencode = { enabled: true, binary: '/opencode' };
const execution = { enabled: true, allowed_workspaces: ['/workspace'], allowed_models: ['provider/model'] };

/** The three configs whose tool lists hermes-mcp-bridge fixed. Each has a manifest. */
export const FIXED_CONFIGS: object[] = [{}, { opencode }, { opencode: { ...opencode, execution } }];
