import { oneLine } from '../../core/base/text/terminal.js';
import type { Step } from '../checklist.js';
import { formatCount } from '../refusals.js';
import type { ReleaseReport } from './verify.js';

/** The report as text that can be pasted into release notes. */
export function formatReport(report: ReleaseReport): string {
  const sums = report.assets.map(({ sha256, name }) => `${sha256}  ${name}`);
  const sections = [
    [`Release ${report.tag}, tag object ${report.tag_object}`],
    report.steps.flatMap(formatStep),
    sums,
    [`${formatVerdict(report)} Checked on ${report.checked_at.replace(/T(.{5}).*/, ' at $1 UTC')}.`],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(oneLine).join('\n'))
    .join('\n\n');
}

function formatStep({ name, status, evidence, warnings, problem }: Step): string[] {
  const label = `${status.toUpperCase().padEnd(9)}${name.padEnd(12)}`;
  const lines = [...evidence, ...warnings.map((warning) => `Warning: ${warning}`), ...(problem ? [problem] : [])];
  return lines.map((line, index) => (index === 0 ? label : ' '.repeat(label.length)) + line);
}

function formatVerdict({ ok, tag, assets, steps }: ReleaseReport): string {
  if (!ok) return `NOT VERIFIED: ${tag}.`;
  const scope = assets.length > 0 ? `${tag} and ${formatCount(assets.length, 'asset')}` : `the tag ${tag} alone`;
  const warnings = steps.flatMap((step) => step.warnings).length;
  return `VERIFIED: ${scope}${warnings > 0 ? `, with ${formatCount(warnings, 'warning')}` : ''}.`;
}
