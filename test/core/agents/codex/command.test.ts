import { expect, it } from 'vitest';
import { unwrapCommand } from '../../../../src/core/agents/codex/draft/command.js';

it.each([
  ['/bin/bash -lc ls', 'ls'],
  ["/usr/bin/zsh -c 'npm test > out; echo \\n'", 'npm test > out; echo \\n'],
  [`/bin/bash -lc "sed -i '1i // x' a.js"`, "sed -i '1i // x' a.js"],
  [`/bin/bash -lc "grep '"'^ +$|''^a'"' \\"b\\\\c\\"\nls"`, `grep '^ +$|^a' "b\\c"\nls`],
])('unwraps %s', (line, script) => {
  expect(unwrapCommand(line)).toBe(script);
});

it.each(['npm test', "/bin/bash -lc 'ls' more", "/bin/bash -lc 'open", "/bin/fish -c 'ls'"])('leaves %s', (line) => {
  expect(unwrapCommand(line)).toBe(line);
});
