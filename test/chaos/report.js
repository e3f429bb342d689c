/** The counts and the violations of one campaign. A violation is also printed at once, since a campaign can take an hour. */
export function openReport() {
  const counts = { faults: {}, kinds: {}, outcomes: {}, drafts: {}, owner: {} };
  const violations = [];
  return {
    violations,
    /** Adds one to the count at that path, such as `count('faults', 'killServer')`. */
    count(...path) {
      const name = path.pop();
      const group = path.reduce((outer, key) => (outer[key] ??= {}), counts);
      group[name] = (group[name] ?? 0) + 1;
    },
    violation(subject, fault, evidence = {}) {
      violations.push({ subject, fault, ...evidence });
      console.error(`VIOLATION ${subject} ${fault} ${JSON.stringify(evidence)}`);
    },
    summary: () => ({ ...counts, violations }),
  };
}
