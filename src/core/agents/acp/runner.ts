import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { INSTALL_ROOT } from '../../base/installation.js';
import { mapStrings } from '../../base/text/json.js';
import { NO_KEY } from '../../jobs/relay/route.js';
import type { DraftRunner, Turn } from '../draft-agent.js';
import { type Provider, routeTo } from '../model-apis.js';
import type { Orders } from './client/events.js';
import { readCustomKey } from './custom-key.js';
import type { AcpPlan } from './plan.js';
import { judge, observe, transcribe } from './verdict.js';

const CLIENT = '.acp-client/client.cjs';
const ORDERS = '.acp-client/orders.json';

export const runner: DraftRunner<AcpPlan> = {
  route: (plan) => routeTo(plan.api, () => providerOf(plan)),
  files(plan, turn) {
    const { program: file, mode, model } = plan;
    const orders: Orders = { file, args: fillIn(plan.args, plan, turn), session: turn.session, mode, model };
    const files = Object.entries({ ...fillIn(plan.settings, plan, turn), [ORDERS]: orders });
    return {
      ...Object.fromEntries(files.map(([path, value]) => [path, JSON.stringify(value)])),
      [CLIENT]: readFileSync(join(INSTALL_ROOT, 'dist/acp-client.cjs'), 'utf8'),
    };
  },
  launch: (plan, turn) => ({
    file: process.execPath,
    args: [join(turn.home, CLIENT), join(turn.home, ORDERS)],
    env: fillIn(plan.variables, plan, turn),
    cwd: turn.workspace,
  }),
  stopSignal: 'SIGTERM',
  ...{ observe, judge, transcribe },
};

async function providerOf({ source, model }: AcpPlan): Promise<Provider> {
  if (!('preset' in source)) return { url: source.url, key: readCustomKey(source) };
  return (await import('./owner-settings.js')).readOwnerSettings(source, model).provider;
}

function fillIn<Value>(value: Value, { model }: AcpPlan, { relay }: Turn): Value {
  const blanks = { url: relay, key: NO_KEY, model: model ?? '' };
  const fill = (text: string): string =>
    text.replace(/\{(url|key|model)\}/g, (_, name: keyof typeof blanks) => blanks[name]);
  return mapStrings(value, fill);
}
