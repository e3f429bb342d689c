import type { Bridge } from '../../../core/base/bridge/bridge.js';

export type Capacity = {
  state: 'ok' | 'unavailable';
  soft_cap: number;
  rows_lower_bound: number | null;
  count_capped: boolean | null;
  soft_cap_reached: boolean | null;
  warning: 'context_soft_cap_reached' | 'context_registry_unavailable' | null;
};

/** How full the context table is. Reaching the cap only warns, and a failure to count is reported, not thrown. */
export function observeCapacity(bridge: Bridge): Capacity {
  const { soft_cap } = bridge.config.contexts;
  try {
    const rows = bridge.db.count('SELECT count(*) FROM (SELECT 1 FROM contexts LIMIT ?)', soft_cap + 1);
    const reached = rows >= soft_cap;
    const warning = reached ? 'context_soft_cap_reached' : null;
    return {
      state: 'ok',
      soft_cap,
      rows_lower_bound: rows,
      count_capped: rows > soft_cap,
      soft_cap_reached: reached,
      warning,
    };
  } catch {
    const unknown = { rows_lower_bound: null, count_capped: null, soft_cap_reached: null };
    return { state: 'unavailable', soft_cap, ...unknown, warning: 'context_registry_unavailable' };
  }
}
