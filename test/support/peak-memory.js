// Not getrusage, which would count the size of the parent too.
const REPORTER = `import { readFileSync } from 'node:fs';
  process.on('exit', () => console.error(/VmHWM.*/.exec(readFileSync('/proc/self/status', 'utf8'))[0]));`;

/** A flag that has Node print its peak memory on stderr as it exits. */
export const REPORT_PEAK = `--import=data:text/javascript;base64,${btoa(REPORTER)}`;

/** Reads that report, or any /proc status text. */
export function megabytesIn(status, field = 'VmHWM') {
  return Number(status.match(`${field}:\\s*(\\d+)`)[1]) / 1024;
}
