// Which of Hermes's settings the skills_config level may change. The others amount to running code, to sending
// secrets elsewhere, to letting strangers in or to lifting approvals, and need the owner level.
import { wordsOf } from '../../../core/workspace/secret-names.js';

/** A list of what is harmless, so that a key which a later Hermes adds starts out closed. */
const HARMLESS_KEYS = [
  /^model(\.(default|model|provider|context_length|max_tokens|temperature))?$/,
  /^agent\.(max_turns|reasoning_effort|verbose|service_tier|api_max_retries|system_prompt|\w+_(timeout|interval))$/,
  /^(display|compression|streaming|human_delay|tool_output|prompt_caching|goals|personalities)\./,
  /^(timezone|max_tokens|file_read_max_chars|context_file_max_chars|terminal\.timeout)$/,
  /^logging\.(level|max_size_mb|backup_count)$/,
  /^memory\.(memory_enabled|user_profile_enabled|\w+_char_limit|nudge_interval)$/,
  /^skills\.(disabled|creation_nudge_interval)$/,
  /^cron\.(wrap_response|max_parallel_jobs|output_retention)$/,
  /^(auxiliary\.\w+|delegation)\.(model|timeout|reasoning_effort|max_iterations)$/,
];

const RISKY_WORD =
  /^(commands?|cmd|exec|executable|bin|binary|shell|script|hooks?|plugins?|path|dirs?|file|root|config|rc|opts|options|args|flags|url|uri|host|endpoint|proxy|cert|bundle|verify|insecure|allow|allowed|allowlist|users|admins?|approve|approvals?|yolo|policy|askpass|preload|startup|init|mcp)$/;

/** Families of variables that steer Hermes itself, an interpreter or a tool that Hermes starts. */
const RISKY_ENV =
  /^(HERMES|TERMINAL|GATEWAY|API_SERVER|WEBHOOK|A2A|TIRITH|SUDO|BROWSER|GIT|SSH|NODE|NPM|PIP|UV|BASH|PERL|RUBY|JAVA|JDK|LUA|PHP|DOCKER|OPENSSL|GLIBC|XDG|LESS|_)|^(ENV|IFS|PS\d|HOME|TMPDIR|ZDOTDIR|SHELLOPTS|CC|CXX)$|(PATH|_HOME|_BASE|PAGER|EDITOR|FLAGS)$/;

/** Refused even at the owner level: these redirect every program that Hermes starts, or Hermes's own files. */
const NEVER_WRITTEN =
  /^(PATH|SHELL|BROWSER|EDITOR|VISUAL|PAGER|NODE_(OPTIONS|PATH)|GIT_(SSH_COMMAND|EXEC_PATH|SHELL)|HERMES_(HOME|PROFILE|CONFIG|ENV))$|^(LD_|DYLD_|PYTHON)/;

export function isHarmlessKey(keyPath: string[]): boolean {
  const key = keyPath.join('.');
  const below = keyPath.slice(1).flatMap(wordsOf);
  return HARMLESS_KEYS.some((shape) => shape.test(key)) && !below.some((word) => RISKY_WORD.test(word));
}

export function envRisk(name: string): 'never' | 'owner' | 'none' {
  const upper = name.toUpperCase();
  if (NEVER_WRITTEN.test(upper)) return 'never';
  return RISKY_ENV.test(upper) || wordsOf(upper).some((word) => RISKY_WORD.test(word)) ? 'owner' : 'none';
}
