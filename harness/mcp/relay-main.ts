// What an agent launches in place of a stdio server. It joins its own stdio to the harness's socket, or to a URL.
import { connect } from "node:net";

const address = process.argv[2] ?? "";

if (address.startsWith("http:")) {
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
  const [agent, server] = [new StdioServerTransport(), new StreamableHTTPClientTransport(new URL(address))];
  agent.onmessage = (message) => void server.send(message).catch(() => process.exit(1));
  server.onmessage = (message) => void agent.send(message);
  process.stdin.on("end", () => process.exit());
  await Promise.all([server.start(), agent.start()]);
} else {
  const socket = connect({ path: address, allowHalfOpen: true });
  process.stdin.pipe(socket).pipe(process.stdout);
  // A server that ends while its stdin is open has failed, and the agent should see that.
  socket.on("end", () => process.stdout.write("", () => process.exit(process.stdin.readableEnded ? 0 : 1)));
  for (const stream of [socket, process.stdout]) stream.on("error", () => process.exit(1));
}
