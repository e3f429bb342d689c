import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileProtection } from '../../core/workspace/protection.js';
import { PROTECTED_NAMES } from '../../core/workspace/secret-names.js';

const STATE_NAMES = ['*.sqlite*', '*.db', '*.db-wal', '*.log', 'audit*.jsonl*', '.venv', '__pycache__', 'node_modules'];

/** .npmrc is exempt by name, since many projects have one. `inspectContent` looks for a login in it. */
const isPrivateName = compileProtection({
  names: [...PROTECTED_NAMES, ...STATE_NAMES],
  exemptNames: ['.npmrc'],
  paths: [],
});

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY( BLOCK)?-----\r?\n(.{0,200}\r?\n){0,6}[A-Za-z0-9+/]{60}/;
const NPM_LOGIN = /^[^\n#;]{0,300}_(auth|authToken|password) ?= ?[^\s$]/m;
const TOKEN =
  /\b(sk-[\w-]{32}|gh[pos]_\w{36}|github_pat_\w{40}|npm_[A-Za-z0-9]{36}|xox[abps]-[\w-]{20}|AKIA[A-Z0-9]{16})/;

/** Names the files that look like a secret or like someone's state. It never quotes what it found. */
export function findPrivateFiles(root: string, paths: string[]): string[] {
  return paths.flatMap((path) => {
    const reason = isPrivateName(root, path) || path.startsWith('state/') ? 'its name' : inspectContent(root, path);
    return reason ? [`${path} (${reason})`] : [];
  });
}

function inspectContent(root: string, path: string): string | undefined {
  if (!lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile()) return undefined;
  const text = readFileSync(join(root, path), 'latin1');
  if (text.startsWith('SQLite format 3\0')) return 'a database';
  if (PRIVATE_KEY.test(text)) return 'a private key';
  if (path.endsWith('.npmrc') && NPM_LOGIN.test(text)) return 'a registry login';
  // Tests of redaction need text in the shape of a token.
  return !path.startsWith('test/') && TOKEN.test(text) ? 'a token' : undefined;
}
