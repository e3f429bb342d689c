import type { JsonObject } from '../../base/text/json.js';

/** With these Hermes downloads no scanner, catalogue or package, and makes no model call of its own. */
export const OFFLINE: JsonObject = {
  security: { tirith_enabled: false, allow_lazy_installs: false },
  model_catalog: { enabled: false },
  curator: { enabled: false },
  lsp: { enabled: false },
  auxiliary: { title_generation: { enabled: false } },
  memory: { nudge_interval: 0 },
  skills: { creation_nudge_interval: 0 },
};
