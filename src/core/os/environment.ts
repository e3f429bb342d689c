export type Environment = Record<string, string>;

/** Enough to find programs and speak the user's language. It holds no credential. */
const BASIC = /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LANGUAGE|LC_[A-Z]+|XDG_[A-Z_]+)$/;

/** The bridge's own settings and the tunnel's key: no agent has a use for them. */
const PRIVATE = /^(BRIDGE_|CONTROL_PLANE_|HERMES_GPT_|API_SERVER_KEY$)/;

/** The environment for a child that needs no credential: the basic variables, and those named in `also`. */
export function basicEnvironment(also: string[] = []): Environment {
  return select((name) => BASIC.test(name) || (also.includes(name) && !PRIVATE.test(name)));
}

/** Every variable but the private ones, for an agent that may read its provider's key from any of them. */
export function inheritedEnvironment(): Environment {
  return select((name) => !PRIVATE.test(name));
}

/** Programs disagree on the case of these names. `direct` lists the hosts that skip the proxy. */
export function proxyVariables(proxy: string, direct: string): Environment {
  return {
    ...{ http_proxy: proxy, https_proxy: proxy, no_proxy: direct },
    ...{ HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: direct },
  };
}

function select(keep: (name: string) => boolean): Environment {
  const entries = Object.entries(process.env);
  return Object.fromEntries(
    entries.flatMap(([name, value]) => (value !== undefined && keep(name) ? [[name, value]] : [])),
  );
}

/** The PATH of a process that is given none of the owner's. */
export const BARE_PATH = '/usr/local/bin:/usr/bin:/bin';
