import type { Check } from '../core/base/check.js';
import { escapeControls } from '../core/base/text/terminal.js';
import { paint } from './colour.js';
import { formatTable } from './format.js';

const COLOURS = { PASS: 'green', WARN: 'yellow', FAIL: 'red', UNSUPPORTED: 'gray' } as const;

/** One line for each check, with its fix below it, and a count of each status at the end. */
export function formatChecks(checks: Check[]): string {
  const rows = checks.flatMap(({ status, name, detail, fix }) => [
    [status, name, detail],
    ...(fix ? [['', '', `→ ${fix}`]] : []),
  ]);
  const counts = Object.keys(COLOURS).flatMap((status) => {
    const { length } = checks.filter((check) => check.status === status);
    return length > 0 ? [`${length} ${status}`] : [];
  });
  return `${formatTable(rows)}\n\n${counts.join(', ')}`;
}

export function printChecks(checks: Check[]): void {
  const plain = escapeControls(formatChecks(checks));
  const painted = plain.replace(/^[A-Z]+/gm, (status) => paint(COLOURS[status as Check['status']], status));
  process.stdout.write(`${painted}\n`);
}
