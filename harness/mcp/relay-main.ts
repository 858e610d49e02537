// What an agent launches in place of a stdio server. It joins its own stdio to the harness's socket.
import { connect } from "node:net";

const socket = connect({ path: process.argv[2] ?? "", allowHalfOpen: true });
process.stdin.pipe(socket).pipe(process.stdout);
// A server that ends while its stdin is open has failed, and the agent should see that.
socket.on("end", () => process.stdout.write("", () => process.exit(process.stdin.readableEnded ? 0 : 1)));
for (const stream of [socket, process.stdout]) stream.on("error", () => process.exit(1));
