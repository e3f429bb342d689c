import { parseArgs } from 'node:util';
import { BridgeError } from '../core/base/errors.js';
import { locateHome } from '../core/base/home.js';
import { formatReport } from '../release/verify/report-text.js';
import type { ReleaseReport, VerifyOptions } from '../release/verify/verify.js';
import { printError, printJson, printText } from './output.js';

export type VerifyFlags = Pick<VerifyOptions, 'repo' | 'assets' | 'threshold' | 'built' | 'rebuild' | 'strict'> & {
  home?: string;
  key?: string[];
  fingerprint?: string[];
  json?: boolean;
};

const PLAIN_FLAGS = {
  home: { type: 'string' },
  repo: { type: 'string' },
  assets: { type: 'string' },
  key: { type: 'string', multiple: true },
  fingerprint: { type: 'string', multiple: true },
  strict: { type: 'boolean' },
  json: { type: 'boolean' },
} as const;

/** Verifies the release, prints the report unless `--json` was given, and sets the exit code. */
export async function reportRelease(tag: string, flags: VerifyFlags): Promise<ReleaseReport> {
  const { home, key: keyFiles, fingerprint: fingerprints, json, ...rest } = flags;
  const { verifyRelease } = await import('../release/verify/verify.js');
  const report = await verifyRelease({ ...rest, tag, home: locateHome(home), keyFiles, fingerprints });
  if (!json) printText(formatReport(report));
  if (report.error) printError(new BridgeError(report.error.code, report.error.message, report.error.action), false);
  return report;
}

/** Runs `release verify` without loading oclif. Returns false, having done nothing, if oclif must parse `args`. */
export async function verifyWithoutOclif(args: string[]): Promise<boolean> {
  const line = parsePlainLine(args);
  if (!line) return false;
  const report = await reportRelease(line.tag, line.flags);
  if (line.flags.json) printJson(report);
  return true;
}

function parsePlainLine(args: string[]): { tag: string; flags: VerifyFlags } | undefined {
  try {
    const { values, positionals, tokens } = parseArgs({
      args,
      options: PLAIN_FLAGS,
      allowPositionals: true,
      tokens: true,
    });
    const [tag, ...others] = positionals;
    // Leave a repeated flag to oclif, which refuses it. Here, all but the last --assets would go unchecked.
    const single = tokens.flatMap((token) =>
      token.kind === 'option' && !('multiple' in PLAIN_FLAGS[token.name]) ? [token.name] : [],
    );
    if (!tag || others.length > 0 || new Set(single).size < single.length) return undefined;
    return { tag, flags: { repo: '.', ...values } };
  } catch {
    return undefined;
  }
}
