import { type Home, isDefaultHome } from '../home.js';
import { shellQuote } from '../text/terminal.js';

/** A command for the owner to type. It names the home unless that is the default one. */
export function ownerCommand(home: Home, ...words: string[]): string {
  const where = isDefaultHome(home) ? [] : ['--home', home.root];
  return ['bridge', ...words, ...where].map(shellQuote).join(' ');
}

/** The command that lets the owner approve and apply on their page. */
export function allowApprovalsCommand(home: Home): string {
  return ownerCommand(home, 'config', 'set', 'ui.allow_approvals', 'true');
}
