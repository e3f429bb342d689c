/** Matched as whole command lines, so that a client cannot add a file or an option to one. */
export const SAFE_COMMANDS: string[] = [
  'date',
  'uptime',
  'whoami',
  'hostname',
  'uname -a',
  'nproc',
  'df -h',
  'free -h',
  'git branch',
  'git log --oneline -20',
];

/** The allowed command prefixes, each with the number of further arguments that it may take. */
export const TEST_COMMANDS: Record<string, number> = {
  pytest: 8,
  'python -m pytest': 8,
  'python3 -m pytest': 8,
  'npm test': 4,
  'npm run test': 4,
  'npm run lint': 4,
  'ruff check': 4,
  mypy: 4,
  'git status': 4,
  'git diff': 4,
};
