const SECRET_SHAPES: [RegExp, string][] = [
  [/\b(Bearer|Basic) [\w.~+/=-]{8,}/g, '$1 [REDACTED]'],
  [/\b(sk|rk|ghp|gho|ghs|github_pat|xox[abps])[-_][\w*-]{16,}/g, '[REDACTED]'],
  [/(:\/\/)[^\s/@]{1,256}@/g, '$1[REDACTED]@'],
  [/((?:key|token|secret|password)=)[^\s&"']+/gi, '$1[REDACTED]'],
  [/((?:key|token|secret|password)["']?[ \t]?[:=][ \t]?["']?)(?=[a-z_-]{0,64}\d)[\w.~+/=-]{12,}/gi, '$1[REDACTED]'],
  [/\bAKIA[A-Z0-9]{16}\b/g, '[REDACTED]'],
  [/(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[\w\s+/=\\]+/g, '$1[REDACTED]'],
];

/** Masks text shaped like a credential. It is a second line of defence: callers still leave known secrets out. */
export function redactSecrets(text: string): string {
  return SECRET_SHAPES.reduce((result, [shape, mask]) => result.replace(shape, mask), text);
}
