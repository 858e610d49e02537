// How the docs' commands are tested. A `ghidra-harness` command runs as it is written and must exit 0, unless the first
// row that matches it says otherwise. Any other program needs a row.
//
//   quick   flags that `npm run test:e2e` adds, to keep a long run short
//   slow    why `npm run test:e2e` only parses it; `npm run test:docs` runs it
//   never   why both only parse it
//   exits   its exit status, if that is not 0
//   serves  it keeps running, and the next command starts when it has printed a line
//   before  shell that makes true what the page takes for granted, once for each page

const AGENT = "It starts real agents.";
const NAMES = "--suite catalog --grep names --server gui";

/** A lenient fake stands for a live Ghidra. */
const liveGhidra = (address) => `serve 'ghidra-harness serve ghidra --lenient ${address}'`;
const LIVE = liveGhidra("--port 8089");
const LIVE_SOCKET = liveGhidra("--socket $XDG_RUNTIME_DIR/ghidra-mcp/ghidra-4711.sock");
const RUNNING_BRIDGE = `GHIDRA_MCP_URL=http://127.0.0.1:8089 serve 'my-server --transport streamable-http --mcp-port 8081 2>&1'`;
const LISTENING = "serve 'reference-ghidra-bridge port=8766'; serve 'reference-ghidra-bridge port=8765'";
const DIALLING = `{
  until (: </dev/tcp/127.0.0.1/9000) 2>/dev/null; do sleep 0.1; done
  exec reference-ghidra-bridge ws_url=ws://127.0.0.1:9000/agent
} & servers+=" $!"`;
const LISTED_SERVER = `echo '{"mcpServers": {"ghidra": {"command": "bridge-mcp-ghidra"}}}' >.mcp.json`;
const SIGNER = `ssh-keygen -q -t ed25519 -N '' -f release_key; echo "release $(cat release_key.pub)" >allowed_signers`;

export const OTHER_PROGRAMS = [
  {
    match: /^npm (ci|start|test|pack)$/,
    never: ".ci/run installs, tests and packs the checkout, and gate.test.ts is `npm start`.",
  },
  { match: /^npm install /, never: "It needs the network. A stand-in is on PATH." },
  { match: /^npm run bench\b/, never: "It takes many minutes, and fails on a busy machine." },
  { match: /^(curl|mkdir) / },
  { match: /^ssh-keygen -Y /, before: SIGNER },
];

export const HARNESS_COMMANDS = [
  { match: / serve /, serves: true },
  // It is another server, and so another project than that of a bridge before it.
  { match: / init -- my-ghidra-server /, before: "rm -rf ghidra-*" },
  { match: / audit$/, slow: AGENT, before: LISTED_SERVER },
  { match: / audit --suggest$/, slow: AGENT, before: LISTED_SERVER, exits: 3 },
  { match: / audit | run .*--agent /, slow: AGENT },
  { match: / bench task --target generic /, never: "It needs REA and a real Ghidra." },
  { match: / bench (?!exec )/, slow: "It measures for minutes." },
  { match: / contract record /, before: LIVE },
  {
    match: / contract verify | run .*--suite answers/,
    never: "It needs a real plugin. Its tests use an imitation.",
  },
  { match: / run .*--backend http/, before: LIVE, quick: NAMES },
  { match: / run .*--backend unix/, before: LIVE_SOCKET },
  { match: / run .*--transport ws-out/, before: DIALLING, quick: "--grep ws/ready" },
  { match: / run --target ghidra-bridge .*--url /, before: LISTENING, quick: "--grep methods/reads" },
  { match: / run --target ghidra-bridge/, quick: "--grep catalog/tools" },
  { match: / run --target rea /, quick: "--grep rea/listing" },
  { match: / run .*--explore /, quick: "--explore 1 --grep values/set_comment" },
  { match: / run --baseline /, slow: "It plans every suite, however few cases run. gate.test.ts has baselines." },
  { match: / run .*--shard /, quick: "--suite catalog --grep names" },
  { match: / run --url /, before: RUNNING_BRIDGE, quick: NAMES },
  { match: / run --contract build\/large/, slow: "It has 2,500 routes." },
  // Evidence can require a whole suite, so these are made short by their contract and not by --grep.
  { match: / run --source .*--suite /, before: "git init -q", quick: "--contract two-routes" },
  { match: / run (?!.*--cases )/, quick: NAMES },
];
