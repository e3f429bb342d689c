/** Whole command lines. None takes a file or an option from the client, so none can be turned to another use. */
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

/** How each may start, and how many more arguments it may take. */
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
