// A server on the TypeScript SDK, with a session for each user and one store for all their tasks.
// usage: tasks.mjs SDK_FOLDER PORT LOG
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';

const [sdk, port, log] = process.argv.slice(2);
const part = (path) => import(`${sdk}/dist/esm/${path}.js`);
const { Server } = await part('server/index');
const { StreamableHTTPServerTransport } = await part('server/streamableHttp');
const { InMemoryTaskStore } = await part('experimental/tasks/index');
const { CallToolRequestSchema, ListToolsRequestSchema } = await part('types');

const options = {
  taskStore: new InMemoryTaskStore(),
  capabilities: { tools: {}, tasks: { list: {}, requests: { tools: { call: {} } } } },
};
const inputSchema = { type: 'object', properties: { title: { type: 'string' } } };
const sessionsOf = { 'Bearer first-3b1f7a': new Map(), 'Bearer second-90c2de': new Map() };

async function open(sessions) {
  const server = new Server({ name: 'reports', version: '1' }, options);
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: [{ name: 'report', inputSchema, execution: { taskSupport: 'required' } }],
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { taskStore }) => {
    if (params.name !== 'report') throw new Error('no such tool');
    const text = JSON.stringify(params.arguments);
    appendFileSync(log, `report ${text}\n`);
    const task = await taskStore.createTask({});
    await taskStore.storeTaskResult(task.taskId, 'completed', { content: [{ type: 'text', text }] });
    return { task };
  });
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, transport),
  });
  await server.connect(transport);
  return transport;
}

createServer(async (request, response) => {
  const sessions = sessionsOf[request.headers.authorization];
  const id = request.headers['mcp-session-id'];
  const transport = sessions && (id ? sessions.get(id) : await open(sessions));
  if (transport) await transport.handleRequest(request, response);
  else response.writeHead(sessions ? 404 : 401).end();
}).listen(Number(port), '127.0.0.1');
