#!/usr/bin/env node
// A quick stand-in for Codex, for races, floods and faults. Set this file as `codex.binary`. It has no sandbox.
//
// The prompt is the script, one step a line. Other lines are ignored.
//   RUN:command      run it with sh in the workspace, and report it; $PPID is the fake's pid
//   HOLD:path        wait until that file exists
//   SAY:text         report a message
//   FLOOD:bytes      report commands with about that much output in all
//   BIG:bytes        report a message of that size, as one line, with a character that is not Latin
//   PRINT:text       print a line as it is
//   STDERR:text      the same, on stderr
//   IGNORE:signal    survive that signal from here on
//   EXIT:code        exit at once, without ending the turn
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

const THREAD = '00000000-0000-4000-8000-000000000000';
const FLOOD_LINE_BYTES = 50_000;
const workspace = process.cwd();

const print = (line, fd = 1) => writeFileSync(fd, `${line}\n`);
const emit = (event) => print(JSON.stringify(event));
const say = (text) => emit({ type: 'item.completed', item: { type: 'agent_message', text } });
const ran = (command, aggregated_output, exit_code) =>
  emit({ type: 'item.completed', item: { type: 'command_execution', command, aggregated_output, exit_code } });

const STEPS = {
  RUN(command) {
    // Codex hands its commands only the core variables, so its own GIT_DIR does not reach them.
    const env = { ...process.env, GIT_DIR: undefined };
    const { stdout, status } = spawnSync('sh', ['-c', command], { encoding: 'utf8', env });
    ran(command, stdout, status);
  },
  async HOLD(path) {
    // A test that fails removes its workspace, and must leave nothing running.
    while (!existsSync(path) && existsSync(workspace)) await delay(20);
  },
  SAY: say,
  FLOOD(bytes) {
    const output = 'x'.repeat(FLOOD_LINE_BYTES);
    for (let sent = 0; sent < Number(bytes); sent += output.length) ran('flood', output, 0);
  },
  BIG(bytes) {
    writeFileSync(1, '{"type":"item.completed","item":{"type":"agent_message","text":"ไ');
    writeFileSync(1, Buffer.alloc(Number(bytes), 'x'));
    print('"}}');
  },
  PRINT: (text) => print(text),
  STDERR: (text) => print(text, 2),
  IGNORE: (signal) => process.on(signal, () => {}),
  EXIT: (code) => process.exit(Number(code)),
};

const [command] = process.argv.slice(2);
if (command === '--version') print('codex-cli 0.0.0-fake');
if (command === 'exec') {
  const prompt = readFileSync(0, 'utf8');
  if (prompt === '') process.exit(1);
  emit({ type: 'thread.started', thread_id: THREAD });
  for (const [, step, argument] of prompt.matchAll(/^\s*([A-Z]+):(.*)$/gm)) await STEPS[step]?.(argument);
  emit({ type: 'turn.completed', usage: { input_tokens: 100, output_tokens: 10 } });
}
