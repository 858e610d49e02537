// The reference bridge without the flags and variables that the file `lacks` in the working folder names.

import { readFileSync } from "node:fs";
import { runBridge } from "../../dist/fixtures/reference-bridge/run.js";

const lacks = readFileSync("lacks", "utf8").split(/\s+/);
let flags = process.argv.slice(2);
for (const name of lacks) delete process.env[name];
if (flags[0] === "--ghidra-server") [, process.env.GHIDRA_MCP_URL, ...flags] = flags;
if (lacks.includes("any-flag")) flags = [];
if (lacks.includes("sound-sse") && flags.includes("sse")) throw new Error("A module is missing.");
const refused = flags.find((flag) => lacks.includes(flag));
if (refused) {
  console.error(`unrecognized argument: ${refused}`);
  process.exit(2);
}
await runBridge({}, flags);
