import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { attempt } from '../core/base/attempt.js';
import { CONFIG_SCHEMA_VERSION } from '../core/base/config/schema.js';
import { readSettingsFile } from '../core/base/config/settings-file.js';
import type { Home } from '../core/base/home.js';
import { INSTALL_ROOT } from '../core/base/installation.js';
import { digNumber } from '../core/base/text/json.js';
import { gitLaunch } from '../core/os/git.js';
import { readOutputNow } from '../core/os/start.js';
import { STAMP_FILE } from './project.js';

/** What the build wrote to dist/build.json. `release` is the tag, set only by `bridge release build`. */
export type BuildStamp = { version: string; release: string | null; revision: string | null; dirty: boolean };

/** `development` is a build of a known commit, `dirty` one with uncommitted changes, `unknown` one of no known commit. */
export type BuildKind = 'release' | 'development' | 'dirty' | 'unknown';

/** The tools that a server on this home would list. */
export type LiveContract = { count: number; digest: string };

export const provenanceSchema = z.object({
  ok: z.boolean(),
  version: z.string(),
  release_identifier: z.string(),
  build_provenance: z.string(),
  source_kind: z.string(),
  source_revision: z.string(),
  revision_source: z.string(),
  config_schema_version: z.union([z.number(), z.string()]),
  embedded_config_schema_version: z.number(),
  mcp_discovery_count: z.number(),
  live_tool_count: z.number().nullable(),
  live_tool_contract_digest: z.string().nullable(),
});

/** `build_revision` is the commit that was built. In a checkout that has moved on since, it is not `source_revision`. */
export type Provenance = z.output<typeof provenanceSchema> & { build_kind: BuildKind; build_revision: string };

/** hermes-mcp-bridge always reported the size of its default tool list, whatever was enabled, and so do we. */
const DEFAULT_TOOL_COUNT = 27;

export function readBuildStamp(): BuildStamp {
  return JSON.parse(readFileSync(join(INSTALL_ROOT, STAMP_FILE), 'utf8'));
}

/** Uses no network and reveals no path. `live` is null when a broken config leaves the tool list unknown. */
export function describeProvenance(home: Home, live: LiveContract | null): Provenance {
  const stamp = readBuildStamp();
  const inCheckout = existsSync(join(INSTALL_ROOT, '.git'));
  const checkout = inCheckout ? readCheckout() : undefined;
  const embedded = stamp.revision ? 'embedded-build-input' : 'unknown';
  return {
    ok: true,
    version: stamp.version,
    release_identifier: stamp.release ?? `v${stamp.version}-candidate`,
    build_provenance: stamp.release ? 'release' : 'development',
    build_kind: kindOfBuild(stamp, checkout?.dirty ?? false),
    source_kind: inCheckout ? 'git-worktree' : 'release-archive',
    source_revision: checkout?.head ?? stamp.revision ?? 'unknown',
    revision_source: checkout ? 'git' : embedded,
    build_revision: stamp.revision ?? 'unknown',
    config_schema_version: writtenSchemaVersion(home) ?? 'unknown',
    embedded_config_schema_version: CONFIG_SCHEMA_VERSION,
    mcp_discovery_count: DEFAULT_TOOL_COUNT,
    live_tool_count: live?.count ?? null,
    live_tool_contract_digest: live?.digest ?? null,
  };
}

function kindOfBuild(stamp: BuildStamp, dirtyNow: boolean): BuildKind {
  if (stamp.dirty || dirtyNow) return 'dirty';
  if (stamp.release) return 'release';
  return stamp.revision ? 'development' : 'unknown';
}

function readCheckout(): { head: string; dirty: boolean } | undefined {
  const args = ['status', '--porcelain=v2', '--branch', '--no-ahead-behind'];
  const stdout = readOutputNow({ ...gitLaunch(args), cwd: INSTALL_ROOT }, 2000) ?? '';
  const head = /^# branch\.oid ([0-9a-f]+)$/m.exec(stdout)?.[1];
  return head ? { head, dirty: /^[^#\n]/m.test(stdout) } : undefined;
}

function writtenSchemaVersion(home: Home): number | undefined {
  const version = attempt(() => digNumber(parse(readSettingsFile(home.configFile) ?? ''), 'schema_version'));
  return Number.isInteger(version) ? version : undefined;
}
