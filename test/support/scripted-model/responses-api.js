// The Responses API, which Codex speaks.
import { textOf, USAGE } from './script.js';

const usage = { input_tokens: USAGE.input, output_tokens: USAGE.output, total_tokens: USAGE.total };

export const responsesApi = {
  name: 'responses',
  route: /^POST \/v1\/responses$/,

  tools: ({ tools = [] }) =>
    tools.flatMap((tool) =>
      tool.type === 'namespace' ? tool.tools.map((inner) => ({ ...inner, namespace: tool.name })) : tool,
    ),

  turns: ({ input }) =>
    input.map((item) => {
      if (item.type === 'function_call') return { role: 'call', text: item.arguments };
      if (item.type === 'function_call_output') return { role: 'tool', text: textOf(item.output) };
      return { role: item.role, text: textOf(item.content) };
    }),

  render(reply, number) {
    const id = `resp_${number}`;
    const events = [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', output_index: 0, item: toItem(reply, number) },
      reply.refused
        ? { type: 'response.incomplete', response: { id, usage, incomplete_details: { reason: 'content_filter' } } }
        : { type: 'response.completed', response: { id, usage } },
    ];
    const chunks = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    return { type: 'text/event-stream', chunks };
  },
};

function toItem({ tool, args, text }, number) {
  if (!tool)
    return { type: 'message', id: `msg_${number}`, role: 'assistant', content: [{ type: 'output_text', text }] };
  const { name, namespace } = tool;
  return { type: 'function_call', call_id: `call_${number}`, name, namespace, arguments: JSON.stringify(args) };
}
