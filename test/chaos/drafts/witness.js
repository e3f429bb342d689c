// A sandboxed job cannot write the ledger. So work.sh tells this server, which is the one host that the owner allows.
import { once } from 'node:events';
import { createServer } from 'node:net';

/** A message is one line: `EVENT TAG RUN`, the files as `PATH=BASE64`, and any decoys that the job could read. */
export async function startWitness(ledger, decoys) {
  const heard = new Set();
  const views = new Map();

  function hear(line) {
    const [event, tag, run, ...rest] = line.split(' ');
    // A message comes again if its reply was lost. A second run of the job has another RUN.
    if (heard.has(`${event} ${run}`)) return;
    heard.add(`${event} ${run}`);
    ledger.note(event, tag);
    decoys.search(line, tag, 'its command');
    const files = rest.filter((word) => word.includes('=')).map((word) => word.split(/=(.*)/));
    const view = new Map(files.map(([path, text]) => [path, Buffer.from(text, 'base64').toString()]));
    views.set(tag, { ...views.get(tag), [event]: view });
  }

  const server = createServer((socket) => {
    let text = '';
    socket.on('error', () => {});
    socket.on('data', (data) => {
      text += data;
      if (!text.endsWith('\n')) return;
      hear(text.trim());
      socket.end('heard\n');
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: server.address().port,
    /** The files as the job found them (`began`) and left them (`ended`), as far as it got. */
    viewsOf: (tag) => views.get(tag) ?? {},
    close: () => server.close(),
  };
}
