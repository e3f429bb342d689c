export type Environment = Record<string, string>;

/** Enough to find programs and speak the user's language. It holds no credential. */
const BASIC = /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LANGUAGE|LC_[A-Z]+|XDG_[A-Z_]+)$/;

/** The bridge's own settings and the tunnel's key: no agent has a use for them. */
const PRIVATE = /^(BRIDGE_|CONTROL_PLANE_|HERMES_GPT_|API_SERVER_KEY$)/;

/** For a child that needs no credential, plus the variables named in `also`. */
export function basicEnvironment(also: string[] = []): Environment {
  return select((name) => BASIC.test(name) || (also.includes(name) && !PRIVATE.test(name)));
}

/** For a child that may take its provider's key from any variable. */
export function inheritedEnvironment(): Environment {
  return select((name) => !PRIVATE.test(name));
}

function select(keep: (name: string) => boolean): Environment {
  const entries = Object.entries(process.env);
  return Object.fromEntries(
    entries.flatMap(([name, value]) => (value !== undefined && keep(name) ? [[name, value]] : [])),
  );
}
