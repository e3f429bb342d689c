// Chat Completions, which Hermes and OpenCode speak. Hermes wants its side calls unstreamed.
import { textOf, USAGE } from './script.js';

const usage = { prompt_tokens: USAGE.input, completion_tokens: USAGE.output, total_tokens: USAGE.total };

export const chatApi = {
  name: 'chat',
  route: /^POST \/v1\/chat\/completions$/,

  tools: ({ tools }) => (tools ?? []).map((tool) => tool.function),

  turns: ({ messages }) =>
    messages.map(({ role, content, tool_calls }) =>
      tool_calls?.length
        ? { role: 'call', text: tool_calls.map((call) => call.function.arguments).join('\n') }
        : { role, text: textOf(content) },
    ),

  render(reply, number, { stream, model }) {
    const head = { id: `chat_${number}`, created: 0, model };
    const { message, finish_reason } = toChoice(reply, number);
    if (!stream) {
      const whole = { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage };
      const text = JSON.stringify(whole);
      // In two pieces, so that DROP has a first one to send.
      return { type: 'application/json', chunks: [text.slice(0, 1), text.slice(1)] };
    }
    const chunks = [
      { choices: [{ index: 0, delta: { role: 'assistant' } }] },
      { choices: [{ index: 0, delta: message }] },
      { choices: [{ index: 0, delta: {}, finish_reason }], usage },
    ].map((chunk) => `data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk })}\n\n`);
    return { type: 'text/event-stream', chunks: [...chunks, 'data: [DONE]\n\n'] };
  },
};

function toChoice({ tool, args, text, refused }, number) {
  const role = 'assistant';
  if (!tool) return { message: { role, content: text }, finish_reason: refused ? 'content_filter' : 'stop' };
  const call = { name: tool.name, arguments: JSON.stringify(args) };
  const tool_calls = [{ index: 0, id: `call_${number}`, type: 'function', function: call }];
  return { message: { role, content: null, tool_calls }, finish_reason: 'tool_calls' };
}
