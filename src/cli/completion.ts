// The shell scripts list no commands. They ask the bridge each time, so they stay right after an upgrade.
import type { Command } from '@oclif/core';
import { shellQuote } from '../core/base/text/terminal.js';
import { LAUNCHER } from '../core/os/launch-line.js';
import { DRAFT_AGENT_NAMES } from '../owner/setup/agents.js';
import { AGENTS } from '../toolsets/agents.js';

export const SHELLS = ['bash', 'zsh', 'fish'] as const;

type Described = Pick<Command.Loadable, 'id' | 'hidden' | 'args' | 'flags'>;

/** Where the bridge has nothing to offer, the shell completes file names. */
export function completionScript(shell: (typeof SHELLS)[number]): string {
  const ask = `${shellQuote(LAUNCHER)} completion ${shell}`;
  const scripts = {
    bash: [
      '_hermes_bridge() {',
      `  mapfile -t COMPREPLY < <(${ask} --line="$(IFS=' '; echo "\${COMP_WORDS[*]:0:COMP_CWORD+1}")" 2>/dev/null)`,
      '}',
      'complete -o default -F _hermes_bridge bridge hermes-bridge',
    ],
    zsh: [
      '_hermes_bridge() {',
      `  local -a found=($(${ask} --line="\${words[1,CURRENT]}" 2>/dev/null))`,
      '  if (( $#found )); then compadd -a found; else _files; fi',
      '}',
      'compdef _hermes_bridge bridge hermes-bridge',
    ],
    fish: [
      'function __hermes_bridge',
      `  ${ask} --line=(commandline -cp) 2>/dev/null | string match -rv '^$'; or __fish_complete_path (commandline -ct)`,
      'end',
      "complete -c bridge -c hermes-bridge -f -a '(__hermes_bridge)'",
    ],
  };
  return scripts[shell].join('\n');
}

/** What the last word of `line`, which may be empty, could become. */
export function completions(commands: Described[], line: string): string[] {
  const words = line.trimStart().split(/\s+/).slice(1);
  const partial = words.pop() ?? '';
  const paths = commands.filter(({ hidden }) => !hidden).map((command) => ({ command, path: command.id.split(':') }));
  const subcommands = paths.flatMap(({ path }) => (startsWith(path, words) ? (path[words.length] ?? []) : []));
  const [typed] = paths.filter(({ path }) => startsWith(words, path)).sort((a, b) => b.path.length - a.path.length);
  const own = typed ? offers(typed.command, words.slice(typed.path.length), partial) : [];
  return [...new Set([...subcommands, ...own])].filter((word) => word.startsWith(partial)).sort();
}

function offers({ args, flags }: Described, words: string[], partial: string): readonly string[] {
  const optionAt = (index: number): { options?: readonly string[]; helpValue?: unknown } | undefined => {
    const flag = words[index]?.startsWith('--') ? flags[words[index].slice(2)] : undefined;
    return flag?.type === 'option' ? flag : undefined;
  };
  const awaitingValue = optionAt(words.length - 1);
  // The owner may define further agents, so no flag or argument can list them as its only options.
  if (awaitingValue?.helpValue === 'AGENT') return Object.keys(AGENTS);
  if (awaitingValue) return awaitingValue.options ?? [];
  if (partial.startsWith('-')) {
    const shown = Object.values(flags).filter(({ hidden }) => !hidden);
    const negated = shown.filter((flag) => flag.type === 'boolean' && flag.allowNo);
    return ['--help', ...shown.map(({ name }) => `--${name}`), ...negated.map(({ name }) => `--no-${name}`)];
  }
  const given = words.filter((word, index) => !word.startsWith('-') && !optionAt(index - 1));
  const declared = Object.values(args);
  const next = declared[given.length] ?? declared.find(({ multiple }) => multiple);
  return next?.name === 'agents' ? DRAFT_AGENT_NAMES : (next?.options ?? []);
}

function startsWith(words: string[], start: string[]): boolean {
  return start.every((word, index) => words[index] === word);
}
