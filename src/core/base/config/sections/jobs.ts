import { absolutePath, integer, lazySection, list, matching, path, section, text } from './fields.js';

export const jobsSection = lazySection(() => ({
  agents: list(matching(/^[a-z][a-z0-9_-]{0,31}$/, "an agent's name, such as codex"))
    .default([])
    .describe('The agents that may work in a sandboxed copy. The first is the default. Empty keeps such jobs off.'),
  max_parallel: integer(1, 64).default(4).describe('Sandboxed jobs that may run at once. Further ones queue.'),
  max_queued: integer(0, 200).default(20).describe('Jobs that may wait in that queue. Further ones are refused.'),
  max_prompt_chars: integer(1, 131_072).default(32_000).describe('Longest prompt.'),
  max_runtime_seconds: integer(1, 86_400).default(3600).describe('A job is stopped after this long.'),
  max_output_bytes: integer(65_536, 268_435_456)
    .default(67_108_864)
    .describe('Raw log kept for one job. Past it the job goes on, and its answer is still kept.'),
  expire_days: integer(1, 365).default(14).describe('Days after its last job at which a waiting draft is thrown away.'),
  max_disk_mib: integer(16, 1_048_576)
    .default(10_240)
    .describe('A job is stopped when its copy, home and temporary files are found to be larger.'),
  max_memory_mib: integer(256, 1_048_576).default(8192).describe('Memory of one job, where systemd can limit it.'),
  max_processes: integer(64, 65_536)
    .default(2048)
    .describe('Processes and threads of one job, where the system can limit them.'),
  workspaces: list(
    section({
      path: path().describe('The entry covers this folder and all below it. It does not allow jobs there.'),
      allowed_hosts: list(text(300))
        .default([])
        .describe('Hosts that jobs may reach, such as `example.com`, `*.example.com` or `127.0.0.1:8080`.'),
      shared_paths: list(absolutePath()).default([]).describe('Further files and folders that jobs may read.'),
      shared_variables: list(matching(/^[A-Za-z_]\w*(=[^\0]*)?$/, 'NAME or NAME=value'))
        .default([])
        .describe('Variables for jobs: `NAME=value`, or `NAME` for the value that the bridge was started with.'),
    }),
  )
    .default([])
    .describe('What the jobs of a workspace get besides their copy. Entries that cover a folder add up.'),
}));
