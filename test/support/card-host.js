// Runs in the browser: a chat app, reduced to the MCP Apps SDK's host bridge. The test provides `callTool` and `openLink`.
import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';

window.showCard = async (html, result, theme) => {
  const frame = Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts', title: 'Card' });
  frame.style = 'width: 100%; border: 0';
  document.body.style = 'margin: 0';
  document.body.replaceChildren(frame);
  const abilities = { serverTools: {}, openLinks: {} };
  const host = new AppBridge(null, { name: 'test host', version: '1' }, abilities, { hostContext: { theme } });
  host.oncalltool = (params) => window.callTool(params);
  host.onopenlink = ({ url }) => window.openLink(url);
  host.onsizechange = ({ height }) => frame.setAttribute('height', height);
  const initialized = new Promise((resolve) => {
    host.oninitialized = resolve;
  });
  await host.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  await initialized;
  await host.sendToolInput({ arguments: {} });
  await host.sendToolResult(result);
  window.setTheme = (next) => host.setHostContext({ theme: next });
};
