// The streamed form of the Gemini API, which Gemini CLI speaks.
import { USAGE } from './script.js';

const usageMetadata = {
  promptTokenCount: USAGE.input,
  candidatesTokenCount: USAGE.output,
  totalTokenCount: USAGE.total,
};

export const geminiApi = {
  name: 'gemini',
  route: /^POST \/v1(beta)?\/models\/[^/]+:streamGenerateContent$/,

  tools: ({ tools = [] }) =>
    tools
      .flatMap((group) => group.functionDeclarations ?? [])
      .map((tool) => ({ name: tool.name, parameters: tool.parametersJsonSchema ?? tool.parameters })),

  turns: ({ contents }) =>
    contents.flatMap(({ role, parts }) =>
      parts.map(({ functionCall, functionResponse, text = '' }) => {
        if (functionCall) return { role: 'call', text: JSON.stringify(functionCall.args) };
        if (functionResponse) {
          const { response } = functionResponse;
          return {
            role: 'tool',
            text: typeof response.output === 'string' ? response.output : JSON.stringify(response),
          };
        }
        return { role: role === 'model' ? 'assistant' : role, text };
      }),
    ),

  render({ tool, args, text, refused }, number) {
    const part = tool ? { functionCall: { id: `call_${number}`, name: tool.name, args } } : { text };
    const finishReason = refused ? 'SAFETY' : 'STOP';
    const chunks = [
      { candidates: [{ content: { role: 'model', parts: [] } }] },
      { candidates: [{ content: { role: 'model', parts: [part] }, finishReason }], usageMetadata },
    ].map((chunk) => `data: ${JSON.stringify({ responseId: `gemini_${number}`, ...chunk })}\n\n`);
    return { type: 'text/event-stream', chunks };
  },
};
