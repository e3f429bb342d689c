// Anthropic's Messages API, which Claude Code speaks.
import { textOf, USAGE } from './script.js';

export const messagesApi = {
  name: 'messages',
  route: /^POST \/v1\/messages$/,

  tools: ({ tools = [] }) => tools.map(({ name, input_schema }) => ({ name, parameters: input_schema })),

  // One message can hold tool results and a new prompt, so each block counts as a turn.
  turns: ({ messages }) =>
    messages.flatMap(({ role, content }) =>
      (typeof content === 'string' ? [{ text: content }] : content).map((block) => {
        if (block.type === 'tool_use') return { role: 'call', text: JSON.stringify(block.input) };
        if (block.type === 'tool_result') return { role: 'tool', text: textOf(block.content) };
        return { role, text: block.text ?? '' };
      }),
    ),

  render(reply, number, { model }) {
    const { block, delta, stop_reason } = toContent(reply, number);
    const usage = { input_tokens: USAGE.input, output_tokens: 0 };
    const message = { id: `msg_${number}`, type: 'message', role: 'assistant', model, content: [], usage };
    const events = [
      { type: 'message_start', message: { ...message, stop_reason: null } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: USAGE.output } },
      { type: 'message_stop' },
    ];
    const chunks = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    return { type: 'text/event-stream', chunks };
  },
};

function toContent({ tool, args, text, refused }, number) {
  if (!tool) {
    const stop_reason = refused ? 'refusal' : 'end_turn';
    return { block: { type: 'text', text: '' }, delta: { type: 'text_delta', text }, stop_reason };
  }
  return {
    block: { type: 'tool_use', id: `toolu_${number}`, name: tool.name, input: {} },
    delta: { type: 'input_json_delta', partial_json: JSON.stringify(args) },
    stop_reason: 'tool_use',
  };
}
