// From a started agent to a session that is ready for its prompt.
import {
  type AgentCapabilities,
  type ClientContext,
  type InitializeResponse,
  methods,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import { digString } from '../../../base/text/json.js';
import type { Orders } from './events.js';

type Opened = NewSessionResponse & { lost?: string; version?: string };

const { initialize, session } = methods.agent;

export async function openSession(agent: ClientContext, orders: Orders): Promise<Opened> {
  // The agent has the copy and a shell of its own. Without `notices`, some put their warnings in the answer.
  const clientCapabilities = { session: { notices: {} } };
  const hello: InitializeResponse = await agent.request(initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities,
  });
  if (hello.protocolVersion !== PROTOCOL_VERSION) {
    throw new Error(`It speaks version ${hello.protocolVersion} of ACP, and the bridge speaks ${PROTOCOL_VERSION}.`);
  }
  const opened = await resumeOrBegin(agent, orders.session, hello.agentCapabilities ?? {});
  // Agents go back to their first mode when a session is resumed.
  if (orders.mode) await agent.request(session.setMode, { sessionId: opened.sessionId, modeId: orders.mode });
  if (orders.model) await chooseModel(agent, opened, orders.model);
  return { ...opened, version: hello.agentInfo?.version };
}

/** An error of the protocol often has a general message, and the reason in its data. */
export function explain(fault: unknown): string {
  const data = fault instanceof RequestError ? fault.data : undefined;
  const detail = typeof data === 'string' ? data : (digString(data, 'details') ?? digString(data, 'message'));
  return [fault instanceof Error ? fault.message : String(fault), detail].filter(Boolean).join(': ');
}

/** A draft must stay usable if its agent has no record of the conversation, so that is no failure. */
async function resumeOrBegin(agent: ClientContext, sessionId: string | null, can: AgentCapabilities): Promise<Opened> {
  const place = { cwd: process.cwd(), mcpServers: [] };
  const begin = async (lost?: string): Promise<Opened> => ({ ...(await agent.request(session.new, place)), lost });
  if (sessionId === null) return begin();
  const method = can.sessionCapabilities?.resume ? session.resume : can.loadSession && session.load;
  if (!method) return begin('It cannot resume a session.');
  try {
    return { ...(await agent.request(method, { ...place, sessionId })), sessionId };
  } catch (fault) {
    if (!(fault instanceof RequestError)) throw fault;
    return begin(explain(fault));
  }
}

/** The launch names the model, but a resumed session may keep its earlier one. Agents add a provider to the name. */
async function chooseModel(agent: ClientContext, { sessionId, configOptions }: Opened, model: string): Promise<void> {
  const option = configOptions?.find(({ category }) => category === 'model');
  const isModel = (value: string): boolean => value === model || value.endsWith(`/${model}`);
  if (option?.type !== 'select' || isModel(option.currentValue)) return;
  const values = option.options.flatMap((entry) => ('group' in entry ? entry.options : [entry]));
  const value = values.map((entry) => entry.value).find(isModel);
  if (value) await agent.request(session.setConfigOption, { sessionId, configId: option.id, value });
}
