// What an agent launches in place of a stdio server. It joins its own stdio to the harness's socket.
import { connect } from "node:net";

const socket = connect({ path: process.argv[2] ?? "", allowHalfOpen: true });
process.stdin.pipe(socket).pipe(process.stdout);
socket.on("end", () => process.stdout.write("", () => process.exit()));
for (const stream of [socket, process.stdout]) stream.on("error", () => process.exit(1));
