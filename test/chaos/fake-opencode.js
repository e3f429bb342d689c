#!/usr/bin/env node
// A quick stand-in for OpenCode 1. It obeys the RUN and SAY lines of its prompt.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const emit = (type, part) => console.log(JSON.stringify({ type, sessionID: 'ses_0000000000', part }));

if (process.argv.includes('--version')) {
  console.log('1.19.5');
} else {
  const prompt = readFileSync(0, 'utf8');
  // As the real one does, when a supervisor is killed before it has sent anything.
  if (!prompt) process.exit(1);
  for (const [, step, text] of prompt.matchAll(/^(RUN|SAY):(.*)$/gm)) {
    if (step === 'RUN') spawnSync('sh', ['-c', text]);
    else emit('text', { type: 'text', text });
  }
  emit('step_finish', { type: 'step-finish', reason: 'stop' });
}
