// Codex reports a command as the shell line that ran it. Quoted a second time, it is hard to read.

const SHELL_CALL = /^(?:\/\S*\/)?(?:ba|z)?sh -l?c /;
/** The parts of one word, as Codex writes them: in single quotes, in double quotes, or plain. */
const PART = /'([^']*)'|"((?:[^"\\]|\\.)*)"|([^\s'"\\]+)/gsy;

/** The script of a line such as `/bin/bash -lc 'npm test'`. Any other line comes back as it is. */
export function unwrapCommand(line: string): string {
  const word = line.replace(SHELL_CALL, '');
  if (word === line) return line;
  const parts = [...word.matchAll(PART)];
  if (parts.map(([part]) => part).join('') !== word) return line;
  return parts.map(([, single, double, plain]) => single ?? plain ?? double?.replace(/\\([$`"\\])/g, '$1')).join('');
}
